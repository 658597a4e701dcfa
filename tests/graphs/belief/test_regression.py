import numpy as np
import pytest

from igda.graphs.arrays import sigmoid
from igda.graphs.belief.calibrated import SURE_LOG_ODDS
from igda.graphs.belief.regression import Normal, Pairs, regress


def test_the_block_solver_agrees_with_a_dense_design():
    rng = np.random.default_rng(0)
    size = 7
    sources, targets = np.nonzero(rng.random((size, size)) < [[0], *[[0.6]] * (size - 1)])
    features = rng.standard_normal((3, len(sources)))
    found, teaches = rng.random((2, len(sources))) < 0.5
    prior = Normal(rng.standard_normal(3 + 2 * size), rng.uniform(0.3, 1, 3 + 2 * size))
    seen = Pairs(size, features, sources, targets, teaches, SURE_LOG_ODDS * (2 * found - 1))

    posterior = regress(seen, prior)

    design = np.c_[features.T, np.eye(size)[sources], np.eye(size)[targets] * teaches[:, None]]
    p = sigmoid(design @ posterior.mode)
    distance = (posterior.mode - prior.mean) / prior.spread
    precision = design.T * (p * (1 - p)) @ design + np.diag(prior.spread**-2)
    height = np.log(np.where(found, p, 1 - p)).sum() - distance @ distance / 2
    support = height - np.linalg.slogdet(precision)[1] / 2 - np.log(prior.spread).sum()
    assert design.T @ (found - p) == pytest.approx(distance / prior.spread, abs=0.01)
    assert posterior.shared_covariance == pytest.approx(np.linalg.inv(precision)[:3, :3], abs=0.01)
    assert posterior.support - SURE_LOG_ODDS * found.sum() == pytest.approx(support, abs=0.05)
