"""What the results and the stated knowledge say of a pair by themselves."""

from dataclasses import replace
from typing import Any

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask, off_diagonal
from igda.graphs.evidence import Evidence

SURE_LOG_ODDS = 50.0
"""Log-odds that stand for a result that cannot be wrong; finite, so that sums stay defined."""
LEAST_DOUBT = 1e-9
"""Only a result or stated knowledge makes a pair certain."""


def decided(evidence: Evidence) -> Mask:
    """The pairs whose results lean one way. Stated knowledge is not a result, and overrides one."""
    stated = evidence.required | evidence.forbidden
    leaning: Mask = evidence.present != evidence.absent
    return leaning & ~stated & off_diagonal(len(stated))


def result_log_odds(evidence: Evidence, pairs: Mask) -> Floats:
    """How far their own results move the log-odds of these pairs."""
    lead = evidence.present[pairs] - evidence.absent[pairs]
    if evidence.error_rate == 0:
        return np.asarray(SURE_LOG_ODDS * np.sign(lead))
    return np.asarray(lead * np.log((1 - evidence.error_rate) / evidence.error_rate))


def with_results(p: Floats, evidence: Evidence) -> Floats:
    """Probabilities from everything else, updated by each pair's own results."""
    p = np.clip(p, LEAST_DOUBT, 1 - LEAST_DOUBT)
    tested = evidence.present != evidence.absent
    moved = result_log_odds(evidence, tested)
    p[tested] = sigmoid(logit(p[tested]) + moved) if evidence.error_rate else moved > 0
    p[evidence.required] = 1
    p[evidence.forbidden] = 0
    np.fill_diagonal(p, 0)
    return p


def evidence_among(evidence: Evidence, among: Ints) -> Evidence:
    """The evidence on a few of the variables."""
    arrays: dict[str, Any] = {
        name: held[..., among[:, None], among]
        for name, held in vars(evidence).items()
        if isinstance(held, np.ndarray)
    }
    return replace(evidence, variables=[evidence.variables[each] for each in among], **arrays)


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(log_odds, -700))))


def logit(p: Floats) -> Floats:
    return np.log(p / (1 - p))
