"""Each column as a few uncorrelated curves, so that least squares finds bent relations too."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import ndtri
from scipy.stats import rankdata

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.data.columns import Column

CURVES = 5
ROWS_PER_CURVE = 15
"""A short column gets fewer curves, down to a line."""
BINS = 3


@dataclass(frozen=True)
class Basis:
    known: Mask
    cause: Floats
    """A row for each row of the table. Each curve has mean 0 and variance 1; missing is 0."""
    effect: Floats
    """The curves that a regression explains: all for categories, the first for numbers."""
    levels: Ints
    """The category or the quantile bin; missing is a level of its own."""
    categorical: bool


def basis(column: Column) -> Basis:
    """Indicators of the categories, or the normal scores of the ranks and then splines of them."""
    known = ~np.isnan(column.values)
    values = column.values[known]
    if column.categorical:
        levels = np.unique(values, return_inverse=True)[1]
        curves = np.eye(levels.max() + 1)[levels]
    else:
        quantiles = (rankdata(values) - 0.5) / len(values)
        levels = (quantiles * BINS).astype(int)
        curves = _curves(quantiles)
    curves = _uncorrelated(curves)
    cause = np.zeros((len(known), curves.shape[1]))
    cause[known] = curves
    all_levels = np.full(len(known), levels.max() + 1)
    all_levels[known] = levels
    effect = cause if column.categorical else cause[:, :1]
    return Basis(known, cause, effect, all_levels, column.categorical)


def _curves(quantiles: Floats) -> Floats:
    scores = ndtri(quantiles)
    count = int(np.clip(len(scores) // ROWS_PER_CURVE, 1, CURVES))
    degree = min(count, 3)
    inner = ndtri(np.linspace(0, 1, count - degree + 2)[1:-1])
    reach = np.abs(scores).max() + 1
    knots = np.pad(inner, degree + 1, constant_values=(-reach, reach))
    return np.column_stack([scores, BSpline.design_matrix(scores, knots, degree).toarray()])


def _uncorrelated(curves: Floats) -> Floats:
    """Gram–Schmidt, which unlike a QR factorisation skips a curve that adds nothing."""
    kept = np.ones((len(curves), 1))
    for curve in curves.T:
        rest = curve - kept @ (curve @ kept) / len(curve)
        if rest.std() > 1e-6:
            kept = np.column_stack([kept, rest / rest.std()])
    return kept[:, 1:]
