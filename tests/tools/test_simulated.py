import numpy as np
import pytest

from igda import IgdaError
from igda.graphs.perturbations import Reading
from igda.tools.simulated import Paths, RecordedScreen

CHAIN = np.eye(4, k=1, dtype=bool)
UNREAD = Reading.NOT_READ


def test_a_change_follows_the_signs_and_stops_at_what_is_held():
    world = Paths(CHAIN, np.diag([1, -1, 1], k=1), passed=1, missed=0, invented=0)
    assert world(0, -1).readings.tolist() == [UNREAD, -1, 1, 1]
    assert world(0, 1, (2,)).readings.tolist() == [UNREAD, 1, UNREAD, 0]


def test_paths_fail_and_err_at_the_stated_rates():
    world = Paths(CHAIN)
    changed = np.mean([world(1, 1).readings == Reading.CHANGED for _ in range(3000)], axis=0)
    moved = np.array([0, 0.9, 0.81])
    assert changed[[0, 2, 3]] == pytest.approx(moved * 0.95 + (1 - moved) * 0.01, abs=0.02)


def test_a_resumed_world_gives_the_same_answers():
    whole, resumed = (Paths(CHAIN, seed=3, passed=0.5) for _ in range(2))
    trials = [whole(0, 1) for _ in range(20)]
    resumed.join(trials[:10])
    answers = [resumed(0, 1).readings.tolist() for _ in range(10)]
    assert answers == [trial.readings.tolist() for trial in trials[10:]]
    assert len(set(map(tuple, answers))) > 1


def test_a_recorded_screen_mirrors_lowering_and_holds_at_most_one():
    screen = RecordedScreen("abcd", {"a": {"": ".+-.", "b": "...."}})
    assert screen(0, -1).readings.tolist() == [UNREAD, -1, 1, 0]
    assert screen(0, 1, (1,)).readings.tolist() == [UNREAD, UNREAD, 0, 0]
    assert screen(0, 1, (3,)).readings.tolist() == [UNREAD, 1, -1, UNREAD]
    with pytest.raises(IgdaError, match="at most one"):
        screen(0, 1, (1, 2))
