"""Scores a finished run against the true graph, round by round."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from igda.agents.record.calls import Call
from igda.evals.bench.runs import Point, Reliability, Spent
from igda.graphs.arrays import Floats, Mask, off_diagonal, positions
from igda.graphs.belief import Interval
from igda.graphs.described import DescribedGraph
from igda.graphs.metrics import Score, score
from igda.graphs.variables import Edge

BINS = 10


class Snapshot(NamedTuple):
    """What any contender shows after a round."""

    experiments: int
    tested: Mask
    predicted: Mask
    chances: Floats
    """NaN for a pair that has none."""
    expected_f1: Interval | None = None
    spent: Spent = Spent()


def points(snapshots: Sequence[Snapshot], graph: DescribedGraph) -> list[Point]:
    truth, first = true_mask(graph), snapshots[0]
    steps = enumerate(zip([first, *snapshots], snapshots, strict=False))
    return [_point(number, first, before, now, truth) for number, (before, now) in steps]


def reliability(snapshots: Sequence[Snapshot], graph: DescribedGraph) -> Reliability:
    truth = true_mask(graph)
    chances = np.concatenate([now.chances[_forecast(now)] for now in snapshots])
    present = np.concatenate([truth[_forecast(now)] for now in snapshots])
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    return Reliability(
        pairs=np.bincount(bins, minlength=BINS).tolist(),
        expected=np.bincount(bins, chances, BINS).tolist(),
        found=np.bincount(bins, present, BINS).tolist(),
    )


def spent(calls: Iterable[Call], earlier: Spent | None = None) -> Spent:
    total = earlier.model_copy() if earlier else Spent()
    for call in calls:
        total.calls += call.status not in ("failed", "stopped")
        total.unanswered += call.status in ("missing", "blocked")
        total.input_tokens += call.input_tokens
        total.output_tokens += call.output_tokens
    return total


def true_mask(graph: DescribedGraph) -> Mask:
    index = positions([variable.name for variable in graph.variables])
    truth = np.zeros((len(index), len(index)), bool)
    for source, target in graph.edges:
        truth[index[source], index[target]] = True
    return truth


def score_masks(predicted: Mask, truth: Mask) -> Score:
    def edges(mask: Mask) -> set[Edge]:
        return set(map(Edge._make, np.argwhere(mask).tolist()))

    return score(edges(predicted), edges(truth))


def _point(number: int, first: Snapshot, before: Snapshot, now: Snapshot, truth: Mask) -> Point:
    def f1(predicted: Mask, among: Mask | bool = True) -> float:
        sizes = (predicted & among).sum() + (truth & among).sum()
        return float(2 * (predicted & truth & among).sum() / sizes)

    # A change to a tested pair is the experiments' doing, and any other is the updates'.
    changed = now.predicted != before.predicted
    mended = changed & (now.predicted == truth)
    without_updates = f1(np.where(now.tested, now.predicted, before.predicted))
    untested, forecast = ~now.tested, _forecast(now)
    edges_left = (truth & untested).any()
    expected = now.expected_f1
    return Point(
        round=number,
        experiments=now.experiments,
        share_tested=now.experiments / off_diagonal(len(truth)).sum(),
        **score_masks(now.predicted, truth)._asdict(),
        untested_f1=f1(now.predicted, untested) if edges_left else None,
        untested_f1_at_start=f1(first.predicted, untested) if edges_left else None,
        mended_by_experiments=(mended & now.tested).sum(),
        mended_by_updates=(mended & untested).sum(),
        broken_by_updates=(changed & ~mended & untested).sum(),
        net_gain=mended.sum() - (changed & ~mended).sum(),
        changed=changed.sum(),
        f1_gain_from_experiments=without_updates - f1(before.predicted),
        f1_gain_from_updates=f1(now.predicted) - without_updates,
        brier=np.mean((now.chances - truth)[forecast] ** 2) if forecast.any() else None,
        expected_f1=expected.mean if expected else None,
        expected_f1_low=expected.low if expected else None,
        expected_f1_high=expected.high if expected else None,
        **now.spent.model_dump(),
    )


def _forecast(now: Snapshot) -> Mask:
    """The pairs that are still a matter of chance."""
    return off_diagonal(len(now.tested)) & ~now.tested & ~np.isnan(now.chances)
