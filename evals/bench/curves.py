"""Statistics over seeds and graphs. Runs are compared at equal shares of pairs tested."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from igda.evals.bench.runs import GOOD_F1, Contender, Point, Run, by_contender, by_graph
from igda.graphs.arrays import Floats

Measure = Callable[[Point], float | None]

_RANK_STEPS = 21


class Mean(NamedTuple):
    value: float
    margin: float | None
    """Half the width of the 95% interval. None for a single value."""

    def __format__(self, form: str) -> str:
        return f"{self.value:{form}}" + ("" if self.margin is None else f" ± {self.margin:{form}}")


class Curve(NamedTuple):
    shares: Floats
    means: Floats
    margins: Floats


def f1(point: Point) -> float:
    return point.f1


def mean(values: Sequence[float]) -> Mean:
    margin = float(_margins(np.array(values))) if len(values) > 1 else None
    return Mean(float(np.mean(values)), margin)


def curve(seeds: Sequence[Run], measure: Measure = f1, shares: Floats | None = None) -> Curve:
    """NaN where some seed has no value."""
    shares = _series(seeds[0], measure)[0] if shares is None else shares
    values = np.array([np.interp(shares, *_series(run, measure)) for run in seeds])
    return Curve(shares, values.mean(axis=0), _margins(values))


def area(run: Run) -> float:
    """Under the F1 curve, over the share that the run tested: its mean F1."""
    shares, values = _series(run, f1)
    return float(np.trapezoid(values, shares) / shares[-1])


def share_to_hold(run: Run) -> float | None:
    """The share tested from which F1 stays at 0.9 or above. None if the run ends below it."""
    share = None
    for point in reversed(run.points):
        if point.f1 < GOOD_F1:
            break
        share = point.share_tested
    return share


def calibration_error(runs: Sequence[Run]) -> float | None:
    """How far the chances given are from the rates found, weighted by the pairs in each bin."""
    pairs, expected, found = pooled_reliability(runs)
    return float(np.abs(expected - found).sum() / pairs.sum()) if pairs.any() else None


def pooled_reliability(runs: Sequence[Run]) -> Floats:
    bins = [(r.reliability.pairs, r.reliability.expected, r.reliability.found) for r in runs]
    return np.asarray(np.sum(bins, axis=0), float)


def on_shared_graphs(runs: Sequence[Run]) -> list[Run]:
    """The runs on those graphs that every contender took."""
    everyone = len(by_contender(runs))
    full = [group for group in by_graph(runs).values() if len(by_contender(group)) == everyone]
    return [run for group in full for run in group]


def ranks(runs: Sequence[Run]) -> dict[Contender, Curve]:
    """Ranks by mean F1, from 0 for the best, averaged over the shared graphs. Ties split."""
    runs = on_shared_graphs(runs)
    contenders = list(by_contender(runs))
    shares = np.linspace(0, min(run.points[-1].share_tested for run in runs), _RANK_STEPS)
    scores = np.array(
        [
            [curve(by_contender(group)[contender], f1, shares).means for contender in contenders]
            for group in by_graph(runs).values()
        ]
    ).round(9)
    own, others = scores[:, :, None], scores[:, None, :]
    ranked = (others > own).sum(axis=2) + ((others == own).sum(axis=2) - 1) / 2
    return {
        contender: Curve(shares, ranked[:, place].mean(axis=0), _margins(ranked[:, place]))
        for place, contender in enumerate(contenders)
    }


def _series(run: Run, measure: Measure) -> tuple[Floats, Floats]:
    shares = np.array([point.share_tested for point in run.points])
    return shares, np.array([measure(point) for point in run.points], float)


def _margins(values: Floats) -> Floats:
    """Student's t, over the first axis."""
    count = len(values)
    if count < 2:
        return np.zeros(values.shape[1:])
    error = values.std(axis=0, ddof=1) / np.sqrt(count)
    return np.asarray(special.stdtrit(count - 1, 0.975) * error)
