"""How good the prediction is likely to be."""

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats
from igda.graphs.belief.model import Fit, probabilities
from igda.graphs.belief.prediction import best_prediction
from igda.graphs.evidence import Evidence

DRAWS = 200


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
    p = probabilities(fit, evidence)
    predicted, _ = best_prediction(p)
    missed = rng.poisson(p[~predicted].sum(), DRAWS).astype(float)
    hits = (rng.random((DRAWS, predicted.sum())) < p[predicted]).sum(axis=1).astype(float)
    false = predicted.sum() - hits
    total = 2 * hits + missed + false
    f1 = np.where(total > 0, 2 * hits / np.maximum(total, 1), 1)
    return Outlook(f1=_interval(f1), missed=_interval(missed), false=_interval(false))


def _interval(draws: Floats) -> Interval:
    low, high = np.quantile(draws, [0.05, 0.95])
    return Interval(mean=draws.mean(), low=low, high=high)
