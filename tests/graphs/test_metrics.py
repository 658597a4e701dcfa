import numpy as np

from igda.graphs.metrics import score, score_masks


def test_a_reversed_edge_costs_f1_twice_and_the_distance_once():
    truth = {("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")}
    assert score({("a", "b"), ("c", "b")}, truth) == (1 / 3, 1 / 2, 1 / 4, 3)


def test_empty_graphs():
    assert score(set(), set()).f1 == 1
    assert score(set(), {("a", "b")}).f1 == 0


def test_masks_score_as_their_edges_do():
    rng = np.random.default_rng(0)
    for density in np.linspace(0, 1, 20):
        masks = (rng.random((2, 6, 6)) < density) & ~np.eye(6, dtype=bool)
        edges = [set(map(tuple, np.argwhere(mask).tolist())) for mask in masks]
        assert score_masks(*masks) == score(*edges)
