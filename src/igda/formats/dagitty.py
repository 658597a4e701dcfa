"""The model code of dagitty.net and of the R package dagitty."""

import re
from pathlib import Path

from igda.formats.dot_language import Statements
from igda.formats.entries import Entry
from igda.formats.layout import layered
from igda.formats.marked import Attributes, MarkedGraph, declared_graph, link_from_ends
from igda.formats.text import read_text
from igda.graphs.described import DescribedGraph

_MARKS = {"<": ">", ">": ">", "-": "-", "@": "o"}
_MOST_EDGES_PLACED = 500


def read(path: Path) -> MarkedGraph:
    text = read_text(path)
    # People keep a link or a remark above the model.
    opening = re.search(r"(?m)^[ \t]*(dag|pdag|mag|pag)\b", text)
    start = opening.start() if opening else 0
    statements = Statements(path, "\n" * text.count("\n", 0, start) + text[start:], dagitty=True)
    entries = [Entry(node.line, name) for name, node in statements.nodes.items() if name != "graph"]
    links = [
        link_from_ends(left, right, (_MARKS[sign[0]], _MARKS[sign[-1]]), line)
        for left, sign, right, line, _ in statements.arrows
    ]
    return declared_graph(path, entries, links)


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    names = [variable.name for variable in graph.variables]
    nodes = [_quoted(name) for name in names]
    if len(graph.edges) <= _MOST_EDGES_PLACED:  # without positions, dagitty scatters the nodes
        places = layered(names, graph.edges).positions
        nodes = [f'{_quoted(name)} [pos="{x:.3f},{y:.3f}"]' for name, (x, y) in places.items()]
    edges = [" -> ".join(map(_quoted, edge)) for edge in graph.edges]
    return "\n".join(["dag {", *nodes, *edges, "}", ""])


def _quoted(name: str) -> str:
    # dagitty refuses these. A space, which reading trims again, gets them through unchanged.
    if name.endswith("\\") or name in ("graph", "node"):
        name += " "
    return '"' + name.replace('"', '\\"') + '"'
