"""A graph as lines of words: Cytoscape's SIF, and the text form of Tetrad and causal-learn."""

import re

from igda.formats.entries import Entry
from igda.formats.files import File, at, fault
from igda.formats.marked import (
    Attributes,
    MarkedGraph,
    declared_graph,
    link_from_ends,
    mentioned_graph,
    sign_in,
    stated_link,
)
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, quoted

_RELATIONS = {1: "activates", -1: "inhibits", 0: "causes"}
_NODES, _EDGES = "Graph Nodes:", "Graph Edges:"
_SECTION = re.compile(r"(Graph|Ambiguous|Underline|Dotted) .*:")
_EDGE = re.compile(r"(?:\d+\.\s+)?(\S+)\s+([-<o])-([->o])\s+(\S+)(\s.*)?")
_LATENT = re.compile(r"\((.+)\)")


def read_sif(file: File) -> MarkedGraph:
    """A source, a relation, then one or more targets."""
    separator = "\t" if "\t" in file.text else None
    mentions, links = [], []
    for number, line in file.filled_lines():
        source, *rest = (word.strip() for word in line.split(separator) if word.strip())
        if len(rest) == 1:
            raise fault(file, number, "A line needs a source, a relation and a target.")
        mentions += [Entry(number, name) for name in (source, *rest[1:])]
        with at(file, number):
            links += [stated_link(source, to, [("relation", rest[0])], number) for to in rest[1:]]
    return mentioned_graph(file, mentions, links)


def render_sif(graph: DescribedGraph, attributes: Attributes) -> str:
    lines = [
        f"{edge.source}\t{_RELATIONS[sign_in(attributes[edge])]}\t{edge.target}\n"
        for edge in graph.edges
    ]
    # In a file without any tab, spaces would divide the names.
    lines += [f"{name}\t\n" for name in graph.isolated()]
    return "".join(lines)


def read_tetrad(file: File) -> MarkedGraph:
    sections: dict[str, list[tuple[int, str]]] = {}
    section: list[tuple[int, str]] = []
    for number, line in file.filled_lines():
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
            raise fault(file, number, f"{quoted(line)} is not an edge like '1. A --> B'.")
        links.append(link_from_ends(edge[1], edge[4], (edge[2].replace("<", ">"), edge[3]), number))
    return declared_graph(file, entries, links)


def render_tetrad(graph: DescribedGraph, attributes: Attributes) -> str:
    for name in graph.names:
        if re.search(r"[;,\s]", name) or _LATENT.fullmatch(name):
            raise IgdaError(
                f"Tetrad text cannot hold the name {name!r}: it allows no spaces, commas, "
                "semicolons or enclosing brackets. Use another format, such as graphml."
            )
    edges = [f"{i}. {source} --> {target}" for i, (source, target) in enumerate(graph.edges, 1)]
    return "\n".join([_NODES, ";".join(graph.names), "", _EDGES, *edges, ""])
