"""A list of variables from a table, a plain list, a JSON or YAML document or any graph file."""

import logging
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from igda.formats.abilities import ability_columns
from igda.formats.documents import DOCUMENT_ENDINGS, entries_and_domain
from igda.formats.entries import (
    CLEAR_NAME_HEADINGS,
    NAME_HEADINGS,
    VARIABLE_COLUMNS,
    Entry,
    checked_variables,
    may_be_a_name,
)
from igda.formats.files import File, at, fault
from igda.formats.graph_formats import read_marked
from igda.formats.spreadsheet_text import name_in, unguarded
from igda.formats.tables import (
    Sheet,
    Table,
    find_tables,
    heading,
    is_table,
    no_header,
    only_table,
    opens_with,
    positions_in,
    read_sheets,
    refuse_spaced,
)
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import quoted

_log = logging.getLogger(__name__)

_LINE = re.compile(r"(\s*)((?:[-*•]|\d+[.)])\s+)?(.+)")
_DIVIDER = re.compile(r":?\t+|:\s+|:$")


def read_variables(file: File) -> DescribedGraph:
    """The variables in file order, and the domain if the file states one. Never any edges."""
    if graph := read_marked(file):
        variables, domain = graph.variables, graph.domain
    else:
        with at(file):
            entries, domain = _entries_and_domain(file)
        variables = checked_variables(file, entries)
    if not variables:
        raise fault(file, None, "The file lists no variables.")
    return DescribedGraph(name=Path(file.name).stem, domain=domain, variables=variables, edges=[])


def _entries_and_domain(file: File) -> tuple[list[Entry], str]:
    if file.ending in DOCUMENT_ENDINGS:
        return entries_and_domain(file)
    # R heads a bare list with "x".
    if is_table(file) or file.text.startswith('"x"\n') or opens_with(file.text, _is_header):
        return _table_entries(file), ""
    return _list_entries(file), ""


def _is_header(cells: list[str]) -> bool:
    """Stricter than in a table, since a line of a plain list can hold a comma too."""
    named = bool(positions_in(cells, {"name": NAME_HEADINGS})) and ":" not in "".join(cells)
    return len(positions_in(cells, VARIABLE_COLUMNS)) > 1 or (named and len(cells) > 1)


def _table_entries(file: File) -> list[Entry]:
    sheets = read_sheets(file)
    described = find_tables(sheets, VARIABLE_COLUMNS, ("name", "description"))
    if tables := described or find_tables(sheets, VARIABLE_COLUMNS, ("name",)):
        entries = _under_header(file, only_table(tables))
    elif len(sheets) != 1 or not (entries := _bare_column(sheets[0])):
        raise no_header(file, sheets, "the columns name and description")
    plain = []
    for line, name, description, alias, abilities in entries:
        with at(file, line):
            texts = name_in(name), unguarded(description), unguarded(alias)
        plain.append(Entry(line, *texts, abilities))
    return plain


