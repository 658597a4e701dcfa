"""The readings on a sheet of perturbations.

A long sheet has a row for each reading. A wide one has a row for each experiment, and a column for
each variable.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from igda.formats.files import File, at, fault
from igda.formats.perturbation_cells import PERTURBATION_COLUMNS, perturbation_in
from igda.formats.sheet_cells import (
    NOTE_AND_ROUND,
    Cells,
    joined_notes,
    note_in,
    refuse_rivals,
    round_in,
    variable_in,
    variable_under,
)
from igda.formats.spreadsheet_text import unguarded
from igda.formats.tables import Columns, Table
from igda.formats.words import direction_of
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.experiments import Answer, Perturbation
from igda.graphs.outcomes import (
    READING_WORDS,
    WORDS,
    Reading,
    Readings,
    as_reading,
    contradicts,
    leaves_open,
)
from igda.graphs.variables import Variable, tidy_name

WIDE_COLUMNS: Columns = {**PERTURBATION_COLUMNS, **NOTE_AND_ROUND}
WIDE_REQUIRED = ("perturbed",)
LONG_COLUMNS: Columns = {
    **WIDE_COLUMNS,
    "variable": ("variable", "readout", "measured", "measured variable"),
    "reading": ("reading", "readings", "result", "results", "outcome", "answer"),
}
LONG_REQUIRED = ("perturbed", "variable", "reading")

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)? ?[%x×]?", re.IGNORECASE)
_READING_WORDS = {word for words in READING_WORDS.values() for word in words}

Variables = Mapping[str, Variable]


class _Row(NamedTuple):
    line: int
    experiment: Perturbation
    round: int | None
    note: str
    words: dict[str, str]
    """What stands for the reading of each variable, blank or not."""


def read_answers(table: Table, variables: Variables) -> list[Answer]:
    """One for each experiment and round in which anything was filled in."""
    file = table.sheet.file
    answers = (_answer(file, rows) for rows in _runs(table, _rows(table, variables)))
    return [answer for answer in answers if answer]


def typed_answers(table: Table, variables: Variables) -> Iterator[Answer | None]:
    """An answer for each experiment that was typed in, and None where that leaves anything out."""
    file = table.sheet.file
    for rows in _runs(table, _rows(table, variables)):
        typed = [word for row in rows for word in row.words.values() if word]
        if typed or any(row.note for row in rows):
            answer = _answer(file, rows)
            readings = answer and answer.outcome
            is_void = isinstance(readings, dict) and not any(readings.values())
            yield None if is_void or any(map(leaves_open, typed)) else answer


def is_something_else(table: Table) -> bool:
    """Raw measurements, or a plan, can have the header of a wide sheet but none of its words."""
    cells = (cell.casefold() for row in table.rows for cell in row.cells)
    return table.columns is WIDE_COLUMNS and _READING_WORDS.isdisjoint(cells)


def _rows(table: Table, variables: Variables) -> list[_Row]:
    file, is_long = table.sheet.file, "reading" in table.positions
    if is_long:
        refuse_rivals(table, "reading", READING_WORDS.values())
    with at(file, table.header.line):
        columns = {} if is_long else _variable_columns(table, variables)
        _refuse_unheaded_directions(table, columns.values())
    _refuse_numbers(table, [table.positions["reading"]] if is_long else columns.values())
    rows = []
    for (line, cells), (_, whole) in zip(table.records(), table.rows, strict=True):
        words = {name: whole[position] for name, position in columns.items()}
        if not (cells["perturbed"] or cells.get("reading") or any(words.values())):
            continue
        with at(file, line):
            experiment = perturbation_in(cells, variables)
            words = _long_words(cells, variables) if is_long else words
            words = _of_free_variables(experiment, words)
            note, round_ = note_in(cells["note"]), round_in(cells["round"])
        rows.append(_Row(line, experiment, round_, note, words))
    return rows


def _long_words(cells: Cells, variables: Variables) -> dict[str, str]:
    word = cells["reading"]
    if not cells["variable"] and (leaves_open(word) or _is_inconclusive(word)):
        return {"": word}  # said of the whole experiment
    return {variable_under("variable", cells, variables): word}


def _of_free_variables(experiment: Perturbation, words: dict[str, str]) -> dict[str, str]:
    """Labs mark the cells of what they fixed in many ways. Only the wrong way round matters."""
    name, opposite = experiment.variable, "up" if experiment.direction == "down" else "down"
    if direction_of(words.get(name, "")) == opposite:
        raise IgdaError(
            f"The row is read as '{experiment}', but has {name} as {quoted(words[name])}. Give "
            "the right direction in a column called direction, or clear that cell."
        )
    return {key: word for key, word in words.items() if key not in (name, *experiment.held)}


def _variable_columns(table: Table, names: Collection[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for position, title in enumerate(table.header.cells):
        is_taken = position in table.positions.values()
        if is_taken and title in names:
            raise IgdaError(
                f"The column {quoted(title)} may be the variable of that name. Use one row for "
                "each reading, with the columns perturbed, variable and reading."
            )
        name = None if is_taken else _variable_above(table, position, names)
        if name and columns.setdefault(name, position) != position:
            raise IgdaError(f"Two columns stand for {name!r}. Keep one.")
    if not columns:
        raise IgdaError(
            "A sheet of perturbations needs the columns variable and reading, or a column for each "
            "variable that was read, under its name."
        )
    return columns


def _variable_above(table: Table, position: int, names: Collection[str]) -> str | None:
    """None for a column of something else, such as dates. One that holds readings must be named."""
    title = table.header.cells[position]
    whole = tidy_name(unguarded(title))
    for name in (whole, re.sub(r" ?[(\[][^(\[]*$", "", whole)):
        if name in names:
            return name
    if _READING_WORDS.isdisjoint(row.cells[position].casefold() for row in table.rows):
        return None
    try:
        return variable_in(title, names)
    except IgdaError as error:
        cause = f"Column {position + 1} holds readings, so head it 'reading' or with a variable."
        raise IgdaError(f"{cause} {error}") from None


def _refuse_unheaded_directions(table: Table, of_variables: Collection[int]) -> None:
    """Passing over a column that says `overexpression` would turn every sign round."""
    if "direction" in table.positions:
        return
    for position, title in enumerate(table.header.cells):
        is_unused = position not in (*table.positions.values(), *of_variables)
        if is_unused and any(direction_of(row.cells[position]) for row in table.rows):
            raise IgdaError(
                f"The column {quoted(title)} may say which way each perturbation went. If so, call "
                "it direction. If not, add a column of that name."
            )


def _refuse_numbers(table: Table, positions: Collection[int]) -> None:
    for line, cells in table.rows:
        for cell in (cells[position] for position in positions):
            if _NUMBER.fullmatch(cell):
                raise fault(
                    table.sheet.file,
                    line,
                    f"{quoted(cell)} is a number, and not a reading. Compare each measurement with "
                    "its control, and write up, down, changed or unchanged.",
                )


def _runs(table: Table, rows: Sequence[_Row]) -> list[list[_Row]]:
    """The rows of each experiment and round. A row with no round joins its experiment's.

    In the wide form, each row is a run of its own.
    """
    file, is_long = table.sheet.file, "reading" in table.positions
    rounds: dict[Perturbation, set[int]] = defaultdict(set)
    for row in rows:
        if row.round is not None:
            rounds[row.experiment].add(row.round)
    runs = defaultdict(list)
    for row in rows:
        possible = rounds[row.experiment] if row.round is None else {row.round}
        if len(possible) > 1:
            cause = f"'{row.experiment}' was done in several rounds. Say which this row is of."
            raise fault(file, row.line, cause)
        round_ = min(possible, default=None)
        runs[row.experiment, round_, is_long or row.line].append(row._replace(round=round_))
    return list(runs.values())


def _answer(file: File, rows: Sequence[_Row]) -> Answer | None:
    readings = _readings(file, rows)
    has_failed = any(_is_inconclusive(word) for row in rows for word in row.words.values())
    if has_failed and not any(readings.values()):
        return Answer(rows[0].experiment, None, _note(rows), rows[0].round)
    return Answer(rows[0].experiment, readings, _note(rows), rows[0].round) if readings else None


def _readings(file: File, rows: Sequence[_Row]) -> Readings:
    readings: Readings = {}
    lines: dict[str, int] = {}
    for row in rows:
        for name, word in row.words.items():
            if not name or leaves_open(word):
                continue
            with at(file, row.line):
                old, new = readings.get(name), _reading(word)
                if new and contradicts(old, new):
                    raise IgdaError(
                        f"The readings of {name} for '{row.experiment}' disagree: {old} on line "
                        f"{lines[name]} and {new} on line {row.line}. Keep one. If the experiment "
                        "was done twice, tell the second from another sheet, with --repeat."
                    )
            if old is None or (old == "changed" and new):
                readings[name], lines[name] = new, row.line
    return readings


def _reading(word: str) -> Reading | None:
    return None if _is_inconclusive(word) else as_reading(word)


def _is_inconclusive(word: str) -> bool:
    return word.casefold() in WORDS[None]


def _note(rows: Sequence[_Row]) -> str:
    """A note beside one reading keeps its variable's name, unless every row has that note."""
    uses = Counter(row.note for row in rows)

    def labelled(row: _Row) -> str:
        is_about_one = len(row.words) == 1 and uses[row.note] < len(rows)
        return ": ".join(filter(None, (*row.words, row.note))) if is_about_one else row.note

    return joined_notes(labelled(row) for row in rows if row.note)
