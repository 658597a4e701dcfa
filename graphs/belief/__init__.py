"""A belief turns evidence into probabilities, a graph and an outlook."""

from igda.graphs.belief.base import Belief, FaceValue, Interval, Outlook, best_prediction
from igda.graphs.belief.calibrated import Calibrated
from igda.graphs.belief.whole_graph import WholeGraph

__all__ = [
    "Belief",
    "Calibrated",
    "FaceValue",
    "Interval",
    "Outlook",
    "WholeGraph",
    "best_prediction",
]
