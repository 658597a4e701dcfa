"""The cells that both kinds of sheet have: names, a note and a round."""

import re
from collections.abc import Collection, Iterable, Mapping

from igda.formats.files import fault
from igda.formats.spreadsheet_text import name_in, unguarded
from igda.formats.tables import Columns, Table, heading
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.outcomes import leaves_open
from igda.graphs.variables import known_name

NOTE_AND_ROUND: Columns = {"note": ("note", "notes", "comment", "comments"), "round": ("round",)}

Cells = Mapping[str, str]
"""One row, by column."""
SheetRow = Mapping[str, str | float | None]
"""One row to write, by column."""


def variable_in(cell: str, names: Collection[str]) -> str:
    for name in (unguarded(cell), cell):
        if name in names:
            return str(name)
    return known_name(name_in(cell), names)


def variable_under(column: str, cells: Cells, names: Collection[str]) -> str:
    if not cells[column]:
        raise IgdaError(f"The row has no {column}.")
    return variable_in(cells[column], names)


def note_in(cell: str) -> str:
    return "" if cell == "NA" else unguarded(cell)  # R writes a blank as NA


def joined_notes(notes: Iterable[str]) -> str:
    return "; ".join(filter(None, dict.fromkeys(notes)))


def round_in(cell: str) -> int | None:
    if whole := re.fullmatch(r"(\d{1,9})([.,]0+)?", cell):
        return int(whole[1])
    if leaves_open(cell):
        return None
    raise IgdaError(f"The round is {quoted(cell)}. Give a whole number, or leave it blank.")


def refuse_rivals(table: Table, column: str, synonyms: Collection[Collection[str]]) -> None:
    """Only one column of answers is read, so no other may hold an answer that it lacks."""
    titles, used = table.header.cells, table.positions[column]
    rivals = [i for i, title in enumerate(titles) if heading(title) in table.columns[column]]
    for line, cells in table.rows:
        for rival in rivals:
            ours, theirs = cells[used].casefold(), cells[rival].casefold()
            differs = any(theirs in words and ours not in words for words in synonyms)
            if differs or (leaves_open(ours) and not leaves_open(theirs)):
                raise fault(
                    table.sheet.file,
                    line,
                    f"The columns {quoted(titles[used])} and {quoted(titles[rival])} both stand "
                    f"for the {column}, and they differ. Keep one.",
                )
