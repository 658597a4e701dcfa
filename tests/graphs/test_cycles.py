import networkx as nx
from hypothesis import given, settings
from hypothesis import strategies as st

from igda.graphs.cycles import break_cycles, cycles
from igda.graphs.variables import Edge

names = st.sampled_from("abcdef")


def test_cycles_come_in_a_stable_order():
    edges = [Edge(*pair) for pair in ["zy", "yz", "ca", "ab", "bc", "cy", "cd"]]
    assert cycles(edges) == cycles(reversed(edges)) == [["a", "b", "c"], ["y", "z"]]


def test_the_lightest_edge_of_a_cycle_goes():
    weights = {Edge("a", "b"): 90, Edge("b", "c"): 20, Edge("c", "a"): 50, Edge("c", "d"): 1}
    assert break_cycles(weights) == [("b", "c")]
    assert break_cycles({}) == []


@settings(derandomize=True, database=None, deadline=None)
@given(st.dictionaries(st.builds(Edge, names, names), st.integers(0, 5)))
def test_a_dag_remains_and_no_edge_goes_needlessly(weights):
    removed = break_cycles(weights)
    kept = [edge for edge in weights if edge not in removed]
    assert nx.is_directed_acyclic_graph(nx.DiGraph(kept))
    for edge in removed:
        heavier = [other for other in kept if weights[other] >= weights[edge]]
        assert not nx.is_directed_acyclic_graph(nx.DiGraph([*heavier, edge]))
