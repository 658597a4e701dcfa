"""The belief about each pair: a regression for each stance on the judge, averaged by their fit."""

from functools import cached_property

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats, Mask, sigmoid
from igda.graphs.belief.base import Belief, Outlook, best_prediction
from igda.graphs.belief.features import features, traits
from igda.graphs.belief.outlook import drawn_counts, outlook_of
from igda.graphs.belief.regression import Pairs, Posterior, regress, split
from igda.graphs.belief.stances import Constants, shipped
from igda.graphs.evidence import Evidence

SURE_LOG_ODDS = 50.0
"""Log-odds that stand for a result that cannot be wrong; finite, so that sums stay defined."""
LEAST_DOUBT = 1e-9
"""Only a result or stated knowledge makes a pair certain."""
DECIMALS = 4
HOPELESS = 20
"""A stance this far behind in log likelihood is not worth fitting closely."""
DRAWS = 1_000
CLEAR_NO = -80
"""A pair that the judge puts this low, or lowest, is predicted only if more likely than not."""


class StanceFit(BaseModel):
    share: float
    """The probability that this stance is the right one."""
    weights: dict[str, float]
    loadings: list[list[float]]
    """How unsure the weights are: a square root of their covariance."""
    source_effects: list[float]
    target_effects: list[float]


class Fit(BaseModel):
    stances: dict[str, StanceFit]
    """Without those that the results have ruled out."""


class Calibrated(Belief):
    has_outlook = True
    weighs_observations = True

    def __init__(self, evidence: Evidence, constants: Constants | None = None) -> None:
        super().__init__(evidence)
        self.constants = constants or shipped()

    @cached_property
    def fit(self) -> Fit:
        """What the results teach about the judge, each variable and the graph's shape."""
        return self.fitted(Fit, self._regress)

    @cached_property
    def apart_from_results(self) -> Floats:
        return self._mixed([sigmoid(self._log_odds(each)) for each in self.fit.stances.values()])

    @cached_property
    def probabilities(self) -> Floats:
        evidence = self.evidence
        present = np.where(evidence.unsettled, evidence.found, evidence.required)
        return np.where(evidence.certain, present, self._mixed(self._by_stance))

    @cached_property
    def predicted(self) -> Mask:
        return best_prediction(self.probabilities, self.may_be_predicted(self.probabilities))

    def may_be_predicted(self, p: Floats) -> Mask:
        """No answer is never a yes, and a clear no takes good reasons to overrule."""
        evidence = self.evidence
        shown = (evidence.tally[0] > 0) | evidence.required
        if evidence.observed is not None:
            shown |= ~np.isnan(evidence.observed).all(axis=0)
        overruled = ~np.isnan(evidence.judged) & (p > 0.5)
        lowest = np.nanmin(evidence.judged, initial=-1)
        return np.asarray(shown | overruled | (evidence.judged > max(lowest, CLEAR_NO)))

    def outlook_within(self, part: Mask) -> Outlook | None:
        """From counts drawn from the belief, by a fixed seed so that it always reads the same."""
        rng, p, predicted = np.random.default_rng(0), self.probabilities, self.predicted
        in_doubt = part & (p > 0) & (p < 1)
        hits = (p[part & predicted] == 1).sum() + self._counts(in_doubt & predicted, rng)
        return outlook_of(p[part], predicted[part], hits, self._counts(in_doubt & ~predicted, rng))

    @cached_property
    def features(self) -> dict[str, Floats]:
        return features(self.evidence)

    @cached_property
    def result_log_odds(self) -> Floats:
        """How far its own results move each pair's log-odds."""
        lead, error_rate = self.evidence.lead.astype(float), self.evidence.error_rate
        if error_rate == 0:
            return np.asarray(SURE_LOG_ODDS * np.sign(lead))
        return np.asarray(lead * np.log((1 - error_rate) / error_rate))

    def pairs(self, which: Mask, names: list[str]) -> Pairs:
        sources, targets = np.nonzero(which)
        used = np.array([self.features[name][sources, targets] for name in names])
        teaches_target = ~self.evidence.cited[sources, targets]
        moved = self.result_log_odds[sources, targets]
        return Pairs(len(which), used, sources, targets, teaches_target, moved)

    def _regress(self) -> Fit:
        evidence = self.evidence
        tested = evidence.decided & evidence.unsettled  # stated knowledge teaches nothing
        clarity = None if evidence.observed is None else self.features["data"].max()
        stances = self.constants.first_stances(traits(evidence.judged), clarity)
        stances = dict(sorted(stances.items(), key=lambda each: -each[1][1]))
        posteriors: list[Posterior] = []
        for (names, prior), _ in stances.values():
            floor = max((each.support for each in posteriors), default=-np.inf) - HOPELESS
            posteriors.append(
                regress(self.pairs(tested, names), prior.for_size(len(tested)), floor)
            )
        support = np.array([posterior.support for posterior in posteriors])
        shares = [share for _, share in stances.values()] * np.exp(support - support.max())
        shares *= shares > shares.sum() * 10**-DECIMALS
        return Fit(
            stances={
                name: _stance_fit(stance.features, posterior, share, len(tested))
                for (name, (stance, _)), posterior, share in zip(
                    stances.items(), posteriors, shares / shares.sum(), strict=True
                )
                if share
            }
        )

    def _log_odds(self, stance: StanceFit) -> Floats:
        log_odds: Floats = np.add.outer(stance.source_effects, stance.target_effects)
        for name, weight in stance.weights.items():
            log_odds += weight * self.features[name]
        return log_odds

    @cached_property
    def _by_stance(self) -> list[Floats]:
        stances = self.fit.stances.values()
        return [sigmoid(self._log_odds(each) + self.result_log_odds) for each in stances]

    def _mixed(self, by_stance: list[Floats]) -> Floats:
        shares = (each.share for each in self.fit.stances.values())
        mixture = sum(share * p for share, p in zip(shares, by_stance, strict=True))
        # Rounding keeps like pairs exactly tied, so that their place in the list cannot part them.
        return np.asarray(np.clip(np.round(mixture, 12), LEAST_DOUBT, 1 - LEAST_DOUBT))

    def _counts(self, pairs: Mask, rng: np.random.Generator) -> Floats:
        """How many of these pairs are edges, in each draw of a stance and its weights."""
        # Evenly spaced draws give each stance its share exactly, which steadies the mean.
        stances = self.fit.stances.values()
        draws = np.diff(np.rint(np.cumsum([0, *(each.share for each in stances)]) * DRAWS))
        counts = []
        for stance, p, count in zip(stances, self._by_stance, draws.astype(int), strict=True):
            doubt = p * (1 - p) * pairs
            slopes = np.array([np.vdot(doubt, self.features[name]) for name in stance.weights])
            shifts = slopes / max(doubt.sum(), LEAST_DOUBT) @ stance.loadings
            variance = float(shifts @ shifts) + self.constants.misfit**2
            counts.append(drawn_counts(p[pairs], variance, count, rng))
        return np.concatenate(counts)


def _stance_fit(names: list[str], posterior: Posterior, share: float, size: int) -> StanceFit:
    weights, sources, targets = split(posterior.mode.round(DECIMALS), size)
    return StanceFit(
        share=share,
        weights=dict(zip(names, weights.tolist(), strict=True)),
        loadings=np.linalg.cholesky(posterior.shared_covariance).round(DECIMALS).tolist(),
        source_effects=sources.tolist(),
        target_effects=targets.tolist(),
    )
