"""The belief about each pair: a regression for each stance on the judge, averaged by their fit."""

from functools import cached_property

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats, Ints, Mask, logit, sigmoid
from igda.graphs.belief.base import Belief, Interval, Outlook, best_prediction
from igda.graphs.belief.features import features, traits
from igda.graphs.belief.regression import Normal, Pairs, Posterior, regress, split
from igda.graphs.belief.stances import Stance, first_stances

SURE_LOG_ODDS = 50.0
"""Log-odds that stand for a result that cannot be wrong; finite, so that sums stay defined."""
LEAST_DOUBT = 1e-9
"""Only a result or stated knowledge makes a pair certain."""
DECIMALS = 4

BELIEFS = 100
GRAPHS_PER_BELIEF = 4
MISFIT = 0.8
"""The spread of a shift in all log-odds, for what the model leaves out."""
MOST_PAIRS_DRAWN = 2_500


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


class Calibrated(Belief):
    has_outlook = True
    weighs_observations = True

    @cached_property
    def fit(self) -> Fit:
        """What the results teach about the judge, each variable and the graph's shape."""
        return self.fitted(Fit, self._regress)

    @cached_property
    def apart_from_results(self) -> Floats:
        mixture = sum(
            each.share * sigmoid(self._log_odds(each)) for each in self.fit.stances.values()
        )
        # Rounding keeps like pairs exactly tied, so that their place in the list cannot part them.
        return np.asarray(np.clip(np.round(mixture, 12), LEAST_DOUBT, 1 - LEAST_DOUBT))

    @cached_property
    def probabilities(self) -> Floats:
        evidence, decided, p = self.evidence, self.evidence.decided, self.apart_from_results.copy()
        moved = self.result_log_odds[decided]
        p[decided] = sigmoid(logit(p[decided]) + moved) if evidence.error_rate else moved > 0
        return np.where(evidence.unsettled, p, evidence.required)

    @cached_property
    def spoken_of(self) -> Mask:
        """No other pair is ever predicted: no answer is never a yes."""
        evidence = self.evidence
        spoken_of = ~np.isnan(evidence.judged) | (evidence.tally[0] > 0) | evidence.required
        if evidence.observed is not None:
            spoken_of |= ~np.isnan(evidence.observed).all(axis=0)
        return np.asarray(spoken_of)

    @cached_property
    def predicted(self) -> Mask:
        return best_prediction(self.probabilities) & self.spoken_of

    def outlook_within(self, part: Mask) -> Outlook | None:
        """From graphs drawn from the belief, by a fixed seed so that it always reads the same."""
        rng, p, predicted = (
            np.random.default_rng(0),
            self.probabilities * part,
            self.predicted & part,
        )
        sides = [_representatives(p, side & (p > 0) & (p < 1)) for side in (predicted, ~predicted)]
        drawn = self._draw(np.concatenate([cells for cells, _ in sides]), rng)
        inside, outside = np.split(drawn, [len(sides[0][0])], axis=1)
        hits = (p[predicted] == 1).sum() + _count(inside, sides[0][1], rng)
        return outlook_of(predicted.sum(), hits, missed=_count(outside, sides[1][1], rng))

    @cached_property
    def _features(self) -> dict[str, Floats]:
        return features(self.evidence)

    @cached_property
    def result_log_odds(self) -> Floats:
        """How far its own results move each pair's log-odds."""
        lead, error_rate = self.evidence.lead.astype(float), self.evidence.error_rate
        if error_rate == 0:
            return np.asarray(SURE_LOG_ODDS * np.sign(lead))
        return np.asarray(lead * np.log((1 - error_rate) / error_rate))

    def _log_odds(self, stance: StanceFit) -> Floats:
        log_odds: Floats = np.add.outer(stance.source_effects, stance.target_effects)
        for name, weight in stance.weights.items():
            log_odds += weight * self._features[name]
        return log_odds

    def _regress(self) -> Fit:
        evidence, size = self.evidence, len(self.evidence.variables)
        tested = evidence.decided & evidence.unsettled  # stated knowledge teaches nothing
        known = {name: values[tested] for name, values in self._features.items()}
        sources, targets = np.nonzero(tested)
        teaches_target, moved = ~evidence.cited[tested], self.result_log_odds[tested]
        stances = first_stances(traits(evidence.judged), data=evidence.observed is not None)
        posteriors = []
        for stance, _ in stances.values():
            used = np.array([known[name] for name in stance.weights])
            seen = Pairs(size, used, sources, targets, teaches_target, moved)
            posteriors.append(regress(seen, _prior(stance, size)))
        support = np.array([posterior.support for posterior in posteriors])
        shares = [share for _, share in stances.values()] * np.exp(support - support.max())
        return Fit(
            stances={
                name: _stance_fit(stance, posterior, share, size)
                for (name, (stance, _)), posterior, share in zip(
                    stances.items(), posteriors, shares / shares.sum(), strict=True
                )
            }
        )

    def _draw(self, cells: Ints, rng: np.random.Generator) -> Floats:
        """These pairs' probabilities, with a row for each draw of a stance and its weights."""
        # Evenly spaced draws give each stance its share exactly, which steadies the mean.
        stances = self.fit.stances.values()
        counts = np.diff(np.rint(np.cumsum([0, *(each.share for each in stances)]) * BELIEFS))
        rows = []
        for stance, count in zip(stances, counts.astype(int), strict=True):
            used = np.array([self._features[name].flat[cells] for name in stance.weights])
            weights = rng.standard_normal((count, len(used))) @ np.transpose(stance.loadings)
            shift = weights @ used + rng.normal(0, MISFIT, (count, 1))
            rows.append(self._log_odds(stance).flat[cells] + shift)
        return sigmoid(np.vstack(rows) + self.result_log_odds.flat[cells])


