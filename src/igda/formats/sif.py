"""Cytoscape's simple interaction format: a source, a relation, then one or more targets."""

from pathlib import Path

from igda.formats.edge_words import stated_link
from igda.formats.entries import Entry
from igda.formats.marked import Attributes, MarkedGraph, mentioned_graph
from igda.formats.places import at, fault
from igda.formats.text import filled_lines, read_text
from igda.graphs.described import DescribedGraph


def read(path: Path) -> MarkedGraph:
    text = read_text(path)
    separator = "\t" if "\t" in text else None
    mentions, links = [], []
    for number, line in filled_lines(text):
        source, *rest = (word.strip() for word in line.split(separator) if word.strip())
        if len(rest) == 1:
            raise fault(path, number, "A line needs a source, a relation and a target.")
        mentions += [Entry(number, name) for name in (source, *rest[1:])]
        with at(path, number):
            links += [stated_link(source, to, [("relation", rest[0])], number) for to in rest[1:]]
    return mentioned_graph(path, mentions, links)


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    joined = {name for edge in graph.edges for name in edge}
    lines = [f"{source}\tcauses\t{target}\n" for source, target in graph.edges]
    # In a file without any tab, spaces would divide the names.
    lines += [f"{v.name}\t\n" for v in graph.variables if v.name not in joined]
    return "".join(lines)
