"""Which edges the graphs that fit the data have, and what that says of each pair.

A set of causes is a bit mask over a variable's candidates, and indexes its array of scores. A score
is how well the set explains the variable, as a log Bayes factor against no causes.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, logsumexp

from igda.graphs.arrays import Floats, Ints
from igda.graphs.data.columns import FEWEST_VALUES, Column
from igda.graphs.data.orders import Family, edge_shares
from igda.graphs.data.regressions import Basis, Regressions, basis

CANDIDATES = 10
CHOSEN_IN_TURN = 7
"""The other candidates are the closest relatives, which a stand-in may have pushed aside."""
LEAST_Z = 2.0
CAUSES_PER_VARIABLE = 2.0
BINNED_WEIGHT = 0.25
"""Tables see numbers only in bins, and often get their direction wrong."""
LINE_VARIANCE = 0.1
BEND_VARIANCE = 0.02
CATEGORY_VARIANCE = 0.03
"""The prior variances of a curve's weight, in units of the noise."""
NOISE_FLOOR = 0.01
CATEGORY_FLOOR = 0.3
LARGEST_TABLE = 4
CONCENTRATIONS = (1.0, 5.0, 25.0)


def pair_statistics(columns: Sequence[Column]) -> Floats:
    """The layers that `observations.STATISTICS` describes."""
    regressions = Regressions([basis(column) for column in columns])
    shares = fitting_shares(regressions, regressions.bases)
    alone = np.array([regressions.z_scores(target) for target in range(len(columns))])
    held = np.array([_given_causes(regressions, *each) for each in enumerate(shares.T)])
    # Of two variables with no edge, the later one owes nothing to the other, given its causes.
    z = np.array([np.maximum(alone, alone.T), np.minimum(held, held.T)])
    layers = np.array([*np.arcsinh(np.maximum(z, 0)), shares + shares.T, shares - shares.T])
    layers[:, regressions.shared_rows < FEWEST_VALUES] = np.nan
    layers[:, np.eye(len(columns), dtype=bool)] = np.nan
    return layers


def _given_causes(regressions: Regressions, target: int, shares: Floats) -> Floats:
    causes = np.flatnonzero(shares > 0.5).tolist()
    z = regressions.z_scores(target, causes)
    for cause in causes:
        z[cause] = regressions.z_scores(target, [c for c in causes if c != cause])[cause]
    return z


def fitting_shares(regressions: Regressions, effects: Sequence[Basis]) -> Floats:
    """A mix of two models: smooth effects that add up, and tables that allow interactions.

    `effects` are the variables on the rows where each follows its own causes.
    """
    causes = regressions.bases
    size = len(causes)
    candidates = [_candidates(regressions, target) for target in range(size)]
    members = np.bitwise_count(np.arange(2 ** len(candidates[0])))
    sparsity = members * np.log(min(CAUSES_PER_VARIABLE / size, 0.5))
    additive, tables = [
        edge_shares(
            [
                Family(own, sparsity + scores(effect, [causes[cause] for cause in own]))
                for effect, own in zip(effects, candidates, strict=True)
            ]
        )
        for scores in (additive_scores, table_scores)
    ]
    categorical = np.array([each.categorical for each in causes])
    weight = np.where(np.outer(categorical, categorical), 0.5, BINNED_WEIGHT)
    return np.asarray(additive + weight * (tables - additive))


def _candidates(regressions: Regressions, target: int) -> Ints:
    alone = z = regressions.z_scores(target)
    chosen: list[int] = []
    while len(chosen) < CHOSEN_IN_TURN and z.max() > LEAST_Z:
        chosen.append(int(z.argmax()))
        z = regressions.z_scores(target, chosen)
    relatives = np.argsort(-alone, kind="stable").tolist()
    relatives.remove(target)
    return np.array([*dict.fromkeys(chosen + relatives)][:CANDIDATES])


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
