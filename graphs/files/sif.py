"""Cytoscape's simple interaction format: a source, a relation, then one or more targets."""

from pathlib import Path

from igda.graphs.described import DescribedGraph
from igda.graphs.files.entries import Entry
from igda.graphs.files.marked import Attributes, Kind, Link, MarkedGraph, mentioned_graph
from igda.graphs.files.places import fault
from igda.graphs.files.text import filled_lines, read_text

UNDIRECTED_RELATIONS = (
    "pp",
    "interacts with",
    "interacts-with",
    "in-complex-with",
    "neighbor-of",
    "reacts-with",
)
"""SIF states no direction. By the custom of Cytoscape and Pathway Commons, these have none."""


def read(path: Path) -> MarkedGraph:
    text = read_text(path)
    separator = "\t" if "\t" in text else None
    mentions, links = [], []
    for number, line in filled_lines(text):
        source, *rest = (word.strip() for word in line.split(separator) if word.strip())
        if len(rest) == 1:
            raise fault(path, number, "A line needs a source, a relation and a target.")
        mentions += [Entry(number, name) for name in (source, *rest[1:])]
        for target in rest[1:]:
            kind: Kind = "undirected" if rest[0].casefold() in UNDIRECTED_RELATIONS else "directed"
            links.append(Link(source, target, kind, number))
    return mentioned_graph(path, mentions, links)


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    joined = {name for edge in graph.edges for name in edge}
    lines = [f"{source}\tcauses\t{target}\n" for source, target in graph.edges]
    # In a file without any tab, spaces would divide the names.
    lines += [f"{v.name}\t\n" for v in graph.variables if v.name not in joined]
    return "".join(lines)
