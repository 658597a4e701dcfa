"""Columns of text as numbers or categories, with a word on all that was not read as it stands."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats
from igda.graphs.data.cells import Cells, TextColumn, match
from igda.graphs.errors import quoted, some, suggestion
from igda.graphs.variables import Variable

FEWEST_VALUES = 5
MOST_CODES = 6
"""Numbers with no more distinct values than this are categories, as 0 and 1 are."""
MOST_CATEGORIES = 8
MOST_NOTES = 8
MOST_STRAYS = 0.1
"""The share of other text that a column of numbers may hold."""

MISSING = {"", "?", ".", "nan", "nat", "<na>", "n/a", "n.a.", "#n/a", "null", "missing"}
MISSING_AMONG_NUMBERS = {"na", "none", "-", "--", "–", "—", "nd", "n.d.", "unknown"}
"""Among text these may be categories: North America, no symptom, a negative test."""

_ONE_SPELLING = str.maketrans("．，＋－−–’\u00a0\u202f\u2009", ".,+---'   ", "$€£%")
_GROUPINGS = {".": ", '", ",": ". '"}
"""For each decimal mark, what may stand between thousands."""
_BEYOND = {"<": -math.inf, ">": math.inf}


@dataclass(frozen=True)
class Column:
    values: Floats
    """NaN where missing. Categories are numbered from 0, the commonest first."""
    categorical: bool


class ColumnReport(BaseModel, frozen=True):
    """How a table's columns were taken."""

    columns: dict[str, str]
    """The heading of each variable that was used, in the order of the statistics."""
    left_out: dict[str, str]
    """Why each other variable was not."""
    unmatched: list[str]
    """The headings that name no variable."""
    notes: list[str]

    def remarks(self) -> list[str]:
        lines = []
        renamed = [f"{to!r} as {name}" for name, to in self.columns.items() if to != name]
        if renamed:
            lines.append(f"Matched {some(renamed)}.")
        for reason in sorted(set(self.left_out.values())):
            names = [name for name, own in self.left_out.items() if own == reason]
            lines.append(f"Left out ({reason}): {some(names)}.")
        if self.unmatched:
            lines.append(f"Columns that match no variable: {some([*map(repr, self.unmatched)])}.")
        lines += self.notes[:MOST_NOTES]
        if len(self.notes) > MOST_NOTES:
            lines.append(f"There are {len(self.notes) - MOST_NOTES} more such notes.")
        return lines


class _UnusableError(Exception):
    """Says why, in words that repeat no cell."""


def read_columns(
    cells: Cells, variables: Sequence[Variable]
) -> tuple[dict[str, Column], ColumnReport]:
    """The columns come in the order of their variables' names, so no input's order matters."""
    found = match(cells, variables)
    texts = {name: cells.columns[position] for name, position in found.items()}
    by_mark = {name: _numbers_by_mark(text) for name, text in texts.items()}
    marks = {next(iter(each)) for each in by_mark.values() if len(each) == 1}
    names = sorted(variable.name for variable in variables)
    columns, left_out, notes = {}, {}, list(cells.notes)
    for name in names:
        try:
            if name not in texts:
                raise _UnusableError("no column")
            numbers = _numbers(cells, texts[name], by_mark[name], marks)
            columns[name], own_notes = _column(cells, texts[name], numbers)
            notes += [f"{name}: {note}." for note in own_notes]
        except _UnusableError as reason:
            left_out[name] = str(reason)
    others = set(range(len(cells.columns))) - set(found.values())
    report = ColumnReport(
        columns={name: texts[name].heading for name in columns},
        left_out=left_out,
        unmatched=sorted(filter(None, (cells.columns[i].heading for i in others))),
        notes=notes,
    )
    if len(columns) < 2:
        raise cells.fault(_too_few_columns(cells, report, names))
    return columns, report


