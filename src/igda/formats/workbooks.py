"""Excel workbooks, as text cells."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from igda.formats.files import MEGABYTE, File, fault
from igda.formats.spreadsheet_text import DateCell
from igda.formats.tables import Row
from igda.graphs.errors import IgdaError, quoted

_MAX_CELLS = 20_000_000
_MAX_ROWS = 1_048_576
_WIDEST_COLUMN = 60
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
_NOT_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


def read_workbook(file: File, limit: int) -> list[list[Row]]:
    """For each visible sheet, its filled rows, all of one width."""
    content = io.BytesIO(file.content)
    try:
        archive = zipfile.ZipFile(content)
        if sum(part.file_size for part in archive.infolist()) > limit:
            cause = f"The workbook is too large: the limit is {limit // MEGABYTE} MB, unpacked."
            raise fault(file, None, cause)
        with warnings.catch_warnings(action="ignore"):  # about styles that openpyxl drops
            tabs = _tabs(content, data_only=True)
            if not _holds(archive, "worksheets/", _FORMULA):
                return [_grid(file, ([cell.value for cell in row] for row in tab)) for tab in tabs]
            # openpyxl gives either the stored values or the formulas, so it must load twice.
            is_stale = _holds(archive, "workbook.xml", _NOT_CALCULATED)
            return [
                _grid(file, _values_or_formulas(tab, formulas, is_stale))
                for tab, formulas in zip(tabs, _tabs(content, data_only=False), strict=True)
            ]
    except IgdaError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        cause = f"This is not an xlsx workbook, or it is damaged or locked ({quoted(error)})."
        raise fault(file, None, cause) from None


def _holds(archive: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> bool:
    return any(pattern.search(archive.read(name)) for name in archive.namelist() if part in name)


def _tabs(content: io.BytesIO, *, data_only: bool) -> list[Iterator[Sequence[Any]]]:
    book = openpyxl.load_workbook(content, read_only=True, data_only=data_only)
    tabs: list[Any] = [tab for tab in book.worksheets if tab.sheet_state == "visible"]
    for tab in tabs:
        tab.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    return [tab.iter_rows() for tab in tabs]


def _values_or_formulas(
    stored: Iterable[Sequence[Any]], written: Iterable[Sequence[Any]], is_stale: bool
) -> Iterator[list[object]]:
    """Programs that cannot calculate store no value for a formula, or 0 in a stale workbook."""

    def content(cell: Any, formula: Any) -> object:
        is_placeholder = cell.value is None or (is_stale and cell.value == 0)
        if formula.data_type == "f" and cell.data_type == "n" and is_placeholder:
            return getattr(formula.value, "text", formula.value)  # an array formula is an object
        return cell.value

    for cells, formulas in zip(stored, written, strict=True):
        yield list(map(content, cells, formulas))


def _grid(file: File, tab: Iterable[Sequence[object]]) -> list[Row]:
    rows: list[Row] = []
    width = 0
    for line, values in enumerate(tab, 1):
        width = max(width, len(values))
        if (values and (len(rows) + 1) * width > _MAX_CELLS) or line > _MAX_ROWS:
            raise fault(file, line, f"The sheet is too large: the limit is {_MAX_CELLS:,} cells.")
        if any(cells := [_text(value) for value in values]):
            rows.append(Row(line, cells))
    return [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]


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
