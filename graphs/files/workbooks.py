"""Excel workbooks, as text cells."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from igda.errors import IgdaError
from igda.graphs.files.places import fault, quoted
from igda.graphs.files.spreadsheet_text import DateCell
from igda.graphs.files.text import MEGABYTE, read_bytes

Grid = list[tuple[int, list[str]]]

_MAX_CELLS = 20_000_000
_MAX_ROWS = 1_048_576
_WIDEST_COLUMN = 60


def read_workbook(path: Path, limit: int) -> list[Grid]:
    """For each visible sheet, its filled rows with their numbers, all of one width."""
    content = io.BytesIO(read_bytes(path, limit))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > limit:
            cause = f"The workbook is too large: the limit is {limit // MEGABYTE} MB, unpacked."
            raise fault(path, None, cause)
        with warnings.catch_warnings(action="ignore"):  # about styles that openpyxl drops
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            return [_grid(path, tab) for tab in book.worksheets if tab.sheet_state == "visible"]
    except IgdaError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        cause = f"This is not an xlsx workbook, or it is damaged or locked ({quoted(error)})."
        raise fault(path, None, cause) from None


def _grid(path: Path, tab: Any) -> Grid:
    tab.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    rows: Grid = []
    width = 0
    for line, values in enumerate(tab.iter_rows(values_only=True), 1):
        width = max(width, len(values))
        if (values and (len(rows) + 1) * width > _MAX_CELLS) or line > _MAX_ROWS:
            raise fault(path, line, f"The sheet is too large: the limit is {_MAX_CELLS:,} cells.")
        if any(cells := [_text(value) for value in values]):
            rows.append((line, cells))
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _text(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def as_workbook(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """One sheet under a fixed header row. Text stays text, whatever it looks like."""
    book = openpyxl.Workbook()
    tab = book.worksheets[0]
    tab.freeze_panes = "A2"
    for line, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            cell = tab.cell(line, column)
            if isinstance(value, str) and value:
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
                cell.data_type, cell.number_format = "s", "@"
            elif value != "":
                cell.value = value
            if line == 1:
                cell.font = Font(bold=True)
            shape = tab.column_dimensions[get_column_letter(column)]
            shape.width = min(max(shape.width, len(str(value)) + 2), _WIDEST_COLUMN)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
