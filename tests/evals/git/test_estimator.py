import numpy as np
import pytest

jax = pytest.importorskip("jax")
pytest.importorskip("optax")

from igda.evals.git.structure import EdgeLogits, edge_gradients  # noqa: E402
from igda.evals.git.targeting import sample_dag  # noqa: E402


def test_gradients_match_a_worked_example():
    # Variable 0 is forced. 0 → 1 saves one nat, and 0 → 2 is never drawn.
    graphs = np.zeros((2, 3, 3))
    graphs[0, 0, 1] = graphs[0, 1, 0] = 1
    losses = np.array([[5.0, 1.0, 1.0], [9.0, 2.0, 3.0]])
    undecided = EdgeLogits(np.zeros((3, 3)), np.zeros((3, 3)))
    existence, direction = jax.jit(edge_gradients)(undecided, graphs, losses, 0, 0.2)
    np.testing.assert_allclose(existence, [[0, (-1 + 0.2) / 8, 0], [0, 0, 0], [0, 0, 0]])
    np.testing.assert_allclose(direction, [[0, -1 / 8, 0], [1 / 8, 0, 0], [0, 0, 0]])


def test_a_certain_cycle_is_broken_at_one_edge():
    cycle = np.roll(np.eye(4), 1, axis=1)
    draw = jax.jit(sample_dag)
    for seed in range(10):
        order, dag = map(np.asarray, draw(cycle, jax.random.key(seed)))
        assert sorted(order) == [0, 1, 2, 3]
        assert dag.sum() == 3
        assert not np.tril(dag[np.ix_(order, order)]).any()
