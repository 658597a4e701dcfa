"""Each column as a few uncorrelated curves, so that least squares finds bent relations too."""

import numpy as np
from scipy.interpolate import BSpline
from scipy.stats import norm, rankdata

from igda.graphs.arrays import Floats
from igda.graphs.data.columns import Column

CURVES = 4
ROWS_PER_CURVE = 15
"""A short column gets fewer curves, down to a line."""


def as_cause(column: Column) -> Floats:
    """Indicators of the categories, or splines of the ranks. A missing cell is 0, their mean."""
    known = column.values[~np.isnan(column.values)]
    if column.categorical:
        return _standardised(column, known[:, None] == np.unique(known))
    curves = int(np.clip(len(known) // ROWS_PER_CURVE, 1, CURVES))
    degree = min(curves, 3)
    knots = np.pad(np.linspace(0, 1, curves - degree + 2), degree, mode="edge")
    splines = BSpline.design_matrix(_quantiles(known), knots, degree).toarray()
    return _standardised(column, splines)


def as_effect(column: Column) -> Floats:
    """Indicators of the categories, or the normal scores of the ranks."""
    if column.categorical:
        return as_cause(column)
    known = column.values[~np.isnan(column.values)]
    return _standardised(column, norm.ppf(_quantiles(known))[:, None])


def _quantiles(known: Floats) -> Floats:
    return np.asarray((rankdata(known) - 0.5) / len(known))


def _standardised(column: Column, curves: Floats) -> Floats:
    """The same span, with mean 0, variance 1 and no correlation over the rows that have a value."""
    left, sizes, _ = np.linalg.svd(curves - curves.mean(axis=0), full_matrices=False)
    independent = left[:, sizes > 1e-8] * np.sqrt(len(curves))
    basis = np.zeros((len(column.values), independent.shape[1]))
    basis[~np.isnan(column.values)] = independent
    return basis
