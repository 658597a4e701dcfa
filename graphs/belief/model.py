"""The belief: one regression for each stance on the judge, averaged by how well each fits."""

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats, Ints
from igda.graphs.belief.answers import read_answers, traits
from igda.graphs.belief.features import features
from igda.graphs.belief.regression import Observations, Posterior, Prior, regress, split
from igda.graphs.belief.results import (
    decided,
    evidence_among,
    result_log_odds,
    sigmoid,
    with_results,
)
from igda.graphs.belief.stances import Stance, first_stances
from igda.graphs.evidence import Evidence

DECIMALS = 4
"""A study stores one fit a round."""


class StanceFit(BaseModel):
    share: float
    """The probability that this stance is the right one."""
    weights: dict[str, float]
    loadings: dict[str, list[float]]
    """How unsure the weights are: each one's row of a square root of their covariance."""
    source_effects: list[float]
    target_effects: list[float]

    def log_odds(self, known: dict[str, Floats], among: Ints) -> Floats:
        sources, targets = np.array(self.source_effects), np.array(self.target_effects)
        log_odds: Floats = np.add.outer(sources[among], targets[among])
        for name, weight in self.weights.items():
            log_odds += weight * known[name]
        return log_odds


class Fit(BaseModel):
    stances: dict[str, StanceFit]


def fit(evidence: Evidence) -> Fit:
    """What the results teach about the judge, each variable and the graph's shape."""
    size = len(evidence.variables)
    tested = decided(evidence)
    known = {name: values[tested] for name, values in features(evidence, np.arange(size)).items()}
    sources, targets = np.nonzero(tested)
    teaches_target, moved = ~evidence.cited[tested], result_log_odds(evidence, tested)
    stances = first_stances(
        traits(read_answers(evidence.judged)), data=evidence.measured is not None
    )
    posteriors = []
    for stance, _ in stances.values():
        used = np.array([known[name] for name in stance.weights])
        seen = Observations(size, used, sources, targets, teaches_target, moved)
        posteriors.append(regress(seen, _prior(stance, size)))
    support = np.array([posterior.support for posterior in posteriors])
    shares = [share for _, share in stances.values()] * np.exp(support - support.max())
    return Fit(
        stances={
            name: _stored(stance, posterior, share, size)
            for (name, (stance, _)), posterior, share in zip(
                stances.items(), posteriors, shares / shares.sum(), strict=True
            )
        }
    )


def probabilities(fit: Fit, evidence: Evidence) -> Floats:
    """The chance of every edge. The evidence may hold results that came after the fit."""
    return _probabilities_among(fit, evidence, np.arange(len(evidence.variables)))


def probability(fit: Fit, evidence: Evidence, source: int, target: int) -> float:
    """One entry of `probabilities`, at a fraction of the cost."""
    return float(_probabilities_among(fit, evidence, np.array([source, target]))[0, 1])


def _probabilities_among(fit: Fit, evidence: Evidence, among: Ints) -> Floats:
    known = features(evidence, among)
    p = np.zeros((len(among), len(among)))
    for stance in fit.stances.values():
        p += stance.share * sigmoid(stance.log_odds(known, among))
    # Rounding keeps like pairs exactly tied, so that their place in the list cannot part them.
    return with_results(p.round(12), evidence_among(evidence, among))


def _prior(stance: Stance, size: int) -> Prior:
    effects = [(0.0, stance.source_spread)] * size + [(0.0, stance.target_spread)] * size
    mean, spread = np.array([*stance.weights.values(), *effects]).T
    return Prior(mean, spread)


def _stored(stance: Stance, posterior: Posterior, share: float, size: int) -> StanceFit:
    weights, sources, targets = split(posterior.mode.round(DECIMALS), size)
    root = np.linalg.cholesky(posterior.shared_covariance).round(DECIMALS)
    return StanceFit(
        share=share,
        weights=dict(zip(stance.weights, weights.tolist(), strict=True)),
        loadings=dict(zip(stance.weights, root.tolist(), strict=True)),
        source_effects=sources.tolist(),
        target_effects=targets.tolist(),
    )
