"""Feedback loops: finding them, and giving up edges to be rid of them."""

from collections.abc import Iterable, Mapping

import numpy as np

from igda.graphs.arrays import positions
from igda.graphs.variables import Edge


def cycles(edges: Iterable[Edge]) -> list[list[str]]:
    """The groups of variables that all lead to each other, each sorted, in sorted order."""
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_edges_from(edges)
    groups = nx.strongly_connected_components(graph)
    return sorted(sorted(group) for group in groups if len(group) > 1)


def break_cycles(weights: Mapping[Edge, float]) -> list[Edge]:
    """The edges to remove for a DAG, lightest first.

    Edges are kept from the heaviest down, unless they close a cycle. So each one removed is the
    lightest on some cycle, and none can be put back. Ties go by name.
    """
    index = positions(list({name for edge in weights for name in edge}))
    reaches = np.eye(len(index), dtype=bool)
    removed = []
    for edge in sorted(weights, key=lambda edge: (-weights[edge], edge)):
        source, target = (index[name] for name in edge)
        if reaches[target, source]:
            removed.append(edge)
        elif not reaches[source, target]:
            reaches[reaches[:, source] & ~reaches[:, target]] |= reaches[target]
    return removed[::-1]
