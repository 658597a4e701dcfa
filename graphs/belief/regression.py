"""Bayesian logistic regression with an effect for each source and each target (Laplace).

Coefficients are one vector: the shared weights, then the source effects, then the target effects.
"""

from dataclasses import dataclass

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.belief.results import sigmoid

MAX_STEPS = 50
TOLERANCE = 1e-3
"""Newton's method stops once a step promises less log-probability than this."""


@dataclass(frozen=True)
class Observations:
    """The tested pairs, one column of `features` each."""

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

    def by_source(self, values: Floats) -> Floats:
        return np.bincount(self.sources, values, self.size).astype(float)

    def by_target(self, values: Floats) -> Floats:
        return np.bincount(self.targets, values * self.teaches_target, self.size).astype(float)


@dataclass(frozen=True)
class Prior:
    mean: Floats
    spread: Floats


def split(coefficients: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    return coefficients[: -2 * size], coefficients[-2 * size : -size], coefficients[-size:]


class Curvature:
    """The posterior's precision, with the target effects, a diagonal block, eliminated."""

    def __init__(self, seen: Observations, prior: Prior, coefficients: Floats) -> None:
        log_odds = seen.log_odds(coefficients)
        before, after = sigmoid(log_odds), sigmoid(log_odds + seen.result_log_odds)
        # A doubtful result can bend the likelihood the wrong way; it then adds no certainty.
        weight = np.maximum(before * (1 - before) - after * (1 - after), 0)
        weighted = seen.features * weight
        precision = prior.spread**-2
        by_source = np.array([seen.by_source(row) for row in weighted])
        by_pair = np.zeros((seen.size, seen.size))
        by_pair[seen.sources, seen.targets] = weight * seen.teaches_target
        rest = np.diag(precision[: -seen.size]) + np.block(
            [
                [weighted @ seen.features.T, by_source],
                [by_source.T, np.diag(seen.by_source(weight))],
            ]
        )
        self.target = precision[-seen.size :] + seen.by_target(weight)
        self.coupling = np.vstack([[seen.by_target(row) for row in weighted], by_pair])
        scaled = self.coupling / np.sqrt(self.target)
        self.rest = rest - scaled @ scaled.T

    def solve(self, vector: Floats) -> Floats:
        rest, target = vector[: len(self.rest)], vector[len(self.rest) :]
        rest = np.linalg.solve(self.rest, rest - self.coupling @ (target / self.target))
        return np.concatenate([rest, (target - rest @ self.coupling) / self.target])

    def log_determinant(self) -> float:
        return float(np.linalg.slogdet(self.rest)[1] + np.log(self.target).sum())

    def deviations(self, count: int, rng: np.random.Generator) -> Floats:
        """Draws from the posterior, less its mode; one a row."""
        root = np.linalg.cholesky(self.rest)
        rest = np.linalg.solve(root.T, rng.standard_normal((len(root), count))).T
        noise = rng.standard_normal((count, len(self.target))) * np.sqrt(self.target)
        return np.hstack([rest, (noise - rest @ self.coupling) / self.target])


def regress(seen: Observations, prior: Prior) -> tuple[Floats, float]:
    """The likeliest coefficients, and the log marginal likelihood up to a constant."""
    coefficients = prior.mean
    height = _log_posterior(seen, prior, coefficients)
    for _ in range(MAX_STEPS):
        curvature = Curvature(seen, prior, coefficients)
        gradient = _gradient(seen, prior, coefficients)
        step = curvature.solve(gradient)
        if step @ gradient < TOLERANCE:
            break
        while (reached := _log_posterior(seen, prior, coefficients + step)) < height:
            step /= 2
        coefficients, height = coefficients + step, reached
    return coefficients, height - curvature.log_determinant() / 2 - np.log(prior.spread).sum()


def _log_posterior(seen: Observations, prior: Prior, coefficients: Floats) -> float:
    log_odds = seen.log_odds(coefficients)
    likelihood = np.logaddexp(0, log_odds + seen.result_log_odds) - np.logaddexp(0, log_odds)
    return float(likelihood.sum() - (((coefficients - prior.mean) / prior.spread) ** 2).sum() / 2)


def _gradient(seen: Observations, prior: Prior, coefficients: Floats) -> Floats:
    log_odds = seen.log_odds(coefficients)
    surprise = sigmoid(log_odds + seen.result_log_odds) - sigmoid(log_odds)
    pull = [seen.features @ surprise, seen.by_source(surprise), seen.by_target(surprise)]
    return np.concatenate(pull) - (coefficients - prior.mean) / prior.spread**2
