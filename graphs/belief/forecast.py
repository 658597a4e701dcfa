"""How good the prediction is likely to be, from graphs drawn from the belief."""

from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats
from igda.graphs.belief.features import features
from igda.graphs.belief.model import Fit, probabilities
from igda.graphs.belief.predicting import prediction
from igda.graphs.belief.results import sigmoid, with_results
from igda.graphs.evidence import Evidence

BELIEFS = 100
GRAPHS_PER_BELIEF = 4
MISFIT = 0.8
"""The spread of a shift in all log-odds, for what the model leaves out."""


class Interval(BaseModel):
    """A mean, and the range that should hold the real value nine times in ten."""

    mean: float
    low: float
    high: float


class Outlook(BaseModel):
    f1: Interval
    missed: Interval
    false: Interval


def outlook(fit: Fit, evidence: Evidence, rng: np.random.Generator) -> Outlook:
    """The best prediction's F1, and how many edges it misses and has wrong."""
    predicted, _ = prediction(probabilities(fit, evidence), evidence)
    counts = [
        (_count(p[predicted], rng), _count(p[~predicted], rng))
        for p in _possible_beliefs(fit, evidence, rng)
    ]
    hits, missed = np.hstack(counts)
    false = predicted.sum() - hits
    total = 2 * hits + missed + false
    f1 = np.where(total > 0, 2 * hits / np.maximum(total, 1), 1)
    return Outlook(f1=_interval(f1), missed=_interval(missed), false=_interval(false))


def _possible_beliefs(fit: Fit, evidence: Evidence, rng: np.random.Generator) -> Iterator[Floats]:
    """Edge probabilities under stances and weights drawn from the posterior."""
    everyone = np.arange(len(evidence.variables))
    known = features(evidence, everyone)
    # Evenly spaced draws give each stance its share exactly, which steadies the mean.
    ends = np.cumsum([0, *(stance.share for stance in fit.stances.values())])
    counts = np.diff(np.rint(ends * BELIEFS)).astype(int)
    for stance, count in zip(fit.stances.values(), counts, strict=True):
        likeliest = stance.log_odds(known, everyone)
        used = np.stack([known[name] for name in stance.loadings], axis=-1)
        loadings = np.array(list(stance.loadings.values()))
        for _ in range(count):
            shift = used @ (loadings @ rng.standard_normal(len(loadings))) + rng.normal(0, MISFIT)
            yield with_results(sigmoid(likeliest + shift), evidence)


def _count(p: Floats, rng: np.random.Generator) -> Floats:
    """Draws of how many of these edges are real: a binomial of the right mean and variance."""
    doubtful = p[(p > 0) & (p < 1)]
    mean, squares = doubtful.sum(), doubtful @ doubtful
    trials = int(np.ceil(mean**2 / squares - 1e-9)) if squares else 0
    real = rng.binomial(trials, min(mean / max(trials, 1), 1), GRAPHS_PER_BELIEF)
    return np.asarray(np.count_nonzero(p == 1) + real, dtype=float)


def _interval(draws: Floats) -> Interval:
    low, high = np.quantile(draws, [0.05, 0.95], method="nearest")
    mean = draws.mean()
    return Interval(mean=mean, low=min(low, mean), high=max(high, mean))
