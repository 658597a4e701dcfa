"""What the columns say of each pair."""

from collections.abc import Sequence

import numpy as np

from igda.graphs.arrays import Floats
from igda.graphs.data.bases import basis
from igda.graphs.data.columns import FEWEST_VALUES, Column
from igda.graphs.data.dependence import Regressions
from igda.graphs.data.structure import fitting_shares


def pair_statistics(columns: Sequence[Column]) -> Floats:
    """The layers that `measurements.STATISTICS` describes."""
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