def outlook_of(predicted: int, hits: Floats, missed: Floats) -> Outlook:
    """From the hits and misses of a prediction of that many edges, in some possible graphs."""
    false = predicted - hits
    total = 2 * hits + missed + false
    f1 = np.where(total > 0, 2 * hits / np.maximum(total, 1), 1)
    return Outlook(f1=_interval(f1), missed=_interval(missed), false=_interval(false))


def _prior(stance: Stance, size: int) -> Normal:
    effects = [(0.0, stance.source_spread)] * size + [(0.0, stance.target_spread)] * size
    mean, spread = np.array([*stance.weights.values(), *effects]).T
    return Normal(mean, spread)


def _stance_fit(stance: Stance, posterior: Posterior, share: float, size: int) -> StanceFit:
    weights, sources, targets = split(posterior.mode.round(DECIMALS), size)
    return StanceFit(
        share=share,
        weights=dict(zip(stance.weights, weights.tolist(), strict=True)),
        loadings=np.linalg.cholesky(posterior.shared_covariance).round(DECIMALS).tolist(),
        source_effects=sources.tolist(),
        target_effects=targets.tolist(),
    )


def _representatives(p: Floats, pairs: Mask) -> tuple[Ints, Ints]:
    """Cells, and how many pairs each stands for. Of very many, the unlikely ones go in groups."""
    cells = np.flatnonzero(pairs)
    if len(cells) <= MOST_PAIRS_DRAWN:
        return cells, np.ones_like(cells)
    ranked = cells[np.argsort(-p.flat[cells])]
    ends = np.unique(np.geomspace(1, len(cells) + 1, MOST_PAIRS_DRAWN).round().astype(int)) - 1
    return ranked[(ends[:-1] + ends[1:]) // 2], np.diff(ends)


def _count(drawn: Floats, stands_for: Ints, rng: np.random.Generator) -> Floats:
    """How many of these edges are real: for each row, binomials of the right mean and variance."""
    mean, squares = drawn @ stands_for, drawn**2 @ stands_for
    trials = np.ceil(mean**2 / np.maximum(squares, 1e-300) - 1e-9).astype(int)
    chance = np.minimum(mean / np.maximum(trials, 1), 1)
    return rng.binomial(trials, chance, (GRAPHS_PER_BELIEF, len(drawn))).ravel().astype(float)


def _interval(draws: Floats) -> Interval:
    low, high = np.quantile(draws, [0.05, 0.95], method="nearest")
    mean = draws.mean()
    return Interval(mean=mean, low=min(low, mean), high=max(high, mean))
