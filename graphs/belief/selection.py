"""What each test is worth."""

import numpy as np

from igda.graphs.arrays import Floats
from igda.graphs.belief.model import Fit, probabilities
from igda.graphs.belief.predicting import prediction
from igda.graphs.evidence import Evidence

SETTLED = 0.005
"""A tested pair with less doubt than this is not worth repeating."""


def gains(fit: Fit, evidence: Evidence) -> Floats:
    """The expected gain in F1 from testing each pair.

    F1 is 2·hits / (predicted + real). Dropping a false edge raises it by F1 / (predicted + real),
    and adding a missed one by (2 − F1) / (predicted + real).
    """
    p = probabilities(fit, evidence)
    predicted, f1 = prediction(p, evidence)
    gain = np.where(predicted, (1 - p) * f1, p * (2 - f1)) / max(predicted.sum() + p.sum(), 1)
    tested = evidence.present + evidence.absent > 0
    gain[tested & (np.minimum(p, 1 - p) < SETTLED)] = 0
    # One doubtful result seldom changes the prediction, so a test is credited with its part in
    # settling the pair. Counting only the next result would leave most pairs worth nothing.
    return np.asarray(gain * abs(1 - 2 * evidence.error_rate))
