"""A list of variables from a table, a JSON or YAML document, a plain list or any graph file."""

import logging
import re
from pathlib import Path

from igda.graphs.described import DescribedGraph
from igda.graphs.files.columns import find_tables, heading, no_header, only_table, positions_in
from igda.graphs.files.documents import DOCUMENT_ENDINGS, read_document, sections, text_section
from igda.graphs.files.entries import (
    NAME_HEADINGS,
    VARIABLE_COLUMNS,
    Entry,
    checked_variables,
    document_entries,
)
from igda.graphs.files.graph_formats import holds_edges, read_marked
from igda.graphs.files.places import at, fault
from igda.graphs.files.spreadsheet_text import refuse_mangled
from igda.graphs.files.tables import Sheet, is_table, opens_with, read_sheets
from igda.graphs.files.text import filled_lines, read_text

_log = logging.getLogger(__name__)

_BULLET = re.compile(r"([-*•]|\d+[.)])\s+")
_DIVIDER = re.compile(r":?\t+|:\s+|:$")


def read_variables(path: Path) -> DescribedGraph:
    """The variables in file order, and the domain if the file states one. Never any edges."""
    if holds_edges(path):
        graph = read_marked(path)
        variables, domain = graph.variables, graph.domain
    else:
        entries, domain = _entries_and_domain(path)
        variables = checked_variables(path, entries)
    if not variables:
        raise fault(path, None, "The file lists no variables.")
    return DescribedGraph(name=path.stem, domain=domain, variables=variables, edges=[])


def _entries_and_domain(path: Path) -> tuple[list[Entry], str]:
    if path.suffix.lower() in DOCUMENT_ENDINGS:
        document = read_document(path)
        parts = sections(document)
        entries = document_entries(path, parts.get("variables", document))
        return entries, text_section(path, parts, "domain")
    if is_table(path) or opens_with(read_text(path), _is_header):
        return _table_entries(path), ""
    return _list_entries(path), ""


def _is_header(cells: list[str]) -> bool:
    """Stricter than in a table, since a line of a plain list can hold a comma too."""
    named = bool(positions_in(cells, {"name": NAME_HEADINGS})) and ":" not in "".join(cells)
    return len(positions_in(cells, VARIABLE_COLUMNS)) > 1 or (named and len(cells) > 1)


def _table_entries(path: Path) -> list[Entry]:
    sheets = read_sheets(path)
    tables = find_tables(sheets, VARIABLE_COLUMNS, ("name", "description")) or find_tables(
        sheets, VARIABLE_COLUMNS, ("name",)
    )
    if tables:
        table = only_table(tables)
        entries = [Entry(line, **cells) for line, cells in table.records()]
        header = table.sheet.rows[table.header]
        if "description" not in table.positions and len(header.filled()) > len(table.positions):
            _log.warning("%s: No column is called description, so only names were read.", path)
    elif len(sheets) == 1 and _is_bare_column(sheets[0]):
        entries = [Entry(row.line, row.filled()[0]) for row in sheets[0].rows]
    else:
        raise no_header(path, sheets, "the columns name and description")
    for entry in entries:
        with at(path, entry.place):
            refuse_mangled(entry.name)
    return entries


def _is_bare_column(sheet: Sheet) -> bool:
    is_narrow = all(len(row.filled()) == 1 for row in sheet.rows)
    return is_narrow and not positions_in(sheet.rows[0].cells, VARIABLE_COLUMNS)


def _list_entries(path: Path) -> list[Entry]:
    """One `name` or `name: description` a line."""
    lines = [
        (number, line)
        for number, line in filled_lines(read_text(path))
        if not line.startswith(("# ", "## "))
    ]
    if lines and re.match(r'[{[]\s*([{["]|$)', lines[0][1]):
        raise fault(path, lines[0][0], "This looks like JSON. Give the file the ending .json.")
    if lines and heading(lines[0][1]) in (*NAME_HEADINGS, "variablename", "namedescription"):
        del lines[0]
    if all(_BULLET.match(line) for _, line in lines):
        lines = [(number, _BULLET.sub("", line, count=1)) for number, line in lines]
    entries = [Entry(number, *_DIVIDER.split(line, maxsplit=1)) for number, line in lines]
    if entries and all(re.search(r"[,;]| -+> ", entry.name) for entry in entries):
        raise fault(
            path,
            entries[0].place,
            "Each line seems to hold several things. Write one 'name: description' a line, "
            "or give the table a header with the columns name and description.",
        )
    return entries
