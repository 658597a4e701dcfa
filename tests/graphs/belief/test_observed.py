"""The belief with a table of measurements: sound, misleading or mere noise."""

import numpy as np
import pytest

from igda import bundled
from igda.evals.sampling import random_mechanisms
from igda.graphs.belief import Calibrated, best_prediction
from igda.graphs.data.observations import Observations
from igda.graphs.metrics import score_masks, true_mask

from support import evidence_of, told

GRAPH = bundled.graph("asphyxia")
NAMES = [variable.name for variable in GRAPH.variables]
TRUTH = true_mask(GRAPH)
NOTHING = np.zeros_like(TRUTH)


def statistics(rows):
    return Observations.of(dict(zip(NAMES, rows.T, strict=True)), GRAPH.variables).features(NAMES)


@pytest.fixture(scope="module")
def sound():
    return statistics(random_mechanisms(GRAPH, 7).sample(1000, np.random.default_rng(0)))


def evidence(measured, tested=NOTHING):
    """With a judge that knows nothing."""
    judged = np.where(np.eye(len(NAMES)), np.nan, -20.0)
    given = told(evidence_of(GRAPH.variables, judged), tested & TRUTH, tested & ~TRUTH)
    vars(given)["observed"] = measured
    return given


def believed(evidence):
    return Calibrated(evidence).probabilities


def trust_after_testing_its_edges(measured):
    fitted = Calibrated(evidence(measured, believed(evidence(measured)) > 0.5)).fit
    return sum(each.share for name, each in fitted.stances.items() if "data trusted" in name)


def test_sound_data_gives_most_of_the_graph_before_any_result(sound):
    given = evidence(sound)
    assert score_masks(best_prediction(believed(given)), TRUTH).f1 > 0.8
    assert Calibrated(given).outlook.f1.mean > 0.5


def test_results_teach_whether_the_data_can_be_trusted(sound):
    order = np.random.default_rng(0).permutation(len(NAMES))
    assert trust_after_testing_its_edges(sound) > 0.85
    assert trust_after_testing_its_edges(sound[:, order[:, None], order]) < 0.05


def test_noise_and_silence_leave_the_belief_as_it_was(sound):
    without = believed(evidence(None))
    noise = statistics(np.random.default_rng(0).standard_normal((1000, len(NAMES))))
    assert np.abs(believed(evidence(noise)) - without).mean() < 0.01
    partial = sound.copy()
    partial[:, 0] = partial[:, :, 0] = np.nan
    np.testing.assert_allclose(believed(evidence(partial))[0], without[0], atol=0.05)


def test_a_link_that_is_absent_one_way_runs_the_other(sound):
    source, target = np.argwhere(TRUTH & (sound[2] > 0.9))[0]
    undirected = sound * np.array([1, 1, 1, 0])[:, None, None]
    reverse = NOTHING.copy()
    reverse[target, source] = True
    before = believed(evidence(undirected))[source, target]
    assert before < believed(evidence(undirected, reverse))[source, target]
