"""Finding a table by the names of its columns, wherever it lies and however they are spelt."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from igda.formats.places import at, fault, quoted
from igda.formats.tables import HEADER_DEPTH, Sheet, read_sheets
from igda.graphs.errors import IgdaError

Columns = Mapping[str, tuple[str, ...]]
"""For each column, the headings that stand for it. Where a table has several, the first wins."""

EDGE_COLUMNS: Columns = {
    "source": ("source", "cause", "from", "parent", "source node", "source variable"),
    "target": ("target", "effect", "to", "child", "target node", "target variable"),
}
RESULT_HEADINGS = ("result", "results", "answer", "outcome", "present")


class Record(NamedTuple):
    line: int
    cells: dict[str, str]
    """Every wanted column; blank where the table lacks it."""


class Table(NamedTuple):
    sheet: Sheet
    header: int
    positions: dict[str, int]
    columns: Columns

    def records(self) -> list[Record]:
        blank = dict.fromkeys(self.columns, "")
        return [
            Record(line, blank | {column: cells[i] for column, i in self.positions.items()})
            for line, cells in self.sheet.below(self.header)
        ]


def heading(cell: str) -> str:
    """A heading without its case, its punctuation or a remark in brackets."""
    words = re.split(r"[(\[]", unicodedata.normalize("NFKC", cell))[0]
    return "".join(letter for letter in words.casefold() if letter.isalnum())


def positions_in(cells: Sequence[str], columns: Columns) -> dict[str, int]:
    headings = [heading(cell) for cell in cells]
    positions = {}
    for column, choices in columns.items():
        for choice in reversed([heading(choice) for choice in choices]):
            if choice in headings:
                positions[column] = headings.index(choice)
    return positions


def find_tables(
    sheets: Iterable[Sheet], columns: Columns, required: Collection[str]
) -> list[Table]:
    """The table on each sheet that has the required columns."""
    found = (_find(sheet, columns, required) for sheet in sheets)
    return [table for table in found if table]


def only_table(tables: Sequence[Table]) -> Table:
    if len(tables) > 1:
        cause = f"{len(tables)} sheets hold such a table. Keep one, or save each as its own file."
        raise fault(tables[0].sheet.path, None, cause)
    return tables[0]


def require_table(path: Path, columns: Columns, required: Collection[str]) -> Table:
    sheets = read_sheets(path)
    if tables := find_tables(sheets, columns, required):
        return only_table(tables)
    raise no_header(path, sheets, f"the columns {', '.join(required)}")


def no_header(path: Path, sheets: Sequence[Sheet], wanted: str) -> IgdaError:
    if not sheets:
        return fault(path, None, "The file is empty.")
    row = max(sheets[0].rows[:HEADER_DEPTH], key=lambda row: len(row.filled()))
    found = quoted(", ".join(row.filled()))
    return fault(path, row.line, f"The table needs a header with {wanted}, but has {found}.")


def _find(sheet: Sheet, columns: Columns, required: Collection[str]) -> Table | None:
    for index, row in enumerate(sheet.rows[:HEADER_DEPTH]):
        positions = positions_in(row.cells, columns)
        if all(column in positions for column in required) and _only_titles_above(
            sheet, index, len(positions)
        ):
            with at(sheet.path, row.line):
                _refuse_twins(row.cells, positions.values())
            return Table(sheet, index, positions, columns)
    return None


def _only_titles_above(sheet: Sheet, index: int, known_columns: int) -> bool:
    """One familiar word may be a variable's name, so it makes a header only under a title."""
    header, above = sheet.rows[index], sheet.rows[:index]
    return (
        known_columns > 1
        or (index == 1 and header.line > above[0].line + 1)
        or all(
            len(row.filled()) < len(header.filled()) or row.filled()[0].startswith("#")
            for row in above
        )
    )


def _refuse_twins(cells: Sequence[str], used: Iterable[int]) -> None:
    headings = [heading(cell) for cell in cells]
    for position in used:
        if headings.count(headings[position]) > 1:
            raise IgdaError(f"Two columns are called {quoted(cells[position])}. Rename one.")
