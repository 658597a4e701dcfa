"""The text form of a graph in Tetrad and causal-learn."""

import re
from pathlib import Path

from igda.formats.entries import Entry
from igda.formats.marked import Attributes, MarkedGraph, declared_graph, link_from_ends
from igda.formats.places import fault, quoted
from igda.formats.text import filled_lines, read_text
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError

_NODES, _EDGES = "Graph Nodes:", "Graph Edges:"
_SECTION = re.compile(r"(Graph|Ambiguous|Underline|Dotted) .*:")
_EDGE = re.compile(r"(?:\d+\.\s+)?(\S+)\s+([-<o])-([->o])\s+(\S+)(\s.*)?")
_LATENT = re.compile(r"\((.+)\)")


def read(path: Path) -> MarkedGraph:
    sections: dict[str, list[tuple[int, str]]] = {}
    section: list[tuple[int, str]] = []
    for number, line in filled_lines(read_text(path)):
        if _SECTION.fullmatch(line):
            section = sections.setdefault(line, [])
        else:
            section.append((number, line))
    if _NODES not in sections or _EDGES not in sections:
        raise IgdaError(f"A Tetrad graph needs the lines {_NODES!r} and {_EDGES!r}.")
    entries = [
        Entry(number, latent[1] if (latent := _LATENT.fullmatch(name)) else name)
        for number, line in sections[_NODES]
        for name in re.findall(r"[^;,\s]+", line)
    ]
    links = []
    for number, line in sections[_EDGES]:
        if not (edge := _EDGE.fullmatch(line)):
            raise fault(path, number, f"{quoted(line)} is not an edge like '1. A --> B'.")
        links.append(link_from_ends(edge[1], edge[4], (edge[2].replace("<", ">"), edge[3]), number))
    return declared_graph(path, entries, links)


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    names = [variable.name for variable in graph.variables]
    for name in names:
        if re.search(r"[;,\s]", name) or _LATENT.fullmatch(name):
            raise IgdaError(
                f"Tetrad text cannot hold the name {name!r}: it allows no spaces, commas, "
                "semicolons or enclosing brackets. Use another format, such as graphml."
            )
    edges = [f"{i}. {source} --> {target}" for i, (source, target) in enumerate(graph.edges, 1)]
    return "\n".join([_NODES, ";".join(names), "", _EDGES, *edges, ""])
