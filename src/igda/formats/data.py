"""A table of data, whose columns are not known beforehand."""

from collections.abc import Sequence

from igda.formats.files import MEGABYTE, File, fault
from igda.formats.spreadsheet_text import unguarded
from igda.formats.tables import Row, read_sheets
from igda.graphs.data.cells import Cells, TextColumn
from igda.graphs.variables import tidy_name

MAX_DATA_BYTES = 200 * MEGABYTE

_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average", "median", "sd")


def read_cells(file: File) -> Cells:
    """The table on the sheet with the most rows."""
    sheets = read_sheets(file, MAX_DATA_BYTES)
    if not sheets:
        raise fault(file, None, "The file is empty.")
    sheet = max(sheets, key=lambda sheet: len(sheet.rows))
    top = sheet.first_full_row()
    headings = sheet.rows[top].cells
    rows = [row for row in sheet.below(top) if row.cells != headings]  # Joined files repeat them.
    end = _start_of_totals(rows)
    notes = tuple(f"Line {row.line} sums up the others, and was left out." for row in rows[end:])
    columns = [
        TextColumn(tidy_name(unguarded(heading)), cells)
        for heading, *cells in zip(headings, *(row.cells for row in rows[:end]), strict=True)
    ]
    return Cells(columns, [row.line for row in rows[:end]], file.name, "line", notes)


def _start_of_totals(rows: Sequence[Row]) -> int:
    """A word like Total that recurs is a category instead."""
    labels = [row.filled()[0].casefold().rstrip(":") for row in rows]
    end = len(rows)
    while end and labels[end - 1] in _SUMMARIES and labels.count(labels[end - 1]) == 1:
        end -= 1
    return end
