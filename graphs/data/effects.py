"""How a perturbed source moves a target, with the target's other likely causes held fixed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Mask, positions
from igda.graphs.data.bases import Basis, basis
from igda.graphs.data.columns import FEWEST_VALUES, Column
from igda.graphs.data.comparison import compare
from igda.graphs.data.dependence import Regressions
from igda.graphs.data.perturbations import Perturbations
from igda.graphs.data.structure import fitting_shares
from igda.graphs.variables import Edge

LIKELY, POSSIBLE = 0.5, 0.05
"""Shares of the fitting graphs from which a cause is held fixed: in one test, and in another."""
LEAST_MOVE = 0.5
"""How far, in standard deviations, a source must have moved for its effect to be ruled out."""
SUSPICIOUS, NO_SIGN = 0.05, 0.25
"""Levels of the p-values that check a test."""
ROWS_PER_TERM = 10


class Effect(NamedTuple):
    p_none: float = 1.0
    """The p-value for: there is no direct effect."""
    p_relevant: float = 1.0
    """The p-value for: there is a direct effect of at least the relevant size."""


class Effects:
    def __init__(self, perturbations: Perturbations) -> None:
        self._data = perturbations
        self._columns = columns = perturbations.table.columns
        self._index = positions(list(columns))
        self._causes = [basis(column) for column in columns.values()]
        unforced = [
            _unforced(column, perturbations.rows.get(name)) for name, column in columns.items()
        ]
        self._shares = fitting_shares(Regressions(self._causes), unforced)

    def of(self, edge: Edge, relevant: float) -> Effect | None:
        """None if the source was never perturbed, or the target was not measured."""
        if edge.source not in self._data.rows or edge.target not in self._columns:
            return None
        shares = self._shares[:, self._index[edge.target]].copy()
        if edge.source in self._index:
            shares[self._index[edge.source]] = 0
        held = {tuple(np.flatnonzero(shares > least)) for least in (LIKELY, POSSIBLE)}
        tests = [self._test(edge, [self._causes[i] for i in each], relevant) for each in held]
        # The larger p-value holds if either choice of causes is right.
        effect = Effect(*np.max(tests, axis=0).tolist())
        # Holding an effect of the target fixed can fake a change, so some must show without it.
        if effect.p_none < SUSPICIOUS and self._test(edge, [], relevant).p_none > NO_SIGN:
            return Effect()
        return effect

    def _test(self, edge: Edge, held: Sequence[Basis], relevant: float) -> Effect:
        source, target = self._columns.get(edge.source), self._columns[edge.target]
        complete = np.all([~np.isnan(target.values), *(each.known for each in held)], axis=0)
        if source:
            complete &= ~np.isnan(source.values)
        control, perturbed = self._data.controls & complete, self._data.rows[edge.source] & complete
        if min(control.sum(), perturbed.sum()) < FEWEST_VALUES:
            return Effect()
        rows = control | perturbed
        outcome = _on_rows(target, rows).effect[rows]
        if not outcome.size:
            return Effect()

        def source_curves(among: Mask) -> Floats:
            return _on_rows(source, among).cause[rows] if source else np.zeros((rows.sum(), 0))

        causes, shift = _terms(held, rows), perturbed[rows, None].astype(float)
        # Among controls the two may be related for any reason, so that relation is set aside.
        given = np.hstack([causes, source_curves(control)])
        whole = compare(outcome, given, np.hstack([shift, source_curves(perturbed)]))
        p_none = whole.p_none
        # A cause has the same effect whether forced or not. If not, the perturbation may have
        # left the source tied to its own causes, and only the shift can be trusted.
        response = compare(outcome, np.hstack([causes, source_curves(rows)]), shift)
        if response.p_none < SUSPICIOUS:
            p_none = max(p_none, compare(outcome, causes, shift).p_none)
        moved = not source or _movement(source, control, perturbed) >= LEAST_MOVE
        return Effect(p_none, whole.p_at_least(relevant) if moved else 1.0)


def _on_rows(column: Column, rows: Mask) -> Basis:
    return basis(replace(column, values=np.where(rows, column.values, np.nan)))


def _unforced(column: Column, forced: Mask | None) -> Basis:
    """The variable on the rows where it follows its own causes, if it was measured there."""
    if forced is None or np.isnan(column.values[~forced]).all():
        return basis(column)
    return _on_rows(column, ~forced)


def _terms(held: Sequence[Basis], rows: Mask) -> Floats:
    """A constant, the causes' curves, and their products by twos and threes while rows allow."""
    terms = [np.ones((rows.sum(), 1)), *(each.cause[rows] for each in held)]
    for group in (*combinations(held, 2), *combinations(held, 3)):
        product = np.ones((rows.sum(), 1))
        for each in group:
            curves = each.cause if each.categorical else each.cause[:, :2]
            product = (product[:, :, None] * curves[rows, None, :]).reshape(len(product), -1)
        if sum(term.shape[1] for term in [*terms, product]) * ROWS_PER_TERM > rows.sum():
            break
        terms.append(product)
    return np.hstack(terms)


def _movement(source: Column, control: Mask, perturbed: Mask) -> float:
    """The root mean square distance of the perturbed values from the controls' mean."""
    values = _on_rows(source, control | perturbed).effect
    return float(np.sqrt(((values[perturbed] - values[control].mean(axis=0)) ** 2).sum(1).mean()))
