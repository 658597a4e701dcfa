"""The belief: one regression for each stance on the judge, averaged by how well each fits."""

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats
from igda.graphs.belief.features import features
from igda.graphs.belief.regression import Observations, Prior, regress, split
from igda.graphs.belief.results import open_pairs, result_log_odds, sigmoid, with_results
from igda.graphs.belief.stances import STANCES, Stance
from igda.graphs.evidence import Evidence


class StanceFit(BaseModel):
    share: float
    weights: dict[str, float]
    source_effects: list[float]
    target_effects: list[float]


class Fit(BaseModel):
    stances: dict[str, StanceFit]


def fit(evidence: Evidence) -> Fit:
    known = features(evidence)
    size = len(evidence.variables)
    tested = (evidence.present != evidence.absent) & open_pairs(evidence)
    sources, targets = np.nonzero(tested)
    seen = Observations(
        size,
        np.array([feature[tested] for feature in known.values()]),
        sources,
        targets,
        ~evidence.cited[tested],
        result_log_odds(evidence)[tested],
    )
    fitted = [regress(seen, _prior(stance, list(known), size)) for stance in STANCES.values()]
    support = np.array([each for _, each in fitted])
    shares = np.exp(support - support.max())
    stances = {}
    for name, (coefficients, _), share in zip(STANCES, fitted, shares / shares.sum(), strict=True):
        shared, source, target = split(coefficients.round(5), size)
        stances[name] = StanceFit(
            share=share,
            weights=dict(zip(known, shared.tolist(), strict=True)),
            source_effects=source.tolist(),
            target_effects=target.tolist(),
        )
    return Fit(stances=stances)


def probabilities(fit: Fit, evidence: Evidence) -> Floats:
    known = features(evidence)
    p = np.zeros(evidence.judged.shape)
    for stance in fit.stances.values():
        log_odds = np.add.outer(stance.source_effects, stance.target_effects)
        for name, weight in stance.weights.items():
            log_odds += weight * known[name]
        p += stance.share * sigmoid(log_odds)
    return with_results(np.clip(p, 1e-9, 1 - 1e-9), evidence)


def _prior(stance: Stance, names: list[str], size: int) -> Prior:
    weights = [stance.weights.get(name, (0, 1e-3)) for name in names]
    mean, spread = np.array(weights + [(0, stance.effect_spread)] * 2 * size).T
    return Prior(mean, spread)
