"""Bayesian logistic regression with an effect for each source and each target.

The posterior is taken as normal around its mode (Laplace). Coefficients are one vector: the shared
weights, then the source effects, then the target effects. The effects have heavy tails, so that
one hub does not pass for a dense graph.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask, sigmoid

TAIL = 1
"""The degrees of freedom of the effects' priors."""
MAX_STEPS = 50
TOLERANCE = 0.02
"""Newton's method stops after a step that promised less log-probability than this."""


@dataclass(frozen=True)
class Pairs:
    """The tested pairs, in order of source, with one column of `features` each."""

    size: int
    features: Floats
    sources: Ints
    targets: Ints
    teaches_target: Mask
    result_log_odds: Floats

    def log_odds(self, coefficients: Floats) -> Floats:
        shared, source, target = split(coefficients, self.size)
        effects = source[self.sources] + target[self.targets] * self.teaches_target
        return shared @ self.features + effects

    def summed(self, values: Floats) -> Floats:
        """For each coefficient, the sum of these values times its feature."""
        row = values[None]
        return np.concatenate([self.features @ values, *self.by_source(row), *self.by_target(row)])

    def by_source(self, rows: Floats) -> Floats:
        tested, starts = self._runs_of_sources
        sums = np.zeros((len(rows), self.size))
        sums[:, tested] = np.add.reduceat(rows, starts, axis=1)
        return sums

    def by_target(self, rows: Floats) -> Floats:
        width = self.size + 1
        bins = np.where(self.teaches_target, self.targets, self.size)
        bins = np.add.outer(np.arange(len(rows)) * width, bins)
        sums = np.bincount(bins.ravel(), rows.ravel(), len(rows) * width)
        return sums.astype(float).reshape(-1, width)[:, :-1]

    @cached_property
    def _runs_of_sources(self) -> tuple[Ints, Ints]:
        return np.unique(self.sources, return_index=True)


class Normal(NamedTuple):
    mean: Floats
    spread: Floats

    def for_size(self, size: int) -> "Normal":
        """With the last two, of a source's effect and a target's, repeated for each variable."""
        times = [*[1] * (len(self.mean) - 2), size, size]
        return Normal(self.mean.repeat(times), self.spread.repeat(times))


class Posterior(NamedTuple):
    mode: Floats
    support: float
    """The log marginal likelihood, up to a constant that depends on the results alone."""
    precision: "Precision"

    @property
    def shared_covariance(self) -> Floats:
        effects = 2 * len(self.precision.targets)
        return self.precision.covariance(len(self.mode) - effects)


def split(coefficients: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    return coefficients[: -2 * size], coefficients[-2 * size : -size], coefficients[-size:]


def regress(seen: Pairs, prior: Normal, useless_below: float = -np.inf) -> Posterior:
    """It gives up early if its support is far from reaching `useless_below`."""
    mode = prior.mean
    log_odds = seen.log_odds(mode)
    height = _log_posterior(seen, prior, mode, log_odds)
    for _ in range(MAX_STEPS):
        before, after = sigmoid(log_odds), sigmoid(log_odds + seen.result_log_odds)
        near = normal_near(mode, prior, seen.size)
        gradient = seen.summed(after - before) - (mode - near.mean) / near.spread**2
        # A doubtful result can bend the likelihood the wrong way; it then adds no certainty.
        certainty = np.maximum(before * (1 - before) - after * (1 - after), 0)
        precision = Precision(seen, near, certainty)
        step = precision.solve(gradient)
        promised = step @ gradient / 2
        while True:
            log_odds = seen.log_odds(mode + step)
            reached = _log_posterior(seen, prior, mode + step, log_odds)
            if not reached < height:
                break
            step /= 2
        mode, height = mode + step, reached
        support = height - precision.log_determinant() / 2 - np.log(prior.spread).sum()
        if promised < TOLERANCE or support + 4 * promised < useless_below:
            break
    return Posterior(mode, float(support), precision)


def normal_near(at: Floats, prior: Normal, size: int) -> Normal:
    """The normal prior that pulls on these coefficients as the real one does."""
    spread, effects = prior.spread.copy(), slice(-2 * size, None)
    spread[effects] = np.sqrt(spread[effects] ** 2 + at[effects] ** 2 / (TAIL + 1))
    return Normal(prior.mean, spread)


def _log_posterior(seen: Pairs, prior: Normal, at: Floats, log_odds: Floats) -> float:
    likelihood = _softplus(log_odds + seen.result_log_odds) - _softplus(log_odds)
    distances, effects = ((at - prior.mean) / prior.spread) ** 2, slice(-2 * seen.size, None)
    distances[effects] = (TAIL + 1) * np.log1p(distances[effects] / (TAIL + 1))
    return float(likelihood.sum() - distances.sum() / 2)


def _softplus(values: Floats) -> Floats:
    # The same as np.logaddexp(0, values), which is several times slower.
    return np.asarray(np.maximum(values, 0) + np.log(1 + np.exp(-np.abs(values))))


class Precision:
    """The posterior's precision. The target effects are a diagonal block, and are eliminated."""

    def __init__(self, seen: Pairs, prior: Normal, certainty: Floats) -> None:
        weighted = seen.features * certainty
        by_source = seen.by_source(weighted)
        by_pair = np.zeros((seen.size, seen.size))
        by_pair[seen.sources, seen.targets] = certainty * seen.teaches_target
        count = len(weighted)
        rest = np.diag(prior.spread[: -seen.size] ** -2)
        rest[:count, :count] += weighted @ seen.features.T
        rest[:count, count:], rest[count:, :count] = by_source, by_source.T
        rest[count:, count:] += np.diag(np.bincount(seen.sources, certainty, seen.size))
        self.targets = by_pair.sum(axis=0) + prior.spread[-seen.size :] ** -2
        self.coupling = np.vstack([seen.by_target(weighted), by_pair])
        scaled = self.coupling / np.sqrt(self.targets)
        self.rest = rest - scaled @ scaled.T

    def solve(self, vector: Floats) -> Floats:
        rest, targets = vector[: len(self.rest)], vector[len(self.rest) :]
        rest = np.linalg.solve(self.rest, rest - self.coupling @ (targets / self.targets))
        return np.concatenate([rest, (targets - rest @ self.coupling) / self.targets])

    def log_determinant(self) -> float:
        return float(np.linalg.slogdet(self.rest)[1] + np.log(self.targets).sum())

    def covariance(self, count: int) -> Floats:
        """Of the first `count` coefficients."""
        return np.asarray(np.linalg.solve(self.rest, np.eye(len(self.rest), count))[:count])
