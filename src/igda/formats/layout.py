"""Where to draw each variable and edge: layers from left to right, after Sugiyama."""

from bisect import bisect, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import ceil, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np

from igda.graphs.cycles import break_cycles
from igda.graphs.variables import Edge

Point = tuple[float, float]
_Stop = str | tuple[Edge, int]
"""A variable, or the place where a long edge passes through a layer."""
_Neighbours = dict[_Stop, list[_Stop]]

_SWEEPS = 12
_LANE = 0.22
"""The room that a passing edge takes in a layer, where a variable takes 1."""


class Layout(NamedTuple):
    positions: dict[str, Point]
    """x is the layer; y grows downwards, and variables in one layer are at least 1 apart."""
    routes: dict[Edge, list[Point]]
    """From source to target, with a point in every layer on the way."""


def layered(names: Sequence[str], edges: Iterable[Edge]) -> Layout:
    """Edges run from left to right, except for a few that close cycles."""
    edges = [edge for edge in dict.fromkeys(edges) if edge.source != edge.target]
    layer_of = _layers(edges)
    paths = {edge: _path(edge, layer_of) for edge in edges}
    depth: dict[_Stop, int] = {name: layer_of[name] for name in names if name in layer_of}
    before: _Neighbours = defaultdict(list)
    after: _Neighbours = defaultdict(list)
    for path in paths.values():
        depth.update({stop: stop[1] for stop in path if not isinstance(stop, str)})
        for one, other in pairwise(path):
            left, right = (one, other) if depth[one] < depth[other] else (other, one)
            after[left].append(right)
            before[right].append(left)
    layers: list[list[_Stop]] = [[] for _ in range(max(depth.values(), default=-1) + 1)]
    for stop, layer in depth.items():
        layers[layer].append(stop)
    height = _heights(_untangled(layers, before, after), before, after)
    points = {stop: (float(depth[stop]), height[stop]) for stop in depth}
    top = max(height.values(), default=-1.5) + 1.5
    loose = _in_rows([name for name in names if name not in depth], len(layers), top)
    return Layout(
        {name: loose.get(name) or points[name] for name in names},
        {edge: [points[stop] for stop in path] for edge, path in paths.items()},
    )


def _layers(edges: list[Edge]) -> dict[str, int]:
    import networkx as nx  # slow to load

    # Edges from mostly-causes to mostly-effects are the last to be turned round.
    outflow = Counter(edge.source for edge in edges)
    outflow.subtract(edge.target for edge in edges)
    turned = set(break_cycles({e: outflow[e.source] - outflow[e.target] for e in edges}))
    dag: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    dag.add_edges_from((e.target, e.source) if e in turned else e for e in edges)
    layer = {name: x for x, names in enumerate(nx.topological_generations(dag)) for name in names}
    for name in reversed(layer):  # move towards the children where that shortens the edges
        if dag.out_degree(name) > dag.in_degree(name):
            layer[name] = min(layer[child] for child in dag[name]) - 1
    return layer


def _path(edge: Edge, layer_of: dict[str, int]) -> list[_Stop]:
    start, end = layer_of[edge.source], layer_of[edge.target]
    step = 1 if start < end else -1
    return [edge.source, *((edge, layer) for layer in range(start + step, end, step)), edge.target]


def _untangled(
    layers: list[list[_Stop]], before: _Neighbours, after: _Neighbours
) -> list[list[_Stop]]:
    """Sort each layer by where its neighbours lie, to and fro, and keep the best attempt."""
    rank = {stop: i for layer in layers for i, stop in enumerate(layer)}
    attempts = []
    for sweep in range(_SWEEPS):
        neighbours = after if sweep % 2 else before
        for layer in reversed(layers) if sweep % 2 else layers:
            pull = {s: fmean(rank[n] for n in neighbours[s]) for s in layer if neighbours[s]}
            moving = iter(sorted(pull, key=pull.__getitem__))
            layer[:] = [next(moving) if stop in pull else stop for stop in layer]
            rank.update({stop: i for i, stop in enumerate(layer)})
        crossings = sum(_crossings(layer, after, rank) for layer in layers)
        attempts.append((crossings, [list(layer) for layer in layers]))
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _crossings(layer: list[_Stop], after: _Neighbours, rank: dict[_Stop, int]) -> int:
    ends: list[int] = []
    count = 0
    for stop in layer:
        for end in sorted(rank[neighbour] for neighbour in after[stop]):
            count += len(ends) - bisect(ends, end)
            insort(ends, end)
    return count


def _heights(
    layers: list[list[_Stop]], before: _Neighbours, after: _Neighbours
) -> dict[_Stop, float]:
    """Bring each stop as near to its neighbours as the order and the room allow."""
    from scipy.optimize import isotonic_regression  # slow to load

    height: dict[_Stop, float] = {stop: 0.0 for layer in layers for stop in layer}
    for sweep in range(_SWEEPS):
        for layer in reversed(layers) if sweep % 2 else layers:
            room = np.array([1.0 if isinstance(stop, str) else _LANE for stop in layer])
            packed = room.cumsum() - room / 2
            wanted = [fmean(height[n] for n in before[stop] + after[stop]) for stop in layer]
            shifts = isotonic_regression(wanted - packed).x
            height.update(zip(layer, (packed + shifts).tolist(), strict=True))
    top = min(height.values(), default=0.0)
    return {stop: y - top for stop, y in height.items()}


def _in_rows(names: list[str], layers: int, top: float) -> dict[str, Point]:
    """Variables without edges go in rows under the rest."""
    width = max(layers, ceil(sqrt(len(names) / 2)))
    return {name: (float(i % width), top + i // width) for i, name in enumerate(names)}
