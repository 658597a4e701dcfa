"""Feedback loops: finding them, and giving up edges to be rid of them."""

from collections.abc import Iterable, Mapping

import numpy as np

from igda.graphs.arrays import positions
from igda.graphs.variables import Edge


class _Paths:
    """Which variables lead to which, as edges are added."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self.names = sorted({name for edge in edges for name in edge})
        self.reaches = np.eye(len(self.names), dtype=bool)
        self._index = positions(self.names)

    def leads(self, source: str, target: str) -> bool:
        return bool(self.reaches[self._index[source], self._index[target]])

    def add(self, edge: Edge) -> None:
        if not self.leads(*edge):
            source, target = (self._index[name] for name in edge)
            reaches = self.reaches
            reaches[reaches[:, source] & ~reaches[:, target]] |= reaches[target]


def cycles(edges: Iterable[Edge]) -> list[list[str]]:
    """The groups of variables that all lead to each other, each sorted, in sorted order."""
    # networkx could do this, but importing it would double the time of `igda status`.
    edges = list(edges)
    paths = _Paths(edges)
    for edge in edges:
        paths.add(edge)
    groups = {tuple(np.flatnonzero(row).tolist()) for row in paths.reaches & paths.reaches.T}
    return [[paths.names[at] for at in group] for group in sorted(groups) if len(group) > 1]


def break_cycles(weights: Mapping[Edge, float]) -> list[Edge]:
    """The edges to remove for a DAG, lightest first.

    Edges are kept from the heaviest down, unless they close a cycle. So each one removed is the
    lightest on some cycle, and none can be put back. Ties go by name.
    """
    paths, removed = _Paths(weights), []
    for edge in sorted(weights, key=lambda edge: (-weights[edge], edge)):
        if paths.leads(edge.target, edge.source):
            removed.append(edge)
        else:
            paths.add(edge)
    return removed[::-1]
