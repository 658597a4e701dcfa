"""What the columns say of each pair."""

from collections.abc import Sequence

import numpy as np

from igda.graphs.arrays import Floats
from igda.graphs.data.bases import as_effect
from igda.graphs.data.columns import Column


def pair_statistics(columns: Sequence[Column]) -> Floats:
    scores = np.array([as_effect(column)[:, 0] for column in columns])
    correlation = np.corrcoef(scores)
    precision = np.linalg.inv(correlation + 0.05 * np.eye(len(columns)))
    partial = precision / np.sqrt(np.outer(*[np.diag(precision)] * 2))
    association, direct = np.abs([correlation, partial]) * np.sqrt(scores.shape[1])
    link = (direct > 3).astype(float)
    layers = np.array([np.arcsinh(association), np.arcsinh(direct), link, np.zeros_like(link)])
    layers[:, np.eye(len(columns), dtype=bool)] = np.nan
    return layers