def _under_header(file: File, table: Table) -> list[Entry]:
    columns = ability_columns(table)
    entries = [
        Entry(line, **cells, abilities={field: row.cells[i] for field, i in columns.items()})
        for (line, cells), row in zip(table.records(), table.rows, strict=True)
    ]
    header = table.header
    title = header.cells[table.positions["name"]]
    has_other_columns = len(header.filled()) > len(table.positions) + len(columns)
    is_numbered = entries and all(re.fullmatch(r"\d{1,3}", entry.name) for entry in entries)
    if heading(title).endswith("id") and is_numbered and has_other_columns:
        cause = f"{title!r} seems to number the rows. Call the column of names 'name'."
        raise fault(file, header.line, cause)
    if "description" not in table.positions and has_other_columns:
        _log.warning("%s: No column is called description, so only names were read.", file)
    if len(header.filled()) == 1 and may_be_a_name(title):
        _log.warning(
            "%s: Read %r as a heading. If it is a variable, put 'name' above.", file, title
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
    if top.name == "x" and sheet.separator and sheet.file.text.startswith('"x"'):
        if "y" in names and "x" not in names:
            cause = "'x' may be a variable or R's heading. Start the file with the line 'name'."
            raise fault(sheet.file, first.line, cause)
        return entries
    if len(rest) > 1 and rest[0].line > first.line + 1 and rest[1].line == rest[0].line + 1:
        cause = f"{top.name!r} stands apart, like a title. Put 'name' right above the first name."
        raise fault(sheet.file, first.line, cause)
    return [top, *entries]


class _Line(NamedTuple):
    number: int
    indent: int
    has_bullet: bool
    text: str


def _list_entries(file: File) -> list[Entry]:
    """One `name` or `name: description` a line, under any headings."""
    refuse_spaced(file, file.text)
    lines = [
        _Line(number, len(parts[1]), bool(parts[2]), parts[3])
        for number, line in enumerate(file.text.split("\n"), 1)
        if (parts := _LINE.fullmatch(line.rstrip())) and not re.match(r"\s*#+ ", line)
    ]
    if lines and re.match(r'[{[]\s*([{["]|$)', lines[0].text):
        raise fault(file, lines[0].number, "This looks like JSON. Give the file the ending .json.")
    lines = _without_group_names(_without_header(file, lines))
    if any(line.has_bullet for line in lines):
        lines = _bullets(file, lines)
    entries = [_list_entry(line) for line in lines]
    if entries and all(re.search(r"[,;]| -+> ", entry.name) for entry in entries):
        raise fault(
            file,
            entries[0].place,
            "Each line seems to hold several things. Write one 'name: description' a line, "
            "or give the table a header with the columns name and description.",
        )
    return entries


def _list_entry(line: _Line) -> Entry:
    name, *description = _DIVIDER.split(line.text, maxsplit=1)
    return Entry(line.number, name, "".join(description))


def _without_header(file: File, lines: list[_Line]) -> list[_Line]:
    if not lines or any(line.has_bullet for line in lines):
        return lines
    first = lines[0].text
    if may_be_a_name(first):
        _log.warning("%s: Read %r as a variable. If it is a heading, remove it.", file, first)
    elif heading(first) in map(heading, (*CLEAR_NAME_HEADINGS, "name, description")):
        return lines[1:]
    return lines


def _without_group_names(lines: list[_Line]) -> list[_Line]:
    """`Weather:` names a group if a list starts under it. Elsewhere it lacks a description."""
    only_names = not any(_DIVIDER.search(line.text.removesuffix(":")) for line in lines)

    def is_group(line: _Line, below: _Line) -> bool:
        is_above_names = only_names and not line.has_bullet and not below.text.endswith(":")
        starts_list = below.has_bullet > line.has_bullet or below.indent > line.indent
        return line.text.rstrip("*").endswith(":") and (starts_list or is_above_names)

    return [line for line, below in pairwise(lines) if not is_group(line, below)] + lines[-1:]


def _bullets(file: File, lines: list[_Line]) -> list[_Line]:
    """The bulleted lines. Any other must be a title: no description, and nothing just above."""
    for above, line in zip([None, *lines], lines, strict=False):
        follows = above and above.number == line.number - 1
        if not line.has_bullet:
            if follows or line is lines[-1] or _DIVIDER.search(line.text.removesuffix(":")):
                cause = f"{quoted(line.text)} has no bullet, unlike other lines."
                raise fault(file, line.number, f"{cause} Give it one, or start a title with '# '.")
            _log.warning("%s: Read %r as a title, not as a variable.", file, line.text)
        elif above and follows and above.has_bullet and line.indent > above.indent + 1:
            cause = f"{quoted(above.text)} may be a variable or a group, with bullets under it."
            raise fault(file, above.number, f"{cause} End a group with ':', or indent all alike.")
    return [line for line in lines if line.has_bullet]
