"""Whether one variable helps to predict another, with some others held fixed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from igda.graphs.arrays import Floats, Ints
from igda.graphs.data.bases import Basis

RIDGE = 1e-3
"""Keeps regressions defined when columns repeat each other."""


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
