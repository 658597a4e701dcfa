"""How well each set of candidate causes explains a variable, as a log Bayes factor against none.

A set is a bit mask over the candidates, and indexes the array of scores.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, logsumexp

from igda.graphs.arrays import Floats, Ints
from igda.graphs.data.bases import Basis

LINE_VARIANCE = 0.1
BEND_VARIANCE = 0.02
CATEGORY_VARIANCE = 0.03
"""The prior variances of a curve's weight, in units of the noise."""
NOISE_FLOOR = 0.01
CATEGORY_FLOOR = 0.3
LARGEST_TABLE = 4
CONCENTRATIONS = (1.0, 5.0, 25.0)


def additive_scores(effect: Basis, causes: Sequence[Basis]) -> Floats:
    """Bayesian least squares on the causes' curves."""
    curves = np.hstack([*(each.cause for each in causes), effect.effect])[effect.known]
    curves -= curves.mean(axis=0)
    rows, outputs = len(curves), effect.effect.shape[1]
    variances = np.concatenate([_variances(each, effect) for each in causes])
    floor = CATEGORY_FLOOR if effect.categorical else NOISE_FLOOR
    ridge = np.append(1 / variances, np.full(outputs, floor * rows))
    scale = np.append(np.sqrt(variances), np.ones(outputs))
    products = ((curves.T @ curves + np.diag(ridge)) * np.outer(scale, scale))[None]
    cost = np.zeros(1)
    for cause in causes:  # Each doubles the sets: those without it, then those with it.
        width = cause.cause.shape[1]
        own, across = products[:, :width, :width], products[:, :width, width:]
        rest = products[:, width:, width:]
        products = np.concatenate([rest, rest - across.mT @ np.linalg.solve(own, across)])
        cost = np.concatenate([cost, cost + np.linalg.slogdet(own)[1]])
    left = np.linalg.slogdet(products)[1]
    return np.asarray(((rows - 1) * (1 + floor) * (left[0] - left) - outputs * cost) / 2)


def _variances(cause: Basis, effect: Basis) -> Floats:
    width = cause.cause.shape[1]
    if cause.categorical:
        return np.full(width, CATEGORY_VARIANCE)
    return np.array([LINE_VARIANCE] + [BEND_VARIANCE] * (width - 1))


def table_scores(effect: Basis, causes: Sequence[Basis]) -> Floats:
    """A distribution for each combination of the causes' levels, drawn around the overall one."""
    levels = np.unique(effect.levels[effect.known], return_inverse=True)[1]
    overall = np.bincount(levels) / len(levels)
    columns = [each.levels[effect.known] for each in causes]
    sizes = [column.max() + 1 for column in columns]
    # Looking these up is far quicker than computing them for every cell of every table.
    weights = np.outer(CONCENTRATIONS, np.append(overall, 1))[..., None]
    rising = gammaln(weights + np.arange(len(levels) + 1)) - gammaln(weights)
    each_level = np.arange(len(overall))
    fits = np.full((2 ** len(causes), len(CONCENTRATIONS)), -np.inf)

    def score(members: int, cells: Ints, size: int) -> None:
        counts = np.bincount(cells, minlength=size).reshape(-1, len(overall))
        fits[members] = rising[:, each_level, counts].sum(axis=(1, 2))
        fits[members] -= rising[:, -1, counts.sum(axis=1)].sum(axis=1)
        if members.bit_count() < LARGEST_TABLE:
            for new in range(members.bit_length(), len(causes)):
                score(members | 1 << new, cells + size * columns[new], size * sizes[new])

    score(0, levels, len(overall))
    scores = logsumexp(fits, axis=1)
    return np.asarray(scores - scores[0])
