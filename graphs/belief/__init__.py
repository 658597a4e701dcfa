"""The `calibrated` method's belief: what each edge's chance is, and what is worth testing."""

from igda.graphs.belief.forecast import Interval, Outlook, outlook
from igda.graphs.belief.model import Fit, fit, probabilities, probability
from igda.graphs.belief.predicting import best_prediction, prediction
from igda.graphs.belief.selection import gains

__all__ = [
    "Fit",
    "Interval",
    "Outlook",
    "best_prediction",
    "fit",
    "gains",
    "outlook",
    "prediction",
    "probabilities",
    "probability",
]
