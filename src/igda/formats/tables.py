"""The one table reader: CSV, TSV and xlsx as rows of text, and tables found by their headings."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from igda.formats.files import MAX_BYTES, File, fault
from igda.graphs.errors import IgdaError, quoted

HEADER_DEPTH = 30
"""How many rows from the top a header may lie."""

_XLSX_ENDINGS = (".xlsx", ".xlsm")
WORKBOOK_ENDINGS = (*_XLSX_ENDINGS, ".xls", ".xlsb", ".ods", ".numbers")
_SEPARATORS = "\t;,"
_MARK_AFTER_R = re.compile(r'\A((?:""[\t;,])?"?)(?:X\.U\.FEFF\.|ï\.\.|ï»¿|<U\+FEFF>)')
"""What R makes of a byte-order mark: it becomes part of the first heading."""
_SPACED_CELLS = re.compile(r'"[^"\n]*"( "[^"\n]*")+')
_ADVICE_FOR_R = "In R, save it with write.csv(..., row.names = FALSE)."

Columns = Mapping[str, tuple[str, ...]]
"""For each column, the headings that stand for it. Where a table has several, the first wins."""

EDGE_COLUMNS: Columns = {
    "source": ("source", "cause", "from", "parent", "source node", "source variable"),
    "target": ("target", "effect", "to", "child", "target node", "target variable"),
}
RESULT_HEADINGS = ("result", "results", "answer", "outcome", "present")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Sheet:
    """The rows that are not blank, with their cells trimmed."""

    file: File
    rows: list[Row]
    separator: str = ""
    """Empty for a workbook."""

    def first_full_row(self) -> int:
        """Where a table starts, under any title. Its header may lack a cell, above row names."""
        counts = [len(row.filled()) for row in self.rows[:HEADER_DEPTH]]
        enough = max(max(counts) - 1, min(max(counts), 2))
        return next(position for position, count in enumerate(counts) if count >= enough)

    def below(self, header: int) -> list[Row]:
        """The rows under `rows[header]`, each exactly as wide as it."""
        width = len(self.rows[header].cells)
        rows = self.rows[header + 1 :]
        quotes = f"quotes around any text that holds {self.separator!r}."
        if rows and all(
            len(cells) == width + 1
            and (cells[-1] or (self.separator, cells[0]) == ("\t", str(number)))
            for number, (_, cells) in enumerate(rows, 1)
        ):
            raise fault(
                self.file,
                rows[0].line,
                "The row has more cells than the header, as have all rows. If they start with row "
                f"names, add a heading for these. {_ADVICE_FOR_R} Otherwise put {quotes}",
            )
        for line, cells in rows:
            if any(cells[width:]):
                cause = f"The row has more cells than the header. Put {quotes}"
                raise fault(self.file, line, cause)
        return [
            row if len(row.cells) == width else Row(row.line, (row.cells + [""] * width)[:width])
            for row in rows
        ]


def is_table(file: File) -> bool:
    return file.ending in (".csv", ".tsv", ".tab", *WORKBOOK_ENDINGS)


def read_sheets(file: File, limit: int = MAX_BYTES) -> list[Sheet]:
    """Each sheet that holds anything. A text file has one at most."""
    if file.ending in _XLSX_ENDINGS:
        from igda.formats.workbooks import read_workbook

        sheets = [Sheet(file, rows) for rows in read_workbook(file, limit)]
    elif file.ending in WORKBOOK_ENDINGS:
        raise fault(file, None, f"{file.ending} files cannot be read. Save it as .xlsx or .csv.")
    else:
        text, separator = _separated(file.text)
        refuse_spaced(file, text)
        sheets = [Sheet(file, list(_rows(file, text, separator)), separator)]
    return [sheet for sheet in sheets if sheet.rows]


def opens_with(text: str, is_header: Callable[[list[str]], bool]) -> bool:
    """Whether text that need not be a table at all has such a row near its top."""
    return any(is_header(cells) for cells in _first_rows(*_separated(text)))


def refuse_spaced(file: File, text: str) -> None:
    """Stop at what R's write.table gives by default: quoted cells with spaces between."""
    for number, line in enumerate(text.split("\n", 2)[:2], 1):
        if _SPACED_CELLS.fullmatch(line):
            cause = f"Spaces divide the cells. Use commas or tabs. {_ADVICE_FOR_R}"
            raise fault(file, number, cause)