def _numbers_by_mark(text: TextColumn) -> dict[str, dict[str, float]]:
    """The column's numbers under each decimal mark that reads the most of them."""
    distinct = set(text.cells)
    by_mark = {mark: _numbers_in(distinct, mark) for mark in _GROUPINGS}
    most = max(map(len, by_mark.values()))
    return {mark: numbers for mark, numbers in by_mark.items() if len(numbers) == most}


def _numbers(
    cells: Cells, text: TextColumn, by_mark: Mapping[str, dict[str, float]], marks: Collection[str]
) -> dict[str, float]:
    """Where 1,234 could be either, the table's other columns decide."""
    for choices in (by_mark, marks):
        if len(choices) == 1:
            return by_mark[next(iter(choices))]
    by_point, by_comma = (sorted(sorted(each), key=each.__getitem__) for each in by_mark.values())
    doubtful = [cell for cell in by_point if "," in cell]
    if doubtful and by_point != by_comma:
        raise cells.fault(
            f"In {quoted(text.heading)}, the comma of {quoted(doubtful[0])} may mark decimals or "
            "thousands. Write decimals with a point, and no thousands separators.",
            text.cells.index(doubtful[0]),
        )
    return by_mark["."]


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
    column, notes = _as_categories(text, counts)
    if any(not _is_bound(cell) for cell in numbers):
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
        (set(filter(_is_bound, numbers)), "limits such as <x, ranked just beyond x"),
    ):
        if kind:
            rows = [row for row, cell in enumerate(text.cells) if cell in kind]
            place = cells.place(rows[0])
            notes.append(f"{treatment}: {len(rows):,} of its cells, the first in {place}")
    if len(counts) > min(MOST_CODES, counts.total() / 2):
        return Column(values, categorical=False), notes
    codes = {value: code for code, (value, _) in enumerate(counts.most_common())}
    coded = np.array([codes.get(value, np.nan) for value in values.tolist()], float)
    return Column(coded, categorical=True), notes


def _as_categories(text: TextColumn, counts: Counter[str]) -> tuple[Column, list[str]]:
    """Case is kept, since genotypes AA, Aa and aa differ in nothing else."""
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
    return Column(values, categorical=True), notes


def _require_variation(counts: Collection[int]) -> None:
    if sum(counts) < FEWEST_VALUES:
        raise _UnusableError(f"fewer than {FEWEST_VALUES} values")
    if len(counts) == 1:
        raise _UnusableError("constant")


def _too_few_columns(cells: Cells, report: ColumnReport, names: Sequence[str]) -> str:
    cause = "Fewer than two variables have a usable column."
    for name, reason in report.left_out.items():
        if reason != "no column":
            return f"{cause} {name} was left out ({reason})."
    if len(set(cells.columns[0].cells) & set(names)) > 1:
        return f"{cause} The variables seem to be rows: transpose the table."
    headings = quoted(", ".join(column.heading for column in cells.columns))
    hints = (suggestion(heading, names) for heading in report.unmatched[:1])
    return f"{cause} Head each with a name or an alias; the header has {headings}.{''.join(hints)}"


def _numbers_in(texts: Iterable[str], mark: str) -> dict[str, float]:
    """The value of each text that is a number. "<0.1" lies just under 0.1."""
    grouping = _GROUPINGS[mark]
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}|\d+)"
    number = rf"[+-]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    pattern = re.compile(rf"'?(?P<bound>[<>≤≥]?)=? *(?P<number>{number})")
    digits_only = str.maketrans(mark, ".", grouping)
    numbers = {}
    for text in texts:
        if found := pattern.fullmatch(text.translate(_ONE_SPELLING).strip()):
            value = float(found["number"].translate(digits_only))
            if math.isfinite(value):
                numbers[text] = math.nextafter(value, _BEYOND.get(found["bound"], value))
    return numbers


def _is_bound(text: str) -> bool:
    return text.startswith(tuple("<>≤≥"))
