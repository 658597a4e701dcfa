"""A table with one edge a row. A row with no target is a variable that has no edges."""

from collections.abc import Sequence
from pathlib import Path

from igda.formats.columns import (
    EDGE_COLUMNS,
    RESULT_HEADINGS,
    Columns,
    Table,
    find_tables,
    heading,
    require_table,
)
from igda.formats.edge_words import stated_link
from igda.formats.entries import CLEAR_NAME_HEADINGS, NAME_HEADINGS, VARIABLE_COLUMNS, Entry
from igda.formats.marked import Attributes, MarkedGraph, attribute_names, mentioned_graph
from igda.formats.places import at, fault
from igda.formats.spreadsheet_text import inert, refuse_mangled, unguarded
from igda.formats.tables import Sheet, as_text
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError

_COLUMNS: Columns = {
    **EDGE_COLUMNS,
    "result": (*RESULT_HEADINGS, "rule"),
    "name": CLEAR_NAME_HEADINGS,
    "description": VARIABLE_COLUMNS["description"],
}


def find(sheets: Sequence[Sheet]) -> list[Table]:
    tables = find_tables(sheets, _COLUMNS, EDGE_COLUMNS)
    return [table for table in tables if not _lists_variables(table)]


def _lists_variables(table: Table) -> bool:
    """Variables can have a source or run from and to, but edges can have a name too."""
    positions = table.positions
    if "name" not in positions:
        return False
    title = heading(table.sheet.rows[table.header].cells[positions["name"]])
    if title.startswith("var") or (title in NAME_HEADINGS and "description" in positions):
        return True
    rows = [cells for _, cells in table.records()]
    sources = {row["source"] for row in rows if row["source"] != row["target"]}
    links_up = any(row["target"] in sources and row["target"][:1].isalpha() for row in rows)
    return positions["name"] < positions["source"] and not links_up


def read(path: Path) -> MarkedGraph:
    table = require_table(path, _COLUMNS, EDGE_COLUMNS)
    header = table.sheet.rows[table.header]
    if "result" in table.positions:
        raise fault(path, header.line, "This is not a graph: it has a column of results or rules.")
    mentions, links = [], []
    for line, cells in table.sheet.below(table.header):
        ends = [cells[table.positions[column]] for column in EDGE_COLUMNS]
        source, target = map(unguarded, ends)
        mentions += [Entry(line, name) for name in (source, target) if name]
        with at(path, line):
            if not source:
                raise IgdaError("The row has no source.")
            for end in ends:
                refuse_mangled(end)
            if target:
                remarks = zip(header.cells, cells, strict=True)
                links.append(stated_link(source, target, remarks, line))
    return mentioned_graph(path, mentions, links)


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    columns = attribute_names(attributes)
    joined = {name for edge in graph.edges for name in edge}
    alone = [variable.name for variable in graph.variables if variable.name not in joined]
    return as_text(
        [
            ["source", "target", *columns],
            *([*map(inert, edge), *map(attributes[edge].get, columns)] for edge in graph.edges),
            *([inert(name), "", *[""] * len(columns)] for name in alone),
        ]
    )
