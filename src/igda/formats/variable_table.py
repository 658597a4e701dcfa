"""Variables in a table: under a header, or as one bare column."""

import logging
import re
from pathlib import Path

from igda.formats.columns import (
    Table,
    find_tables,
    heading,
    no_header,
    only_table,
    positions_in,
)
from igda.formats.entries import VARIABLE_COLUMNS, Entry, may_be_a_name
from igda.formats.places import at, fault
from igda.formats.spreadsheet_text import refuse_mangled, unguarded
from igda.formats.tables import Sheet, read_sheets
from igda.formats.text import read_text

_log = logging.getLogger(__name__)


def table_entries(path: Path) -> list[Entry]:
    sheets = read_sheets(path)
    tables = find_tables(sheets, VARIABLE_COLUMNS, ("name", "description")) or find_tables(
        sheets, VARIABLE_COLUMNS, ("name",)
    )
    if tables:
        entries = _under_header(path, only_table(tables))
    elif len(sheets) != 1 or not (entries := _bare_column(sheets[0])):
        raise no_header(path, sheets, "the columns name and description")
    for entry in entries:
        with at(path, entry.place):
            refuse_mangled(entry.name)
    return [Entry(place, *map(unguarded, texts)) for place, *texts in entries]


def _under_header(path: Path, table: Table) -> list[Entry]:
    entries = [Entry(line, **cells) for line, cells in table.records()]
    header = table.sheet.rows[table.header]
    title = header.cells[table.positions["name"]]
    has_other_columns = len(header.filled()) > len(table.positions)
    is_numbered = entries and all(re.fullmatch(r"\d{1,3}", entry.name) for entry in entries)
    if heading(title).endswith("id") and is_numbered and has_other_columns:
        cause = f"{title!r} seems to number the rows. Call the column of names 'name'."
        raise fault(path, header.line, cause)
    if "description" not in table.positions and has_other_columns:
        _log.warning("%s: No column is called description, so only names were read.", path)
    if len(header.filled()) == 1 and may_be_a_name(title):
        _log.warning(
            "%s: Read %r as a heading. If it is a variable, put 'name' above.", path, title
        )
    return entries


def _bare_column(sheet: Sheet) -> list[Entry]:
    """The names in a column with no heading, or with the one that R or pandas makes up."""
    first, *rest = sheet.rows
    if first.cells in (["", "x"], ["", "0"]):  # beside row numbers
        return [Entry(line, cells[1]) for line, cells in sheet.below(0)]
    is_narrow = all(len(row.filled()) == 1 for row in sheet.rows)
    if not is_narrow or positions_in(first.cells, VARIABLE_COLUMNS):
        return []
    top, *entries = (Entry(row.line, row.filled()[0]) for row in sheet.rows)
    names = [entry.name for entry in entries]
    if top.name == "0" and not all(name.isdecimal() for name in names):
        return entries
    # R quotes its heading. A person who lists x, y and z does not.
    if top.name == "x" and sheet.separator and read_text(sheet.path).startswith('"x"'):
        if "y" in names and "x" not in names:
            cause = "'x' may be a variable or R's heading. Start the file with the line 'name'."
            raise fault(sheet.path, first.line, cause)
        return entries
    if len(rest) > 1 and rest[0].line > first.line + 1 and rest[1].line == rest[0].line + 1:
        cause = f"{top.name!r} stands apart, like a title. Put 'name' right above the first name."
        raise fault(sheet.path, first.line, cause)
    return [top, *entries]
