from igda.graphs.metrics import score


def test_a_reversed_edge_costs_f1_twice_and_the_distance_once():
    truth = {("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")}
    assert score({("a", "b"), ("c", "b")}, truth) == (1 / 3, 1 / 2, 1 / 4, 3)


def test_empty_graphs():
    assert score(set(), set()).f1 == 1
    assert score(set(), {("a", "b")}).f1 == 0
