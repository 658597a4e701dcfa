"""From probabilities to one graph."""

import numpy as np

from igda.graphs.arrays import Floats, Mask
from igda.graphs.evidence import Evidence


def best_prediction(p: Floats) -> tuple[Mask, float]:
    """The edges with the best expected F1, and that F1 (as a ratio of expectations).

    An edge helps exactly when its probability is over half of the F1 without it. So the best set
    is the likeliest edges, and equal probabilities are all in or all out.
    """
    ranked = np.sort(p[p > 0])[::-1]
    if not ranked.size:
        return np.zeros(p.shape, dtype=bool), 1.0
    hits = np.cumsum(ranked)
    f1 = 2 * hits / (np.arange(1, ranked.size + 1) + hits[-1])
    last = int(np.argmax(f1))
    return p >= ranked[last], float(f1[last])


def prediction(p: Floats, evidence: Evidence) -> tuple[Mask, float]:
    """The best prediction, less the pairs that nothing speaks of: no answer is never a yes."""
    predicted, f1 = best_prediction(p)
    spoken_of = ~np.isnan(evidence.judged) | (evidence.present > 0) | evidence.required
    if evidence.measured is not None:
        spoken_of |= ~np.isnan(evidence.measured).all(axis=0)
    return predicted & spoken_of, f1
