"""What the results teach besides the graph: about the first guess, the system and the readings.

The numbers here are only what is expected before any result.
"""

import numpy as np

from igda.graphs.arrays import Floats, Mask, logit, off_diagonal, sigmoid
from igda.graphs.perturbations.regression import Regression, Weight
from igda.graphs.perturbations.sampler import STRENGTHS, Noise, Tally

# Corrections to the first guess's log-odds of an edge.
DENSITY = Weight(0, 0.3)
TRUST_IN_YES = Weight(0, 0.1)
TRUST_IN_NO = Weight(0, 0.2)
TRUST_IN_LIKELY = Weight(0, 1.2)
"""For likely pairs: a judge that proves right deserves more than it was first given."""
USELESS = REVERSED = Weight(0, 0.1, least=-1.1, most=1.1, tail=1)
"""At 1, the judge knows nothing, or knows the links and has them the wrong way round."""
SOURCE_SPREAD, TARGET_SPREAD = 0.5, 0.4
"""Some variables are hubs."""

# Corrections to its log-odds that an edge activates.
ACTIVATING = Weight(0, 0.8)
TRUST_IN_SIGN = Weight(0, 0.3)
SOURCE_SIGN_SPREAD = 1.0
"""Some variables inhibit all that they touch."""

# The log-odds that an edge passes a change on. Without floors, a screen in which nothing moves
# would be put down to edges that pass nothing, and the judge would keep its credit.
PASSING = Weight(2.0, 1.0, least=0)
FIRST_STEP = Weight(1.5, 1.0, least=-2)
"""A perturbation is a larger change than a response."""
UNEVENNESS = Weight(2.0, 1.0)
"""How far a weak edge is below a strong one."""
DILUTION = Weight(-0.7, 0.7, least=-3)
"""Times the logarithm of the target's number of causes: each of many counts for less."""
TARGET_PASSING_SPREAD = 0.4
"""Some variables are hard to move."""
WEAK_SHARE = 0.25

MASKING = 0.6
"""Of the chance to pass a change on that dilution takes, the part that is lost in every trial."""
LEAST_HIDDEN = 0.03
"""The chance that even a sole cause never shows."""
MASKING_EVENNESS = 1.5
"""The concentration of a beta prior on each target's own masking. Some can hardly be moved."""
_MASKING_LEVELS = np.linspace(0, 1, 7).clip(0.01, 0.98)

READINGS_PER_ERROR = Noise(missed=30, invented=100, contrary=50)
LEAST_ERROR, MOST_ERROR = 0.002, 0.4


class FirstGuess:
    """Edges and signs before the readings, with as much trust as the sampled graphs bear out."""

    def __init__(self, prior: Floats, activating: Floats, tested: Floats) -> None:
        self._prior, self._activating = prior, activating
        self._open = (prior > 0) & (prior < 1) & off_diagonal(len(prior))
        log_odds, sign_log_odds = logit(np.clip([prior, activating], 1e-9, 1 - 1e-9))
        guessed = log_odds - tested
        usual = logit(sigmoid(guessed[self._open]).mean()) if self._open.any() else 0
        yes, no = np.maximum(guessed - usual, 0), np.minimum(guessed - usual, 0)
        one, said = np.ones_like(prior), (yes + no) * self._open
        features = np.array([one, yes, no, np.clip(guessed + 1, 0, 1), -said, said.T - said])
        self._edge_features = features * self._open
        weights = [DENSITY, TRUST_IN_YES, TRUST_IN_NO, TRUST_IN_LIKELY, USELESS, REVERSED]
        # Doubt about the weights draws chances towards one half. This much undoes that.
        variance = np.tensordot([each.spread**2 for each in weights], self._edge_features**2, 1)
        variance += SOURCE_SPREAD**2 + TARGET_SPREAD**2
        offset = log_odds + np.minimum(1.5 * variance, 3) * (prior - 0.5)
        self._edges = Regression(offset, weights, SOURCE_SPREAD, TARGET_SPREAD)

        self._open_signs = (activating > 0) & (activating < 1)
        self._sign_features = np.array([one, sign_log_odds])
        self._signs = Regression(sign_log_odds, [ACTIVATING, TRUST_IN_SIGN], SOURCE_SIGN_SPREAD)

    def edges(self) -> Floats:
        return np.where(self._open, sigmoid(self._edges.log_odds(self._edge_features)), self._prior)

    def activating(self) -> Floats:
        learnt = sigmoid(self._signs.log_odds(self._sign_features))
        return np.where(self._open_signs, learnt, self._activating)

    def learn(
        self, activates: Mask, inhibits: Mask, masking: Floats, rng: np.random.Generator
    ) -> None:
        """From the edges that show, and each target's share of those that never do."""
        showing = activates | inhibits
        self._edges.redraw(self._edge_features, showing & self._open, self._open, rng, masking)
        signed = showing & self._open_signs
        self._signs.redraw(self._sign_features, activates & signed, signed, rng)


