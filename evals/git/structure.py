"""ENCO's graph fitting: whether each edge exists and which way it points, from interventions."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax  # type: ignore[import-untyped]
from jax import Array

from igda.evals.git.conditionals import Conditionals, losses_by_graph
from igda.evals.git.settings import GitSettings

# How fast a direction moves while neither of its ends has been intervened on.
UNTESTED_PACE = 0.1

_existence_adam = optax.scale_by_adam(b1=0.9, b2=0.9)
_direction_adam = optax.scale_by_adam()


class EdgeLogits(NamedTuple):
    existence: Array
    """ENCO's γ."""
    direction: Array
    """ENCO's θ, which is antisymmetric."""

    def probabilities(self) -> Array:
        both = jax.nn.sigmoid(self.existence) * jax.nn.sigmoid(self.direction)
        return both * (1 - jnp.eye(len(both)))


class GraphFit(NamedTuple):
    logits: EdgeLogits
    existence_moments: optax.OptState
    direction_moments: optax.OptState
    """An Adam state for each entry, since a step moves only some of them."""


@partial(jax.jit, static_argnames="size")
def initial_graph_fit(size: int) -> GraphFit:
    zeros = jnp.zeros((size, size))
    direction_moments = jax.vmap(jax.vmap(_direction_adam.init))(zeros)
    return GraphFit(EdgeLogits(zeros, zeros), _existence_adam.init(zeros), direction_moments)


def edge_gradients(
    logits: EdgeLogits,
    graphs: Array,
    losses: Array,
    target: Array,
    sparsity: float,
    untested_pairs: Array | bool = False,
) -> EdgeLogits:
    """ENCO's estimate, from the losses (k j) of sampled graphs (k i j) with `target` forced."""
    is_target = jnp.arange(len(logits.existence)) == target
    losses = jnp.where(is_target, 0, losses)[:, None, :]
    present, absent = graphs.sum(axis=0), (1 - graphs).sum(axis=0)
    loss_with = (graphs * losses).sum(axis=0) / jnp.maximum(present, 1)
    loss_without = ((1 - graphs) * losses).sum(axis=0) / jnp.maximum(absent, 1)
    harm = loss_with - loss_without
    compared = (present > 0) & (absent > 0)

    exists, forward = jax.nn.sigmoid(logits.existence), jax.nn.sigmoid(logits.direction)
    existence = exists * (1 - exists) * forward * (harm + sparsity)
    direction = forward * (1 - forward) * exists * harm
    direction = jnp.where(compared & (is_target[:, None] | untested_pairs), direction, 0)
    return EdgeLogits(jnp.where(compared & ~is_target, existence, 0), direction - direction.T)


def sample_graphs(logits: EdgeLogits, count: int, key: Array) -> Array:
    """Adjacency matrices (k i j) with independent entries. They may have cycles."""
    probabilities = logits.probabilities()
    return jax.random.bernoulli(key, probabilities, (count, *probabilities.shape)).astype(float)


@partial(jax.jit, static_argnames="settings")
def fit_graph(
    fit: GraphFit,
    conditionals: Conditionals,
    rows: Array,
    tested: Array,
    schedule: Array,
    key: Array,
    settings: GitSettings,
) -> GraphFit:
    """One step for each target in `schedule`.

    `rows` has a block for every variable, tested or not, so new data needs no new compilation.
    """
    size, available = rows.shape[:2]
    untested_pairs = jnp.outer(~tested, ~tested)

    def step(fit: GraphFit, turn: tuple[Array, Array]) -> tuple[GraphFit, None]:
        target, key = turn
        row_key, graph_key = jax.random.split(key)
        chosen = jax.random.permutation(row_key, available)[: settings.graph_batch]
        graphs = sample_graphs(fit.logits, settings.graph_samples, graph_key)
        losses = losses_by_graph(conditionals, rows[target, chosen], graphs)
        gradients = edge_gradients(
            fit.logits, graphs, losses, target, settings.sparsity, untested_pairs
        )
        is_target = jnp.arange(size) == target
        pace = jnp.where(is_target[:, None] | is_target, 1, UNTESTED_PACE * untested_pairs)
        return _descend(fit, gradients, pace, settings), None

    return jax.lax.scan(step, fit, (schedule, jax.random.split(key, len(schedule))))[0]


def _descend(fit: GraphFit, gradients: EdgeLogits, pace: Array, settings: GitSettings) -> GraphFit:
    existence_step, existence_moments = _existence_adam.update(
        gradients.existence, fit.existence_moments
    )
    direction_step, moved = jax.vmap(jax.vmap(_direction_adam.update))(
        gradients.direction, fit.direction_moments
    )
    direction_moments = jax.tree.map(partial(jnp.where, pace > 0), moved, fit.direction_moments)
    logits = EdgeLogits(
        fit.logits.existence - settings.existence_rate * existence_step,
        fit.logits.direction - settings.direction_rate * pace * direction_step,
    )
    return GraphFit(logits, existence_moments, direction_moments)
