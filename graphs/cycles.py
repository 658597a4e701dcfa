"""Feedback loops: finding them, and giving up edges to be rid of them."""

from collections.abc import Iterable, Mapping

from igda.graphs.variables import Edge


def cycles(edges: Iterable[Edge]) -> list[list[str]]:
    """The groups of variables that all lead to each other, each sorted, in sorted order."""
    import networkx as nx  # slow to load

    groups = nx.strongly_connected_components(nx.DiGraph(list(edges)))
    return sorted(sorted(group) for group in groups if len(group) > 1)


def break_cycles(weights: Mapping[Edge, float]) -> list[Edge]:
    """The edges to remove for a DAG, lightest first.

    Edges are kept from the heaviest down, unless they close a cycle. So each one removed is the
    lightest on some cycle, and none can be put back. Ties go by name.
    """
    import networkx as nx

    kept: nx.DiGraph[str] = nx.DiGraph()
    removed = []
    for edge in sorted(weights, key=lambda edge: (-weights[edge], edge)):
        kept.add_nodes_from(edge)
        if nx.has_path(kept, edge.target, edge.source):
            removed.append(edge)
        else:
            kept.add_edge(*edge)
    return removed[::-1]
