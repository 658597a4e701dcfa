"""The priors of the weights, fitted so that each stance best foresees its own judges' open pairs.

The loss is the log loss on untested pairs, after the regression has seen the tested ones. Its
gradient passes through the regression's mode by the implicit function theorem.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask, sigmoid
from igda.graphs.belief import Calibrated
from igda.graphs.belief.regression import Normal, Pairs, normal_near, regress
from igda.graphs.belief.stances import Constants

STEPS, BATCH, RATE = 1200, 32, 0.06
MEAN_RIDGE, SPREAD_RIDGE = 1e-5, 8e-4
"""These hold the means that the lessons leave free near 0, and such spreads near `USUAL_SPREAD`."""
USUAL_SPREAD = 0.4


class Lesson(NamedTuple):
    places: tuple[Ints, Ints]
    """In the table: of each coefficient's prior mean, and of its spread."""
    tested: Pairs
    untested: Pairs
    truth: Mask
    """Of the untested pairs."""
    scale: float
    """So that a lesson with many edges left to find counts no more than one with few."""


class Table:
    """All means, and the logarithms of all spreads, as one vector. Its first value stays 0."""

    def __init__(self, constants: Constants) -> None:
        self._places = constants.model_copy(deep=True)
        values, is_spread = [0.0], [False]
        for numbers, name, spread in _cells(self._places):
            values.append(np.log(numbers[name]) if spread else numbers[name])
            is_spread.append(spread)
            numbers[name] = len(values) - 1
        self.values, self.is_spread = np.array(values), np.array(is_spread)

    def lesson(self, belief: Calibrated, stance: str, truth: Mask) -> Lesson:
        evidence = belief.evidence
        names, places = self._places.stance(stance, reliance=evidence.observed is not None)
        means, spreads = (each.astype(int) for each in places.for_size(len(truth)))
        tested, untested = (belief.pairs(m, names) for m in (evidence.tested, evidence.unknown))
        scale = 1 / (belief.probabilities[evidence.unknown].sum() + 5)
        return Lesson((means, spreads), tested, untested, truth[evidence.unknown], scale)

    def constants(self) -> Constants:
        constants = self._places.model_copy(deep=True)
        for numbers, name, spread in _cells(constants):
            value = self.values[int(numbers[name])]
            numbers[name] = round(float(np.exp(value) if spread else value), 2)
        return constants


def _cells(constants: Constants) -> Iterator[tuple[dict[str, float], str, bool]]:
    for priors in (*constants.stances.values(), constants.every_stance, constants.data):
        yield from ((priors.means, name, False) for name in priors.means)
        yield from ((priors.spreads, name, True) for name in priors.spreads)


def descend(table: Table, lessons: Sequence[Lesson], chances: Floats) -> None:
    """Adam, on lessons drawn with these chances."""
    rng = np.random.default_rng(0)
    usual = np.where(table.is_spread, np.log(USUAL_SPREAD), 0)
    ridge = np.where(table.is_spread, SPREAD_RIDGE, MEAN_RIDGE)
    mean, square = np.zeros((2, len(usual)))
    for step in range(1, STEPS + 1):
        gradient = ridge * (table.values - usual)
        for drawn in rng.choice(len(lessons), BATCH, p=chances).tolist():
            gradient += gradient_of(lessons[drawn], table.values) / BATCH
        gradient[0] = 0
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        table.values -= RATE * (1 - step / STEPS) * direction


def gradient_of(lesson: Lesson, values: Floats) -> Floats:
    means, spreads = lesson.places
    prior = Normal(values[means], np.exp(values[spreads]))
    posterior = regress(lesson.tested, prior)
    near = normal_near(posterior.mode, prior, lesson.tested.size)
    surprise = sigmoid(lesson.untested.log_odds(posterior.mode)) - lesson.truth
    by_mean = posterior.precision.solve(lesson.untested.summed(surprise)) / near.spread**2
    by_spread = 2 * by_mean * (posterior.mode - prior.mean) * (prior.spread / near.spread) ** 2
    summed = np.bincount(np.r_[means, spreads], np.r_[by_mean, by_spread], len(values))
    return np.asarray(lesson.scale * summed, float)
