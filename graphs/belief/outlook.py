"""How good a prediction is expected to be, from the hits and misses of some possible graphs."""

import numpy as np

from igda.graphs.arrays import Floats, Mask
from igda.graphs.belief.base import Interval, Outlook

_TINY = 1e-9


def outlook_of(p: Floats, predicted: Mask, hits: Floats, missed: Floats) -> Outlook:
    """The expected numbers of edges are sums of `p`, so that they agree with what users add up."""
    false = predicted.sum() - hits
    total = 2 * hits + missed + false
    f1 = np.where(total > 0, 2 * hits / np.maximum(total, 1), 1)
    return Outlook(
        f1=_interval(f1.mean(), f1),
        missed=_interval(p[~predicted].sum(), missed),
        false=_interval((1 - p[predicted]).sum(), false),
    )


def drawn_counts(p: Floats, variance: float, draws: int, rng: np.random.Generator) -> Floats:
    """How many of these chances come true, if all their log-odds share a shift of this variance.

    The counts are beta-binomial, with the right mean and about the right spread.
    """
    mean = p.sum()
    if mean > len(p) / 2:  # the rarer outcome has the longer tail
        return len(p) - drawn_counts(1 - p, variance, draws, rng)
    trials = np.ceil(mean**2 / max(p @ p, _TINY**2) - _TINY)
    chance = np.clip(mean / max(trials, 1), _TINY, 1 - _TINY)
    chances = rng.beta(1 / (variance * (1 - chance)), 1 / (variance * chance), draws)
    return rng.binomial(int(trials), chances).astype(float)


def _interval(mean: float, draws: Floats) -> Interval:
    low, high = np.quantile(draws, [0.05, 0.95], method="nearest")
    return Interval(mean=mean, low=min(low, mean), high=max(high, mean))
