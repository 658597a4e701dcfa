"""What the results and the stated knowledge say of a pair by themselves."""

import numpy as np

from igda.graphs.arrays import Floats, Mask, off_diagonal
from igda.graphs.evidence import Evidence

CERTAIN = 50.0
"""Log-odds that stand for a result that cannot be wrong; finite, so that sums stay defined."""


def open_pairs(evidence: Evidence) -> Mask:
    """The pairs that stated knowledge leaves to be found out."""
    return off_diagonal(len(evidence.variables)) & ~evidence.required & ~evidence.forbidden


def result_log_odds(evidence: Evidence) -> Floats:
    """How far its own results move each pair's log-odds."""
    lead = evidence.present - evidence.absent
    if evidence.error_rate == 0:
        return np.asarray(CERTAIN * np.sign(lead))
    return np.asarray(lead * np.log((1 - evidence.error_rate) / evidence.error_rate))


def with_results(p: Floats, evidence: Evidence) -> Floats:
    """Probabilities from everything else, updated by each pair's own results."""
    p = p.copy()
    lead = evidence.present - evidence.absent
    tested = lead != 0
    if evidence.error_rate == 0:
        p[tested] = lead[tested] > 0
    else:
        p[tested] = sigmoid(logit(p[tested]) + result_log_odds(evidence)[tested])
    p[evidence.required] = 1
    p[evidence.forbidden] = 0
    np.fill_diagonal(p, 0)
    return p


def sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -700)))


def logit(p: Floats) -> Floats:
    return np.log(p / (1 - p))
