"""Bayesian logistic regression with an effect for each source and each target.

The posterior is taken as normal around its mode (Laplace). Coefficients are one vector: the shared
weights, then the source effects, then the target effects.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask, sigmoid

MAX_STEPS = 50
TOLERANCE = 0.01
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

    def by_source(self, rows: Floats) -> Floats:
        starts = np.searchsorted(self.sources, np.arange(self.size + 1))
        tested = np.diff(starts) > 0
        sums = np.zeros((len(rows), self.size))
        sums[:, tested] = np.add.reduceat(rows, starts[:-1][tested], axis=1)
        return sums

    def by_target(self, rows: Floats) -> Floats:
        bins = np.where(self.teaches_target, self.targets, self.size)
        return np.array([np.bincount(bins, row, self.size + 1)[:-1] for row in rows], dtype=float)


class Normal(NamedTuple):
    mean: Floats
    spread: Floats


class Posterior(NamedTuple):
    mode: Floats
    shared_covariance: Floats
    support: float
    """The log marginal likelihood, up to a constant that depends on the results alone."""


def split(coefficients: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    return coefficients[: -2 * size], coefficients[-2 * size : -size], coefficients[-size:]


def regress(seen: Pairs, prior: Normal) -> Posterior:
    mode = prior.mean
    log_odds = seen.log_odds(mode)
    height = _log_posterior(seen, prior, mode, log_odds)
    for _ in range(MAX_STEPS):
        before, after = sigmoid(log_odds), sigmoid(log_odds + seen.result_log_odds)
        gradient = _gradient(seen, after - before) - (mode - prior.mean) / prior.spread**2
        # A doubtful result can bend the likelihood the wrong way; it then adds no certainty.
        certainty = np.maximum(before * (1 - before) - after * (1 - after), 0)
        precision = _Precision(seen, prior, certainty)
        step = precision.solve(gradient)
        promised = step @ gradient / 2
        while True:
            log_odds = seen.log_odds(mode + step)
            reached = _log_posterior(seen, prior, mode + step, log_odds)
            if not reached < height:
                break
            step /= 2
        mode, height = mode + step, reached
        if promised < TOLERANCE:
            break
    support = height - precision.log_determinant() / 2 - np.log(prior.spread).sum()
    return Posterior(mode, precision.covariance(len(seen.features)), float(support))


def _log_posterior(seen: Pairs, prior: Normal, at: Floats, log_odds: Floats) -> float:
    likelihood = _softplus(log_odds + seen.result_log_odds) - _softplus(log_odds)
    return float(likelihood.sum() - (((at - prior.mean) / prior.spread) ** 2).sum() / 2)


def _softplus(values: Floats) -> Floats:
    # The same as np.logaddexp(0, values), which is several times slower.
    return np.asarray(np.maximum(values, 0) + np.log(1 + np.exp(-np.abs(values))))


def _gradient(seen: Pairs, surprise: Floats) -> Floats:
    row = surprise[None]
    return np.concatenate([seen.features @ surprise, *seen.by_source(row), *seen.by_target(row)])


class _Precision:
    """The posterior's precision. The target effects are a diagonal block, and are eliminated."""

    def __init__(self, seen: Pairs, prior: Normal, certainty: Floats) -> None:
        weighted = seen.features * certainty
        by_source = seen.by_source(weighted)
        by_pair = np.zeros((seen.size, seen.size))
        by_pair[seen.sources, seen.targets] = certainty * seen.teaches_target
        sources = np.diag(seen.by_source(certainty[None])[0])
        rest = np.block([[weighted @ seen.features.T, by_source], [by_source.T, sources]])
        rest[np.diag_indices_from(rest)] += prior.spread[: -seen.size] ** -2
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
