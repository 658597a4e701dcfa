"""Many questions at once get the answers that trying every set of variables gives."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from igda.graphs.perturbations import cuts
from igda.graphs.perturbations.cuts import Question, shortest_paths, smallest_cuts

SIZE = 7


@pytest.mark.parametrize("seed", range(12))
def test_paths_are_shortest_and_cuts_smallest(seed, monkeypatch):
    monkeypatch.setattr(cuts, "_AT_ONCE", 50)
    rng = np.random.default_rng(seed)
    edges = (rng.random((SIZE, SIZE)) < 0.2 + seed / 25) & ~np.eye(SIZE, dtype=bool)
    can_hold = rng.random(SIZE) < 0.6
    questions = [Question(s, s, t) for s, t in permutations(range(SIZE), 2)]
    questions += [Question(c, s, t) for c, s, t in permutations(range(SIZE), 3) if not edges[c, t]]
    answers = shortest_paths(edges, questions), smallest_cuts(edges, questions, can_hold)

    def burden(held):
        return sum(not can_hold[each] for each in held), len(held)

    for (start, source, target), path, cut in zip(questions, *answers, strict=True):
        paths = [
            tuple(each)
            for each in nx.all_simple_paths(nx.DiGraph(edges), start, target)
            if each[-2] != source
        ]
        others = set(range(SIZE)) - {start, source, target}
        blocking = [
            held
            for count in range(SIZE)
            for held in combinations(sorted(others), count)
            if all(set(held) & set(each) for each in paths)
        ]
        assert path == min(paths, key=lambda each: (len(each), each), default=())
        assert cut in blocking
        assert burden(cut) == min(map(burden, blocking))
