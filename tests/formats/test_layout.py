from itertools import combinations, pairwise
from pathlib import Path

import pytest

from igda.formats.files import load
from igda.formats.graph_formats import read_graph
from igda.formats.layout import layered
from igda.graphs.cycles import cycles
from igda.graphs.variables import Edge

BENCHMARKS = Path(__file__).parents[2] / "src/igda/bundled/graphs"


@pytest.mark.parametrize("name", ["asia", "ferry_delays", "macquarie_island"])
def test_variables_stay_apart_and_routes_join_them(name):
    graph = read_graph(load(BENCHMARKS / f"{name}.json"))
    positions, routes = layered([*(v.name for v in graph.variables), "alone"], graph.edges)
    for (x, y), (other_x, other_y) in combinations(positions.values(), 2):
        assert x != other_x or abs(y - other_y) > 0.999
    assert list(routes) == graph.edges
    for (source, target), route in routes.items():
        assert (route[0], route[-1]) == (positions[source], positions[target])
        steps = {later[0] - earlier[0] for earlier, later in pairwise(route)}
        assert steps == {1} or (steps == {-1} and cycles(graph.edges))


def test_edges_are_uncrossed():
    positions = layered(list("abcd"), [Edge("a", "d"), Edge("b", "c")]).positions
    assert positions["a"][1] == pytest.approx(positions["d"][1], abs=0.01)
