"""The sheet of experiments that goes to the lab, and the results that come back on it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from igda.formats.files import File, at, ending_of, fault
from igda.formats.spreadsheet_text import guarded, name_in, unguarded
from igda.formats.tables import (
    EDGE_COLUMNS,
    RESULT_HEADINGS,
    Columns,
    Table,
    as_text,
    heading,
    read_sheets,
    require_table,
)
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.experiments import Answer
from igda.graphs.outcomes import WORDS, as_outcome, leaves_open, word_for
from igda.graphs.variables import known_edge

_COLUMNS: Columns = {
    **EDGE_COLUMNS,
    "result": RESULT_HEADINGS,
    "note": ("note", "notes", "comment", "comments"),
    "round": ("round",),
}
_REQUIRED = ("source", "target", "result")
_WRITTEN = ("source", "target", "result", "note", "round", "confidence", "reason")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def read_results(file: File, names: Collection[str]) -> list[Answer]:
    """Every answer on the sheet, each once. One bad row refuses the whole sheet."""
    known = set(names)
    answers: dict[int, Answer] = {}
    lines_of: dict[object, list[int]] = {}
    table = require_table(file, _COLUMNS, _REQUIRED)
    _refuse_rival_results(table)
    for line, cells in table.records():
        with at(file, line):
            if not (answer := _answer(cells, known)):
                continue
            lines = lines_of.setdefault(answer.experiment, [])
            repeated = [other for other in lines if _same_experiment(answers[other], answer)]
            for other in repeated:
                answers[other] = _merged(other, answers[other], line, answer)
        if not repeated:
            answers[line] = answer
            lines.append(line)
    return list(answers.values())


def _refuse_rival_results(table: Table) -> None:
    """Only one column of results is read, so no other may hold an answer that it lacks."""
    titles, used = table.header.cells, table.positions["result"]
    rivals = [i for i, title in enumerate(titles) if heading(title) in RESULT_HEADINGS]
    for line, cells in table.rows:
        for rival in rivals:
            ours, theirs = cells[used].casefold(), cells[rival].casefold()
            differs = any(theirs in words and ours not in words for words in WORDS.values())
            if differs or (leaves_open(ours) and not leaves_open(theirs)):
                raise fault(
                    table.sheet.file,
                    line,
                    f"The columns {quoted(titles[used])} and {quoted(titles[rival])} both stand "
                    "for the result, and they differ. Keep one.",
                )


def _answer(cells: Mapping[str, str], names: Collection[str]) -> Answer | None:
    if not any(cells[column] for column in _REQUIRED):
        return None
    edge = known_edge(_name(cells, "source", names), _name(cells, "target", names), names)
    if leaves_open(cells["result"]):
        return None
    note = "" if cells["note"] == "NA" else unguarded(cells["note"])  # R writes a blank as NA
    return Answer(edge, as_outcome(cells["result"]), note, _round(cells["round"]))


def _name(cells: Mapping[str, str], column: str, names: Collection[str]) -> str:
    if not cells[column]:
        raise IgdaError(f"The row has no {column}.")
    for name in (unguarded(cells[column]), cells[column]):
        if name in names:
            return str(name)
    return name_in(cells[column])


def _round(cell: str) -> int | None:
    if whole := re.fullmatch(r"(\d{1,9})([.,]0+)?", cell):
        return int(whole[1])
    if leaves_open(cell):
        return None
    raise IgdaError(f"The round is {quoted(cell)}. Give a whole number, or leave it blank.")


def _same_experiment(one: Answer, other: Answer) -> bool:
    return one.round is None or other.round is None or one.round == other.round


def _merged(first_line: int, first: Answer, line: int, repeat: Answer) -> Answer:
    if first.outcome != repeat.outcome:
        raise IgdaError(
            f"The results for {first.experiment} disagree: {word_for(first.outcome)} on line "
            f"{first_line} and {word_for(repeat.outcome)} on line {line}. Keep one."
        )
    note = "; ".join(filter(None, dict.fromkeys((first.note, repeat.note))))
    return first._replace(note=note, round=repeat.round if first.round is None else first.round)


def render_sheet(rows: Sequence[Mapping[str, str | float | None]], name: str) -> bytes:
    """In the format that the name's ending stands for. What a row lacks is left blank."""
    grid: list[Sequence[str | float | None]] = [_WRITTEN]
    grid += [[row.get(column) for column in _WRITTEN] for row in rows]
    ending = ending_of(name)
    if ending == ".xlsx":
        from igda.formats.workbooks import as_workbook

        return as_workbook([[_for_workbook(value) for value in row] for row in grid])
    if ending not in _SEPARATORS:
        raise fault(name, None, "The name of a sheet must end in .csv, .tsv or .xlsx.")
    cells = [[guarded(v.strip()) if isinstance(v, str) else v for v in row] for row in grid]
    # Without a byte-order mark, Excel reads UTF-8 in the local code page.
    return as_text(cells, _SEPARATORS[ending]).encode("utf-8-sig", "replace")


def _for_workbook(value: str | float | None) -> str | float | None:
    """A workbook needs no guard, except on text that would read back as if it had one."""
    return guarded(value) if isinstance(value, str) and value.startswith("'") else value


def holds_results(
    file: File, names: Collection[str] = (), is_saved: Callable[[Answer], bool] = lambda _: False
) -> bool:
    """Whether writing a sheet over this file could lose anything that a person typed."""
    try:
        if not (sheets := read_sheets(file)):
            return False
        table = require_table(file, _COLUMNS, _REQUIRED)
        typed = [cells for _, cells in table.records() if cells["result"] or cells["note"]]
        answers = (_answer(cells, names) for cells in typed)
        all_saved = all(answer and is_saved(answer) for answer in answers)
    except IgdaError:
        return True
    others = [i for i, title in enumerate(table.header.cells) if title.casefold() not in _WRITTEN]
    in_other_columns = any(row.cells[i] for row in table.rows for i in others)
    has_title = table.header != sheets[0].rows[0]
    return len(sheets) > 1 or has_title or in_other_columns or not all_saved