class Passing:
    """How readily edges pass a change on: by target, strength, and whether it is the first step."""

    def __init__(self, size: int) -> None:
        first, strong = np.tile([0, 1], STRENGTHS), np.repeat([0, 1], 2)
        one = np.ones((size, 2 * STRENGTHS))
        self._undiluted = np.array([one, one * first, one * (strong - 1 + WEAK_SHARE), 0 * one])
        weights = [PASSING, FIRST_STEP, UNEVENNESS, DILUTION]
        self._regression = Regression(0 * one, weights, TARGET_PASSING_SPREAD)

    def log_odds(self) -> Floats:
        """For a sole cause."""
        return self._regression.log_odds(self._undiluted).reshape(-1, STRENGTHS, 2)

    def dilution(self) -> float:
        return float(self._regression.weights[-1])

    def masking(self, causes: Floats) -> Floats:
        """The usual share of edges that never show, for targets with this many causes."""
        alone = self._regression.weights[0]
        lost = sigmoid(alone) - sigmoid(alone + self.dilution() * np.log(np.maximum(causes, 1)))
        return np.asarray(LEAST_HIDDEN + MASKING * np.maximum(lost, 0))

    def learn(self, causes: Floats, tally: Tally, rng: np.random.Generator) -> None:
        features = self._undiluted.copy()
        features[-1] = np.log(np.maximum(causes, 1))[:, None]
        counts = tally.passed.reshape(len(causes), -1, 2)
        self._regression.redraw(features, counts[..., 1], counts.sum(axis=-1), rng)


def drawn_masking(usual: Floats, p: Floats, showing: Mask, rng: np.random.Generator) -> Floats:
    """Each target's chance that an edge into it never shows, given those that do show."""
    steps = np.arange(len(_MASKING_LEVELS) - 1)[:, None]
    more = (steps + MASKING_EVENNESS * usual) / (steps + 1)
    fewer = (steps[::-1] + MASKING_EVENNESS * (1 - usual)) / (steps[::-1] + 1)
    beta_binomial = np.cumsum(np.log([np.ones_like(usual), *(more / fewer)]), axis=0)
    shows = np.multiply.outer(1 - _MASKING_LEVELS, p)
    fit = np.log(np.where(showing, shows, 1 - shows)).sum(axis=1)
    drawn = np.argmax(beta_binomial + fit + rng.gumbel(size=fit.shape), axis=0)
    return np.asarray(_MASKING_LEVELS[drawn])


def learnt_noise(tally: Tally, rng: np.random.Generator) -> Noise:
    (still, invented), (missed, seen) = tally.read_changed
    agreeing, contrary = tally.contrary
    wrong, right = np.array([missed, invented, contrary]), np.array([seen, still, agreeing])
    rates = rng.beta(wrong + 1, right + READINGS_PER_ERROR)
    return Noise(*rates.clip(LEAST_ERROR, MOST_ERROR).tolist())