def as_text(rows: Iterable[Sequence[object]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def _separated(text: str) -> tuple[str, str]:
    """The text and its separator: the one stated for Excel, or the one that fits the most rows."""
    text = _MARK_AFTER_R.sub(r"\1", text)
    if stated := re.match(r'"?sep=([\t;,|])"?[\t;, ]*(?=\n)', text):
        return text[stated.end() :], stated[1]

    def rows_that_agree(separator: str) -> int:
        widths = Counter(len(cells) for cells in _first_rows(text, separator) if len(cells) > 1)
        return max(widths.values(), default=0)

    return text, max(_SEPARATORS, key=rows_that_agree)


def _first_rows(text: str, separator: str) -> list[list[str]]:
    start = io.StringIO(text[: csv.field_size_limit()])
    return list(islice(csv.reader(start, delimiter=separator, skipinitialspace=True), HEADER_DEPTH))


def _rows(file: File, text: str, separator: str) -> Iterator[Row]:
    # Strict, because a stray quote would otherwise swallow the rows below it without a word.
    lines = (line.rstrip(" ") + "\n" for line in text.split("\n"))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            trimmed = [cell.strip() for cell in cells]
            if any(trimmed):
                yield Row(line, trimmed)
            line = reader.line_num + 1
    except csv.Error as error:
        raise fault(
            file,
            line,
            f"A quote is out of place or a cell is too long ({error}). "
            'Put quotes around the whole cell, and write a quote inside it as "".',
        ) from None


class Table(NamedTuple):
    sheet: Sheet
    header: Row
    rows: list[Row]
    columns: Columns
    positions: dict[str, int]
    """Of those columns that it has."""

    def records(self) -> list[tuple[int, dict[str, str]]]:
        """Each row's line, and its cell in every wanted column: blank where the table lacks it."""
        blank = dict.fromkeys(self.columns, "")
        return [
            (line, blank | {column: cells[i] for column, i in self.positions.items()})
            for line, cells in self.rows
        ]


def heading(cell: str) -> str:
    """A heading without its case, its punctuation or a remark in brackets."""
    words = re.split(r"[(\[]", unicodedata.normalize("NFKC", cell))[0]
    return "".join(letter for letter in words.casefold() if letter.isalnum())


def positions_in(cells: Sequence[str], columns: Columns) -> dict[str, int]:
    headings = [heading(cell) for cell in cells]
    positions = {}
    for column, choices in columns.items():
        for choice in map(heading, reversed(choices)):
            if choice in headings:
                positions[column] = headings.index(choice)
    return positions


def find_tables(
    sheets: Iterable[Sheet], columns: Columns, required: Collection[str]
) -> list[Table]:
    """The table on each sheet that has the required columns."""
    return [table for sheet in sheets if (table := _find(sheet, columns, required))]


def only_table(tables: Sequence[Table]) -> Table:
    if len(tables) > 1:
        cause = f"{len(tables)} sheets hold such a table. Keep one, or save each as its own file."
        raise fault(tables[0].sheet.file, None, cause)
    return tables[0]


def require_table(file: File, columns: Columns, required: Collection[str]) -> Table:
    sheets = read_sheets(file)
    if tables := find_tables(sheets, columns, required):
        return only_table(tables)
    raise no_header(file, sheets, f"the columns {', '.join(required)}")


def no_header(file: File, sheets: Sequence[Sheet], wanted: str) -> IgdaError:
    if not sheets:
        return fault(file, None, "The file is empty.")
    row = max(sheets[0].rows[:HEADER_DEPTH], key=lambda row: len(row.filled()))
    found = quoted(", ".join(row.filled()))
    return fault(file, row.line, f"The table needs a header with {wanted}, but has {found}.")


def refuse_twins(file: File, header: Row, positions: Iterable[int]) -> None:
    headings = [heading(cell) for cell in header.cells]
    for position in positions:
        if headings.count(headings[position]) > 1:
            cause = f"Two columns are called {quoted(header.cells[position])}. Rename one."
            raise fault(file, header.line, cause)


def _find(sheet: Sheet, columns: Columns, required: Collection[str]) -> Table | None:
    for index, row in enumerate(sheet.rows[:HEADER_DEPTH]):
        positions = positions_in(row.cells, columns)
        if positions.keys() >= set(required) and _only_titles_above(sheet, index, len(positions)):
            refuse_twins(sheet.file, row, positions.values())
            return Table(sheet, row, sheet.below(index), columns, positions)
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
