"""How a perturbed source moves a target, with the target's other likely causes held fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg import orth
from scipy.stats import chi2, ncx2

from igda.graphs.arrays import Floats, Mask, positions
from igda.graphs.data.columns import FEWEST_VALUES, Column
from igda.graphs.data.regressions import Basis, Regressions, basis
from igda.graphs.data.screen import Screen
from igda.graphs.data.structure import fitting_shares
from igda.graphs.variables import Edge

LIKELY, POSSIBLE = 0.5, 0.05
"""Shares of the fitting graphs from which a cause is held fixed: in one test, and in another."""
LEAST_MOVE = 0.5
"""How far, in standard deviations, a source must have moved for its effect to be ruled out."""
SUSPICIOUS, NO_SIGN = 0.05, 0.25
"""Levels of the p-values that check a test."""
ROWS_PER_TERM = 10
FEWEST_SPARE_ROWS = 5
NEGLIGIBLE = 1e-6


class Effect(NamedTuple):
    p_none: float = 1.0
    """The p-value for: there is no direct effect."""
    p_relevant: float = 1.0
    """The p-value for: there is a direct effect of at least the relevant size."""


class Effects:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._columns = columns = screen.columns
        self._index = positions(list(columns))
        self._causes = [basis(column) for column in columns.values()]
        unforced = [_unforced(column, screen.rows.get(name)) for name, column in columns.items()]
        self._shares = fitting_shares(Regressions(self._causes), unforced)

    def of(self, edge: Edge, relevant: float) -> Effect | None:
        """None if the source was never perturbed, or the target was not measured."""
        if edge.source not in self._screen.rows or edge.target not in self._columns:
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
        control = self._screen.controls & complete
        perturbed = self._screen.rows[edge.source] & complete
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


@dataclass(frozen=True)
class Comparison:
    p_none: float = 1.0
    """The p-value for: every tested weight is 0."""
    chi_square: float = 0.0
    freedom: int = 1
    precision: float = 0.0
    """Of the least certain mix of the tested weights; 0 if the given terms can mimic one."""

    def p_at_least(self, size: float) -> float:
        """The p-value for: the tested weights have at least this length."""
        if not self.precision:
            return 1.0
        return float(ncx2.cdf(self.chi_square, self.freedom, size**2 * self.precision))


def compare(outcome: Floats, given: Floats, tested: Floats) -> Comparison:
    """A regression with the tested terms against one without them: a multivariate Wald test."""
    span = orth(given, rcond=NEGLIGIBLE)
    spare = len(outcome) - span.shape[1] - tested.shape[1]
    before, tested = (each - span @ (span.T @ each) for each in (outcome, tested))
    directions, sizes, _ = np.linalg.svd(tested, full_matrices=False)
    directions = directions[:, sizes > NEGLIGIBLE]
    if spare < FEWEST_SPARE_ROWS or not directions.size:
        return Comparison()
    fitted = directions.T @ before
    after = before - directions @ fitted

    def noise(residuals: Floats, weights: Floats) -> Floats:
        spread = (residuals.T * weights) @ residuals / weights.mean() / spare
        return np.asarray(spread + NEGLIGIBLE * np.eye(len(spread)))

    def statistic(spread: Floats) -> float:
        return float(np.trace(np.linalg.solve(spread, fitted.T @ fitted)))

    # The rows that decide the test may be noisier than the rest, so the larger noise counts.
    weightings = (np.ones(len(outcome)), (directions**2).sum(axis=1))
    least = min(statistic(noise(before, weights)) for weights in weightings)
    spread = max((noise(after, weights) for weights in weightings), key=np.trace)
    precision = sizes[-1] ** 2 / np.linalg.eigvalsh(spread)[-1] if sizes[-1] > NEGLIGIBLE else 0
    return Comparison(float(chi2.sf(least, fitted.size)), statistic(spread), fitted.size, precision)
