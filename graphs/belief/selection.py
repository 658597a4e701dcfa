"""What each test is worth."""

import numpy as np

from igda.graphs.arrays import Floats
from igda.graphs.belief.model import Fit, probabilities
from igda.graphs.belief.prediction import best_prediction
from igda.graphs.evidence import Evidence


def gains(fit: Fit, evidence: Evidence) -> Floats:
    """The expected gain in F1 from testing each pair."""
    p = probabilities(fit, evidence)
    predicted, f1 = best_prediction(p)
    gain = np.where(predicted, (1 - p) * f1, p * (2 - f1))
    return np.asarray(gain / max(predicted.sum() + p.sum(), 1))
