"""A regression with some tested terms against one without them: a multivariate Wald test."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth
from scipy.stats import chi2, ncx2

from igda.graphs.arrays import Floats

FEWEST_SPARE_ROWS = 5
NEGLIGIBLE = 1e-6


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
