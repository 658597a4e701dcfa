"""A graph with its attributes, for the formats that networkx writes."""

import re

import networkx as nx

from igda.formats.marked import Attributes
from igda.graphs.described import DescribedGraph

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def attributed(graph: DescribedGraph, attributes: Attributes) -> "nx.DiGraph[str]":
    network: nx.DiGraph[str] = nx.DiGraph()
    network.graph.update(_plain({"domain": graph.domain}))
    for variable in graph.variables:
        network.add_node(variable.name, **_plain(variable.model_dump(exclude={"name"})))
    network.add_edges_from((*edge, _plain(dict(attributes[edge]))) for edge in graph.edges)
    return network


def _plain(values: dict[str, float | str]) -> dict[str, float | str]:
    """One type for all numbers, since a GraphML key has only one; nothing for what is blank."""
    return {
        key: _NOT_IN_XML.sub(" ", value) if isinstance(value, str) else float(value)
        for key, value in values.items()
        if value not in ("", None)
    }
