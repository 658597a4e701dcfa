"""Columns of text as numbers or categories, with a word on all that was not read as it stands."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from igda.formats.places import quoted
from igda.graphs.arrays import Floats
from igda.graphs.data.cells import Cells, TextColumn
from igda.graphs.data.matching import match
from igda.graphs.data.measurements import Reading
from igda.graphs.data.numerals import MARKS, is_bound, numbers_in
from igda.graphs.errors import suggestion
from igda.graphs.variables import Variable

FEWEST_VALUES = 5
MOST_CODES = 6
"""Numbers with no more distinct values than this are categories, as 0 and 1 are."""
MOST_CATEGORIES = 8
MOST_STRAYS = 0.1
"""The share of other text that a column of numbers may hold."""

MISSING = {"", "?", ".", "nan", "nat", "<na>", "n/a", "n.a.", "#n/a", "null", "missing"}
MISSING_AMONG_NUMBERS = {"na", "none", "-", "--", "–", "—", "nd", "n.d.", "unknown"}
"""Among text these may be categories: North America, no symptom, a negative test."""


@dataclass(frozen=True)
class Column:
    heading: str
    values: Floats
    """NaN where missing. Categories are numbered from 0, the commonest first."""
    categorical: bool


@dataclass
class Table:
    columns: dict[str, Column] = field(default_factory=dict)
    """By variable, in the order of their names, so that no input's order matters."""
    left_out: dict[str, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def reading(self) -> Reading:
        headings = {name: column.heading for name, column in self.columns.items()}
        return Reading(
            columns=headings, left_out=self.left_out, unmatched=self.unmatched, notes=self.notes
        )


class _UnusableError(Exception):
    """Says why, in words that repeat no cell."""


def read_columns(cells: Cells, variables: Sequence[Variable]) -> Table:
    found = match(cells, variables)
    names = sorted(variable.name for variable in variables)
    others = set(range(len(cells.columns))) - set(found.values())
    unmatched = sorted(filter(None, (cells.columns[i].heading for i in others)))
    table = Table(unmatched=unmatched, notes=list(cells.notes))
    readings = {name: _readings(cells.columns[position]) for name, position in found.items()}
    marks = {next(iter(each)) for each in readings.values() if len(each) == 1}
    for name in names:
        if name not in found:
            table.left_out[name] = "no column"
            continue
        text = cells.columns[found[name]]
        try:
            column, notes = _column(cells, text, _numbers(cells, text, readings[name], marks))
        except _UnusableError as reason:
            table.left_out[name] = str(reason)
        else:
            table.columns[name] = column
            table.notes += [f"{name}: {note}." for note in notes]
    if len(table.columns) < 2:
        raise cells.fault(_too_few_columns(cells, table, names))
    return table


def _readings(text: TextColumn) -> dict[str, dict[str, float]]:
    """The column's numbers under each decimal mark that reads the most of them."""
    distinct = set(text.cells)
    readings = {mark: numbers_in(distinct, mark) for mark in MARKS}
    most = max(map(len, readings.values()))
    return {mark: numbers for mark, numbers in readings.items() if len(numbers) == most}


def _numbers(
    cells: Cells, text: TextColumn, readings: Mapping[str, dict[str, float]], marks: Collection[str]
) -> dict[str, float]:
    """Where 1,234 could be either, the table's other columns decide."""
    if len(readings) == 1:
        return next(iter(readings.values()))
    if len(marks) == 1:
        return readings[next(iter(marks))]
    by_point, by_comma = (sorted(sorted(each), key=each.__getitem__) for each in readings.values())
    doubtful = [cell for cell in by_point if "," in cell]
    if doubtful and by_point != by_comma:
        raise cells.fault(
            f"In {quoted(text.heading)}, the comma of {quoted(doubtful[0])} may mark decimals or "
            "thousands. Write decimals with a point, and no thousands separators.",
            text.cells.index(doubtful[0]),
        )
    return readings["."]


def _column(cells: Cells, text: TextColumn, numbers: dict[str, float]) -> tuple[Column, list[str]]:
    counts = Counter(cell for cell in text.cells if cell.casefold() not in MISSING)
    numeric = sum(counts[cell] for cell in numbers)
    strays = [c for c in counts if c not in numbers and c.casefold() not in MISSING_AMONG_NUMBERS]
    stray_count = sum(counts[cell] for cell in strays)
    if numeric > stray_count and stray_count <= max(MOST_STRAYS * (numeric + stray_count), 1):
        return _as_numbers(cells, text, numbers, strays)
    if len(set(numbers.values())) > MOST_CODES and numeric >= stray_count:
        raise cells.fault(
            f"{quoted(text.heading)} holds numbers, but {stray_count:,} cells hold text such as "
            f"{quoted(strays[0])}. Write each as a number, or leave it blank.",
            text.cells.index(strays[0]),
        )
    column, notes = _as_categories(text)
    if any(not is_bound(cell) for cell in numbers):
        notes.append("it mixes numbers and text, and was read as categories")
    return column, notes


def _as_numbers(
    cells: Cells, text: TextColumn, numbers: dict[str, float], strays: Collection[str]
) -> tuple[Column, list[str]]:
    values = np.array([numbers.get(cell, np.nan) for cell in text.cells])
    counts = Counter(values[~np.isnan(values)].tolist())
    _require_variation(counts.values())
    notes = []
    for kind, treatment in (
        (set(strays), "not numbers, taken as missing"),
        (set(filter(is_bound, numbers)), "limits such as <x, ranked just beyond x"),
    ):
        if kind:
            rows = [row for row, cell in enumerate(text.cells) if cell in kind]
            place = f"{'line' if cells.path else 'row'} {cells.lines[rows[0]]}"
            notes.append(f"{treatment}: {len(rows):,} of its cells, the first in {place}")
    if len(counts) > min(MOST_CODES, counts.total() / 2):
        return Column(text.heading, values, categorical=False), notes
    codes = {value: code for code, (value, _) in enumerate(counts.most_common())}
    coded = np.array([codes.get(value, np.nan) for value in values.tolist()], float)
    return Column(text.heading, coded, categorical=True), notes


def _as_categories(text: TextColumn) -> tuple[Column, list[str]]:
    # Case is kept, since genotypes AA, Aa and aa differ in nothing else.
    counts = Counter(cell for cell in text.cells if cell.casefold() not in MISSING)
    _require_variation(counts.values())
    if len(counts) > max(counts.total() / 2, 3):
        raise _UnusableError("text that seldom repeats, as identifiers and dates do")
    notes = []
    if len(counts) > MOST_CATEGORIES:
        notes.append(f"the rarest {len(counts) - MOST_CATEGORIES + 1} categories count as one")
    if any(label.casefold() in MISSING_AMONG_NUMBERS for label in counts):
        notes.append("a word that may mean missing is kept as a category; blank it if it does")
    if len({label.casefold() for label in counts}) < len(counts):
        notes.append("categories that differ only in case are kept apart")
    ranked = enumerate(counts.most_common())
    codes = {label: min(rank, MOST_CATEGORIES - 1) for rank, (label, _) in ranked}
    values = np.array([codes.get(cell, np.nan) for cell in text.cells], float)
    return Column(text.heading, values, categorical=True), notes


def _require_variation(counts: Collection[int]) -> None:
    if sum(counts) < FEWEST_VALUES:
        raise _UnusableError(f"fewer than {FEWEST_VALUES} values")
    if len(counts) == 1:
        raise _UnusableError("constant")


def _too_few_columns(cells: Cells, table: Table, names: Sequence[str]) -> str:
    cause = "Fewer than two variables have a usable column."
    for name, reason in table.left_out.items():
        if reason != "no column":
            return f"{cause} {name} was left out ({reason})."
    if len(set(cells.columns[0].cells) & set(names)) > 1:
        return f"{cause} The variables seem to be rows: transpose the table."
    headings = quoted(", ".join(column.heading for column in cells.columns))
    hints = (suggestion(heading, names) for heading in table.unmatched[:1])
    return f"{cause} Head each with a name or an alias; the header has {headings}.{''.join(hints)}"
