"""The scores, on runs small enough to work out by hand."""

import numpy as np
import pytest

from igda.evals.bench import curves
from igda.evals.bench.runs import Contender, Prediction, Run, reliability, score_rounds
from igda.graphs.described import DescribedGraph
from igda.graphs.metrics import true_mask

CHAIN = DescribedGraph(variables=[{"name": name} for name in "abc"], edges=[("a", "b"), ("b", "c")])


def mask(pairs):
    return np.array([[source + target in pairs.split() for target in "abc"] for source in "abc"])


def prediction(tested, predicted):
    chances = np.where(mask(predicted), 0.75, 0.25)
    return Prediction(len(tested.split()), mask(tested), mask(predicted), chances)


PREDICTIONS = [
    prediction("", "ba ac"),
    prediction("ba ab", "ab bc ac ca"),
    prediction("ba ab bc", "ab bc"),
]


def run_with(f1s, method="static", graph="g", seed=0):
    start = score_rounds(PREDICTIONS, true_mask(CHAIN))[0]
    shares = np.linspace(0, 1, len(f1s))
    return Run(
        graph=graph,
        contender=Contender(method),
        seed=seed,
        judge="",
        right_from_the_start=False,
        rounds=[
            start.model_copy(update={"f1": f1, "share_tested": share})
            for f1, share in zip(f1s, shares, strict=True)
        ],
        reliability=reliability(PREDICTIONS[:1], true_mask(CHAIN)),
    )


def test_a_round_is_scored_and_its_gain_is_split_between_experiments_and_updates():
    start, first, second = score_rounds(PREDICTIONS, true_mask(CHAIN))
    assert (start.f1, start.shd, start.changed, start.share_tested) == (0, 3, 0, 0)
    assert (first.f1, first.precision, first.recall) == pytest.approx((2 / 3, 0.5, 1))
    assert (first.shd, first.share_tested) == (1, pytest.approx(1 / 3))
    assert (first.mended_by_experiments, first.mended_by_updates) == (2, 1)
    assert (first.broken_by_updates, first.net_gain, first.changed) == (1, 2, 4)
    assert first.f1_gain_from_experiments == pytest.approx(0.5)
    assert first.f1_gain_from_updates == pytest.approx(2 / 3 - 0.5)
    assert (first.untested_f1, first.untested_f1_at_start) == (0.5, 0)
    assert first.brier == pytest.approx((2 * 0.25**2 + 2 * 0.75**2) / 4)
    assert (second.f1, second.untested_f1) == (1, None)


def test_calibration_compares_the_chances_given_with_the_edges_found():
    # Two pairs at 0.75 hold no edge, and four at 0.25 hold two.
    assert curves.calibration_error([run_with([0, 1])]) == pytest.approx((1.5 + 1) / 6)


@pytest.mark.parametrize(
    ("f1s", "share"),
    [([0.2, 0.95, 0.8, 0.9, 1], 0.75), ([0.9, 1, 1], 0), ([0.2, 0.95, 0.89], None)],
)
def test_the_share_to_hold_counts_from_the_last_dip(f1s, share):
    assert curves.share_to_hold(run_with(f1s)) == share


def test_area_and_intervals():
    assert curves.area(run_with([0, 0.8, 1])) == pytest.approx(0.65)
    assert curves.mean([1, 2, 3, 4, 5]) == pytest.approx((3, 1.9632), abs=1e-4)
    curve = curves.curve([run_with([0, 0.4, 1]), run_with([0, 0.6, 1])])
    assert curve.means == pytest.approx([0, 0.5, 1])
    assert curve.margins == pytest.approx([0, 1.2706, 0], abs=1e-4)


def test_ranks_split_ties_and_use_only_graphs_that_every_method_took():
    middles = {"g": {"a": 0.9, "b": 0.5, "c": 0.5}, "h": {"a": 0.6, "b": 0.7, "c": 0.1}}
    middles["cyclic"] = {"a": 0, "b": 1}
    runs = [run_with([0, f1, 1], m, graph) for graph in middles for m, f1 in middles[graph].items()]
    ranks = {str(contender): own for contender, own in curves.ranks(runs)[1].items()}
    assert [ranks[method][10] for method in "abc"] == [0.5, 0.75, 1.75]
    assert [ranks[method][0] for method in "abc"] == [1, 1, 1]
