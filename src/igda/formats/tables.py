"""The one table reader: CSV, TSV and xlsx as rows of text, each with its line number."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from igda.formats.places import fault
from igda.formats.text import MAX_BYTES, MEGABYTE, read_text

MAX_MEASUREMENT_BYTES = 200 * MEGABYTE
HEADER_DEPTH = 30
"""How many rows from the top a header may lie."""

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
_SEPARATORS = "\t;,"
_MARK_AFTER_R = re.compile(r'\A((?:""[\t;,])?"?)(?:X\.U\.FEFF\.|ï\.\.|ï»¿|<U\+FEFF>)')
"""What R makes of a byte-order mark: it becomes part of the first heading."""
_SPACED_CELLS = re.compile(r'"[^"\n]*"( "[^"\n]*")+')
_ADVICE_FOR_R = "In R, save it with write.csv(..., row.names = FALSE)."


class Row(NamedTuple):
    line: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Sheet:
    """The rows that are not blank, with their cells trimmed."""

    path: Path
    rows: list[Row]
    separator: str = ""
    """Empty for a workbook."""

    def below(self, header: int) -> list[Row]:
        """The rows under `rows[header]`, each exactly as wide as it."""
        width = len(self.rows[header].cells)
        rows = self.rows[header + 1 :]
        if rows and all(
            len(cells) == width + 1
            and (cells[-1] or (self.separator, cells[0]) == ("\t", str(number)))
            for number, (_, cells) in enumerate(rows, 1)
        ):
            raise fault(
                self.path,
                rows[0].line,
                "The row has more cells than the header, as have all rows. If they start with row "
                f"names, add a heading for these. {_ADVICE_FOR_R} "
                f"Otherwise put quotes around any text that holds {self.separator!r}.",
            )
        for line, cells in rows:
            if any(cells[width:]):
                raise fault(
                    self.path,
                    line,
                    "The row has more cells than the header. "
                    f"Put quotes around any text that holds {self.separator!r}.",
                )
        return [
            row if len(row.cells) == width else Row(row.line, (row.cells + [""] * width)[:width])
            for row in rows
        ]


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".tab") or is_workbook(path)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (*_WORKBOOKS, *_OTHER_SPREADSHEETS)


def read_sheets(path: Path, limit: int = MAX_BYTES) -> list[Sheet]:
    """Each sheet that holds anything. A text file has one at most."""
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise fault(path, None, f"{path.suffix} files cannot be read. Save it as .xlsx or .csv.")
    if path.suffix.lower() in _WORKBOOKS:
        from igda.formats.workbooks import read_workbook

        grids = read_workbook(path, limit)
        sheets = [Sheet(path, [Row(*row) for row in grid]) for grid in grids]
    else:
        text, separator = _separated(read_text(path, limit))
        refuse_spaced(path, text)
        sheets = [Sheet(path, list(_rows(path, text, separator)), separator)]
    return [sheet for sheet in sheets if sheet.rows]


def read_table(path: Path) -> tuple[Row, list[Row]]:
    """The header and rows of a table whose columns are not known beforehand, as of measurements.

    It lies on the sheet with the most rows.
    """
    sheets = read_sheets(path, MAX_MEASUREMENT_BYTES)
    if not sheets:
        raise fault(path, None, "The file is empty.")
    sheet = max(sheets, key=lambda sheet: len(sheet.rows))
    header = first_full_row(sheet)
    return sheet.rows[header], sheet.below(header)


def first_full_row(sheet: Sheet) -> int:
    """Where a table starts, under any title. Its header may lack a cell, above the row names."""
    counts = [len(row.filled()) for row in sheet.rows[:HEADER_DEPTH]]
    enough = max(max(counts) - 1, min(max(counts), 2))
    return next(position for position, count in enumerate(counts) if count >= enough)


def opens_with(text: str, is_header: Callable[[list[str]], bool]) -> bool:
    """Whether text that need not be a table at all has such a row near its top."""
    return any(is_header(cells) for cells in _first_rows(*_separated(text)))


def refuse_spaced(path: Path, text: str) -> None:
    """Stop at what R's write.table gives by default: quoted cells with spaces between."""
    for number, line in enumerate(text.split("\n", 2)[:2], 1):
        if _SPACED_CELLS.fullmatch(line):
            cause = f"Spaces divide the cells. Use commas or tabs. {_ADVICE_FOR_R}"
            raise fault(path, number, cause)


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


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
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
            path,
            line,
            f"A quote is out of place or a cell is too long ({error}). "
            'Put quotes around the whole cell, and write a quote inside it as "".',
        ) from None
