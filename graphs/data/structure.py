"""Which edges the graphs that fit the data have."""

from collections.abc import Sequence

import numpy as np

from igda.graphs.arrays import Floats, Ints
from igda.graphs.data.bases import Basis
from igda.graphs.data.dependence import Regressions
from igda.graphs.data.families import additive_scores, table_scores
from igda.graphs.data.orders import Family, edge_shares

CANDIDATES = 10
CHOSEN_IN_TURN = 7
"""The other candidates are the closest relatives, which a stand-in may have pushed aside."""
LEAST_Z = 2.0
CAUSES_PER_VARIABLE = 2.0
BINNED_WEIGHT = 0.25
"""Tables see numbers only in bins, and often get their direction wrong."""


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
