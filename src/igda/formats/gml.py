"""GML, through networkx."""

import re
from dataclasses import replace
from pathlib import Path

import networkx as nx

from igda.formats.attributed import attributed
from igda.formats.entries import Entry
from igda.formats.marked import Attributes, Kind, Link, MarkedGraph, labelled_graph
from igda.formats.places import fault
from igda.formats.text import read_text
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError


def read(path: Path) -> MarkedGraph:
    # networkx refuses a repeated edge unless the graph calls itself a multigraph.
    text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", read_text(path), count=1)
    try:
        network = nx.parse_gml(text.split("\n"), label="id")
    except nx.NetworkXError as error:
        cause = str(error).split("\n")[0]
        placed = re.fullmatch(r"(.*) at \((\d+), \d+\)", cause)
        line, cause = (int(placed[2]), placed[1]) if placed else (None, cause)
        raise fault(path, line, f"This is not valid GML ({cause[:120]}).") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise IgdaError("This is not valid GML: a graph, node or edge is malformed.") from None
    nodes = {
        str(key): Entry(
            None,
            str(values.get("label", values.get("name", ""))),
            str(values.get("description", "")),
            str(values.get("alias", "")),
        )
        for key, values in network.nodes(data=True)
    }
    kind: Kind = "directed" if network.is_directed() else "undirected"
    links = [Link(str(source), str(target), kind) for source, target in network.edges()]
    return replace(labelled_graph(path, nodes, links), domain=str(network.graph.get("domain", "")))


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    return "".join(f"{line}\n" for line in nx.generate_gml(attributed(graph, attributes)))
