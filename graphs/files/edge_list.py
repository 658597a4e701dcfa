"""A table with one edge a row. A row with no target is a variable that has no edges."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from igda.errors import IgdaError
from igda.graphs.described import DescribedGraph
from igda.graphs.files.columns import (
    EDGE_COLUMNS,
    Columns,
    Table,
    find_tables,
    require_table,
)
from igda.graphs.files.entries import NAME_HEADINGS, Entry
from igda.graphs.files.marked import (
    Attributes,
    Kind,
    Link,
    MarkedGraph,
    attribute_names,
    mentioned_graph,
)
from igda.graphs.files.places import at, quoted
from igda.graphs.files.sif import UNDIRECTED_RELATIONS
from igda.graphs.files.spreadsheet_text import inert, refuse_mangled, unguarded
from igda.graphs.files.tables import Sheet, as_text

_COLUMNS: Columns = {
    **EDGE_COLUMNS,
    "kind": ("direction", "edge type", "type", "interaction"),
    "directed": ("directed",),
    "weight": ("weight", "score", "value", "edge"),
    "result": ("result", "results", "answer", "present", "rule"),
    "name": NAME_HEADINGS,
    "description": ("description",),
}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("undirected", "--", "---", *UNDIRECTED_RELATIONS), "undirected"),
    **dict.fromkeys(("bidirected", "<->", "both"), "bidirected"),
    **dict.fromkeys(("o->", "<-o", "o-o"), "partly directed"),
}
_NOTHING = re.compile(r"0([.,]0+)?|false|no|absent", re.IGNORECASE)


def find(sheets: Sequence[Sheet]) -> list[Table]:
    # A list of variables can have columns called source and target too.
    tables = find_tables(sheets, _COLUMNS, EDGE_COLUMNS)
    return [table for table in tables if not {"name", "description"} <= table.positions.keys()]


def read(path: Path) -> MarkedGraph:
    table = require_table(path, _COLUMNS, EDGE_COLUMNS)
    if "result" in table.positions:
        raise IgdaError("This is not a graph: it has a column of results or rules.")
    mentions, links = [], []
    for line, cells in table.records():
        cells = {column: unguarded(cell) for column, cell in cells.items()}
        names = [name for name in (cells["source"], cells["target"]) if name]
        mentions += [Entry(line, name) for name in names]
        with at(path, line):
            if not cells["source"]:
                raise IgdaError("The row has no source.")
            for name in names:
                refuse_mangled(name)
            if cells["target"]:
                links.append(_link(cells, line))
    return mentioned_graph(path, mentions, links)


def _link(cells: Mapping[str, str], line: int) -> Link:
    if _NOTHING.fullmatch(cells["weight"]):
        raise IgdaError(
            f"The edge has the value {quoted(cells['weight'])}, so it may be meant as absent. "
            "Remove the row, or the column."
        )
    if cells["kind"] in ("<-", "<--"):
        return Link(cells["target"], cells["source"], "directed", line)
    kind = _KINDS.get(cells["kind"].casefold(), "directed")
    if _NOTHING.fullmatch(cells["directed"]):
        kind = "undirected"
    return Link(cells["source"], cells["target"], kind, line)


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
