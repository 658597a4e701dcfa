"""ENCO's distribution fitting: a small network predicts each variable from any subset of the rest.

Axes are named j (the predicted variable), i (an input variable), c (a category), h (a hidden
unit), k (a sampled graph) and b (a row). Rows come last, where the processor vectorises best.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax  # type: ignore[import-untyped]
from jax import Array

from igda.evals.git.settings import GitSettings

LEAK = 0.01
# The bias of a category that only pads an array. Its probability, and so its gradient, is zero.
IMPOSSIBLE = -1e9


class Conditionals(NamedTuple):
    embeddings: Array  # j h i c
    hidden_bias: Array  # j h
    weights: Array  # j c h
    bias: Array  # j c


def initial_conditionals(
    categories: Sequence[int], width: int, rng: np.random.Generator
) -> Conditionals:
    size, most = len(categories), max(categories)
    arrays = (
        rng.normal(0, 2 / np.sqrt(size), (size, width, size, most)),
        np.zeros((size, width)),
        rng.uniform(-1, 1, (size, most, width)) / np.sqrt(width),
        np.where(np.arange(most) < np.array(categories)[:, None], 0, IMPOSSIBLE),
    )
    return Conditionals(*(jax.device_put(array.astype(np.float32)) for array in arrays))


def one_hot(rows: Array, conditionals: Conditionals) -> Array:
    """Rows (b i) as indicators (i c b)."""
    return jax.nn.one_hot(rows.T, conditionals.bias.shape[-1], axis=1)


def log_probabilities(network: Conditionals, summed_embeddings: Array) -> Array:
    """The rest of one variable's network: from (… h b) to (… c b)."""
    hidden = summed_embeddings + network.hidden_bias[:, None]
    logits = network.weights @ jnp.maximum(hidden, LEAK * hidden) + network.bias[:, None]
    return jax.nn.log_softmax(logits, axis=-2)


def losses_by_graph(conditionals: Conditionals, rows: Array, graphs: Array) -> Array:
    """Each variable's mean negative log-likelihood (k j) under each of the graphs (k i j)."""
    values = one_hot(rows, conditionals)

    def losses(variable: tuple[Conditionals, Array, Array]) -> Array:
        network, parents, own_values = variable
        embedded = jnp.einsum("hic,icb->ihb", network.embeddings, values)
        predicted = log_probabilities(network, jnp.einsum("ki,ihb->khb", parents, embedded))
        return -(predicted * own_values).sum(axis=(1, 2)) / len(rows)

    # One variable at a time keeps the hidden units in the processor's cache.
    by_variable: Array = jax.lax.map(losses, (conditionals, graphs.transpose(2, 0, 1), values))
    return by_variable.T


def _masked_loss(conditionals: Conditionals, rows: Array, masks: Array) -> Array:
    """The mean negative log-likelihood when each row has its own inputs (j i b)."""
    values = one_hot(rows, conditionals)
    summed = jnp.einsum("jhic,jicb->jhb", conditionals.embeddings, masks[:, :, None] * values)
    return -(jax.vmap(log_probabilities)(conditionals, summed) * values).sum() / rows.size


def network_optimiser(settings: GitSettings) -> optax.GradientTransformation:
    return optax.adam(settings.network_rate)


@partial(jax.jit, static_argnames="settings")
def fit_conditionals(
    conditionals: Conditionals,
    moments: optax.OptState,
    rows: Array,
    edge_probabilities: Array,
    key: Array,
    settings: GitSettings,
) -> tuple[Conditionals, optax.OptState]:
    """One stage of Adam steps on observational rows, hiding inputs as the edges' odds say."""
    optimiser = network_optimiser(settings)
    size, batch = len(edge_probabilities), settings.distribution_batch

    def step(
        state: tuple[Conditionals, optax.OptState], key: Array
    ) -> tuple[tuple[Conditionals, optax.OptState], None]:
        conditionals, moments = state
        row_key, mask_key = jax.random.split(key)
        masks = jax.random.bernoulli(mask_key, edge_probabilities.T[..., None], (size, size, batch))
        chosen = rows[jax.random.randint(row_key, (batch,), 0, len(rows))]
        gradient = jax.grad(_masked_loss)(conditionals, chosen, masks)
        change, moments = optimiser.update(gradient, moments)
        return (optax.apply_updates(conditionals, change), moments), None

    keys = jax.random.split(key, settings.distribution_steps)
    return jax.lax.scan(step, (conditionals, moments), keys)[0]
