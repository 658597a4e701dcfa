"""A logistic regression whose coefficients are drawn along with the graph."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Mask


class Weight(NamedTuple):
    """What is expected of a weight before any result."""

    usual: float
    spread: float
    least: float = -np.inf
    most: float = np.inf
    tail: float = 4
    """Its prior's degrees of freedom. Heavy tails let results overrule it."""


class Regression:
    """The log-odds of a table: an offset, weighted features, and effects of rows and columns."""

    def __init__(
        self,
        offset: Floats,
        priors: Sequence[Weight],
        row_spread: float = 0,
        column_spread: float = 0,
    ) -> None:
        self.weights = np.array([prior.usual for prior in priors], dtype=float)
        self._offset, self._priors = offset, priors
        self._rows, self._columns = np.zeros((len(offset), 1)), np.zeros((1, offset.shape[1]))
        self._effects = [(self._rows, 1, row_spread), (self._columns, 0, column_spread)]

    def log_odds(self, features: Floats) -> Floats:
        weighted = (self.weights @ features.reshape(len(features), -1)).reshape(self._offset.shape)
        return np.asarray(self._offset + weighted + self._rows + self._columns)

    def redraw(
        self,
        features: Floats,
        yeses: Floats | Mask,
        totals: Floats | Mask,
        rng: np.random.Generator,
        unseen: Floats | float = 0,
    ) -> None:
        """One Metropolis step for each coefficient. `unseen` is the share of yeses read as noes."""
        yeses, totals = yeses.astype(float), totals.astype(float)
        noes = totals - yeses

        def log_likelihood(log_odds: Floats) -> Floats:
            odds = np.exp(log_odds)
            return yeses * log_odds - totals * np.log1p(odds) + noes * np.log1p(unseen * odds)

        log_odds = self.log_odds(features)
        fit = log_likelihood(log_odds)
        # The counts alone set the size of the steps, so that a step is as likely as its reverse.
        information = 0.3 * yeses
        for index, (feature, prior) in enumerate(zip(features, self._priors, strict=True)):
            certainty = np.vdot(information, feature**2) + prior.spread**-2
            old, step = self.weights[index], 2 * rng.standard_normal() / np.sqrt(certainty)
            moved = log_odds + step * feature
            new_fit = log_likelihood(moved)
            gain = (new_fit - fit).sum() + _log_prior(old + step, prior) - _log_prior(old, prior)
            if gain > -rng.standard_exponential():
                self.weights[index], log_odds, fit = old + step, moved, new_fit
        for effects, axis, spread in self._effects:
            if not spread:
                continue
            certainties = information.sum(axis=axis, keepdims=True) + spread**-2
            steps = 2 * rng.standard_normal(effects.shape) / np.sqrt(certainties)
            new_fit = log_likelihood(log_odds + steps)
            gains = (new_fit - fit).sum(axis=axis, keepdims=True)
            gains -= steps * (2 * effects + steps) / (2 * spread**2)
            taken = gains > -rng.standard_exponential(effects.shape)
            effects += steps * taken
            log_odds, fit = log_odds + steps * taken, np.where(taken, new_fit, fit)


def _log_prior(value: float, prior: Weight) -> float:
    if not prior.least <= value <= prior.most:
        return -np.inf
    distance = (value - prior.usual) / prior.spread
    return -(prior.tail + 1) / 2 * math.log1p(distance**2 / prior.tail)
