"""Statistics over seeds and graphs. Runs are compared at equal shares of pairs tested."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy import special

from igda.evals.bench.runs import GOOD_F1, Contender, Run, by_contender, by_graph
from igda.graphs.arrays import Floats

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


def mean(values: Sequence[float]) -> Mean:
    margin = float(_margins(np.array(values))) if len(values) > 1 else None
    return Mean(float(np.mean(values)), margin)


def curve(seeds: Sequence[Run], column: str = "f1", shares: Floats | None = None) -> Curve:
    """NaN where some seed has no value."""
    shares = _series(seeds[0], column)[0] if shares is None else shares
    values = np.array([np.interp(shares, *_series(run, column)) for run in seeds])
    return Curve(shares, values.mean(axis=0), _margins(values))


def area(run: Run) -> float:
    """Under the F1 curve, over the share that the run tested: its mean F1."""
    shares, values = _series(run, "f1")
    return float(np.trapezoid(values, shares) / shares[-1])


def share_to_hold(run: Run) -> float | None:
    """The share tested from which F1 stays at 0.9 or above. None if the run ends below it."""
    share = None
    for round_ in reversed(run.rounds):
        if round_.f1 < GOOD_F1:
            break
        share = round_.share_tested
    return share


def mean_share_to_hold(runs: Sequence[Run]) -> float:
    """A run that never holds it counts as testing every pair."""
    return fmean(1 if share is None else share for share in map(share_to_hold, runs))


def shares_by_graph(runs: Sequence[Run]) -> dict[str, float]:
    return {graph: mean_share_to_hold(seeds) for graph, seeds in by_graph(runs).items()}


def calibration_error(runs: Sequence[Run]) -> float | None:
    """How far the chances given are from the rates found, weighted by the pairs in each bin."""
    pairs, expected, found = pooled_reliability(runs)
    return float(np.abs(expected - found).sum() / pairs.sum()) if pairs.any() else None


def pooled_reliability(runs: Sequence[Run]) -> Floats:
    return np.asarray(np.sum([run.reliability for run in runs], axis=0), float)


def on_shared_graphs(runs: Sequence[Run]) -> list[Run]:
    """The runs on those graphs that every contender took."""
    everyone = len(by_contender(runs))
    full = [group for group in by_graph(runs).values() if len(by_contender(group)) == everyone]
    return [run for group in full for run in group]


def ranks(runs: Sequence[Run]) -> tuple[Floats, dict[Contender, Floats]]:
    """Even shares, and the mean rank at each over the shared graphs. 0 is best, and ties split."""
    runs = on_shared_graphs(runs)
    contenders = list(by_contender(runs))
    shares = np.linspace(0, min(run.last.share_tested for run in runs), _RANK_STEPS)
    scores = np.array(
        [
            [curve(by_contender(group)[contender], shares=shares).means for contender in contenders]
            for group in by_graph(runs).values()
        ]
    ).round(9)
    own, others = scores[:, :, None], scores[:, None, :]
    ranked = (others > own).sum(axis=2) + ((others == own).sum(axis=2) - 1) / 2
    return shares, dict(zip(contenders, ranked.mean(axis=0), strict=True))


def _series(run: Run, column: str) -> tuple[Floats, Floats]:
    shares = np.array([round_.share_tested for round_ in run.rounds])
    return shares, np.array([getattr(round_, column) for round_ in run.rounds], float)


def _margins(values: Floats) -> Floats:
    """Student's t, over the first axis."""
    count = len(values)
    if count < 2:
        return np.zeros(values.shape[1:])
    error = values.std(axis=0, ddof=1) / np.sqrt(count)
    return np.asarray(special.stdtrit(count - 1, 0.975) * error)
