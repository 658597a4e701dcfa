"""Whether one variable helps to predict another, with some others held fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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

RIDGE = 1e-3
"""Keeps regressions defined when columns repeat each other."""


@dataclass(frozen=True)
class Basis:
    """A column as a few uncorrelated curves, so that least squares finds bent relations too."""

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


class Regressions:
    """All regressions among the variables, from one matrix of products of their curves."""

    def __init__(self, bases: Sequence[Basis]) -> None:
        self.bases = bases
        self._widths = np.array([each.cause.shape[1] for each in bases])
        self._starts = np.cumsum(self._widths) - self._widths
        curves = np.hstack([each.cause for each in bases])
        curves /= np.linalg.norm(curves, axis=0)
        self._products = curves.T @ curves

    @cached_property
    def shared_rows(self) -> Floats:
        known = np.array([each.known for each in self.bases], float)
        return np.asarray(known @ known.T)

    def z_scores(self, target: int, given: Sequence[int] = ()) -> Floats:
        """How clearly each variable adds to the given ones: about normal if it adds nothing."""
        outputs = self._starts[target] + np.arange(self.bases[target].effect.shape[1])
        held = self._curves_of(given)
        root = np.linalg.cholesky(self._products[np.ix_(held, held)] + RIDGE * np.eye(len(held)))
        explained = np.linalg.solve(root, self._products[held])
        left = self._products[outputs] - explained[:, outputs].T @ explained
        spread = np.linalg.cholesky(left[:, outputs] + RIDGE * np.eye(len(outputs)))
        # A variable's curves stay nearly uncorrelated, so their shares are simply added.
        shares = (np.linalg.solve(spread, left) ** 2).sum(axis=0)
        shares /= 1 + RIDGE - (explained**2).sum(axis=0)
        shared = self.shared_rows[target]
        own = np.diag(self.shared_rows)
        rows = (
            own * own[target] / np.maximum(shared, 1) * np.maximum(1 - len(held) / own[target], 0)
        )
        chi_square = rows * np.add.reduceat(shares, self._starts)
        z = _wilson_hilferty(chi_square, self._widths * len(outputs))
        z[[target, *given]] = -np.inf
        return z

    def _curves_of(self, variables: Sequence[int]) -> Ints:
        spans = (range(self._starts[v], self._starts[v] + self._widths[v]) for v in variables)
        return np.array([curve for span in spans for curve in span], int)


def _wilson_hilferty(chi_square: Floats, freedom: Ints) -> Floats:
    """A chi-square as a z-score, which unlike its p-value never rounds to nothing."""
    variance = 2 / (9 * freedom)
    return np.asarray((np.cbrt(chi_square / freedom) - 1 + variance) / np.sqrt(variance))
