import numpy as np
import pytest

from igda.graphs.arrays import sigmoid
from igda.graphs.belief import regression
from igda.graphs.belief.calibrated import SURE_LOG_ODDS
from igda.graphs.belief.regression import TAIL, Normal, Pairs, regress


def test_the_block_solver_agrees_with_a_dense_design(monkeypatch):
    monkeypatch.setattr(regression, "TOLERANCE", 1e-9)
    rng = np.random.default_rng(0)
    size = 7
    sources, targets = np.nonzero(rng.random((size, size)) < [[0], *[[0.6]] * (size - 1)])
    features = rng.standard_normal((3, len(sources)))
    found, teaches = rng.random((2, len(sources))) < 0.5
    prior = Normal(
        np.r_[rng.standard_normal(3), np.zeros(2 * size)], rng.uniform(0.3, 1, 3 + 2 * size)
    )
    seen = Pairs(size, features, sources, targets, teaches, SURE_LOG_ODDS * (2 * found - 1))

    posterior = regress(seen, prior)

    design = np.c_[features.T, np.eye(size)[sources], np.eye(size)[targets] * teaches[:, None]]
    p = sigmoid(design @ posterior.mode)
    distance, is_effect = posterior.mode - prior.mean, np.arange(len(prior.mean)) >= 3
    squares = (distance / prior.spread) ** 2
    variance = prior.spread**2 + is_effect * distance**2 / (TAIL + 1)
    penalty = np.where(is_effect, (TAIL + 1) * np.log1p(squares / (TAIL + 1)), squares).sum() / 2
    precision = design.T * (p * (1 - p)) @ design + np.diag(1 / variance)
    height = np.log(np.where(found, p, 1 - p)).sum() - penalty
    support = height - np.linalg.slogdet(precision)[1] / 2 - np.log(prior.spread).sum()
    assert design.T @ (found - p) == pytest.approx(distance / variance, abs=0.01)
    assert posterior.shared_covariance == pytest.approx(np.linalg.inv(precision)[:3, :3], abs=0.01)
    assert posterior.support - SURE_LOG_ODDS * found.sum() == pytest.approx(support, abs=0.05)
