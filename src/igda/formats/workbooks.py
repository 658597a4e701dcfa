"""Excel workbooks, as text cells."""

import datetime
import io
import re
import textwrap
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from igda.formats.files import MEGABYTE, File, fault
from igda.formats.spreadsheet_text import DateCell
from igda.formats.tables import Row
from igda.graphs.errors import IgdaError, quoted

_MAX_CELLS = 20_000_000
_MAX_ROWS = 1_048_576
_WIDEST_COLUMN, _LINE_HEIGHT = 60, 15
_SHADE = PatternFill("solid", fgColor="E6EDF5")
_TO_FILL_IN = PatternFill("solid", fgColor="FFF8DC")
_FAINT, _STRONG = Side("thin", color="D0D7DE"), Side("medium", color="1F2D3D")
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


class DropDown(NamedTuple):
    position: int
    """Of its column, from 0."""
    choices: Sequence[str]
    hint: str


def as_workbook(
    rows: Sequence[Sequence[str | float | None]], blocks: Sequence[int], drop_down: DropDown
) -> bytes:
    """One sheet under a fixed header row. Text stays text, whatever it looks like.

    `blocks` has the number of rows in each group that belongs together.
    """
    book = openpyxl.Workbook()
    tab = book.worksheets[0]
    tab.freeze_panes = "A2"
    tab.print_title_rows = "1:1"
    for line, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            cell = tab.cell(line, column)
            if isinstance(value, str) and value:
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
                cell.data_type, cell.number_format = "s", "@"
                if len(value) > _WIDEST_COLUMN:
                    _wrap(tab, line, column)
            elif value != "":
                cell.value = value
            if line == 1:
                cell.font = Font(bold=True)
            shape = tab.column_dimensions[get_column_letter(column)]
            shape.width = min(max(shape.width, len(str(value)) + 2), _WIDEST_COLUMN)
    if blocks:
        _mark_blocks(tab, blocks, drop_down.position)
        _add_drop_down(tab, drop_down)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _wrap(tab: Worksheet, line: int, column: int) -> None:
    """LibreOffice does not always make room for wrapped text, so the row's height is stated."""
    cell, shape = tab.cell(line, column), tab.row_dimensions[line]
    cell.alignment = Alignment(wrap_text=True)
    height = _LINE_HEIGHT * len(textwrap.wrap(str(cell.value), _WIDEST_COLUMN))
    shape.height = max(shape.height or 0, height)


def _mark_blocks(tab: Worksheet, blocks: Sequence[int], to_fill_in: int) -> None:
    """Every other block is shaded, and a line stands above each that has several rows."""
    rows = tab.iter_rows(min_row=2)
    faint, strong = (Border(left=_FAINT, right=_FAINT, top=top) for top in (_FAINT, _STRONG))
    for number, size in enumerate(blocks):
        for offset in range(size):
            for position, cell in enumerate(next(rows)):
                cell.border = strong if size > 1 and not offset else faint
                if position == to_fill_in:
                    cell.fill = _TO_FILL_IN
                elif number % 2:
                    cell.fill = _SHADE


def _add_drop_down(tab: Worksheet, drop_down: DropDown) -> None:
    """It only offers: other accepted words, such as yes, can still be typed."""
    choices = f'"{",".join(drop_down.choices)}"'
    rule = DataValidation("list", choices, allow_blank=True, showErrorMessage=False)
    rule.prompt, rule.showInputMessage = drop_down.hint, True
    letter = get_column_letter(drop_down.position + 1)
    rule.add(f"{letter}2:{letter}{tab.max_row}")
    tab.add_data_validation(rule)
    shape = tab.column_dimensions[letter]
    shape.width = max(shape.width, *(len(choice) + 4 for choice in drop_down.choices))
