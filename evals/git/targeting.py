"""GIT's score: how hard an intervention would pull on the graph, judged on imagined rows."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array

from igda.evals.git.conditionals import Conditionals, log_probabilities, losses_by_graph, one_hot
from igda.evals.git.settings import GitSettings
from igda.evals.git.structure import EdgeLogits, edge_gradients, sample_graphs


@partial(jax.jit, static_argnames="settings")
def gradient_score(
    conditionals: Conditionals,
    logits: EdgeLogits,
    target: Array,
    categories: Array,
    key: Array,
    settings: GitSettings,
) -> Array:
    """The mean squared size of the gradient, over acyclic graphs that the learner finds likely.

    Give every candidate the same key: they then meet the same graphs, and differ less by chance.
    """

    def squared_gradient(key: Array) -> Array:
        dag_key, row_key, graph_key = jax.random.split(key, 3)
        order, dag = sample_dag(logits.probabilities(), dag_key)
        rows = imagine_rows(
            conditionals, order, dag, target, categories, settings.imagined_rows, row_key
        )
        graphs = sample_graphs(logits, settings.graph_samples, graph_key)
        losses = losses_by_graph(conditionals, rows, graphs)
        gradients = edge_gradients(logits, graphs, losses, target, settings.sparsity)
        return (gradients.existence**2 + gradients.direction**2).sum()

    # Squared before the mean, or graphs that pull opposite ways would cancel.
    return jnp.mean(jax.lax.map(squared_gradient, jax.random.split(key, settings.imagined_graphs)))


def sample_dag(probabilities: Array, key: Array) -> tuple[Array, Array]:
    """An order, and forward edges along it. A node goes next by its odds of no waiting parent."""
    size = len(probabilities)
    order_key, edge_key = jax.random.split(key)
    # The cap keeps a cycle of certain edges from ruling out every node.
    log_absent = jnp.log1p(-jnp.minimum(probabilities, 1 - 1e-6))

    def place(waiting: Array, noise: Array) -> tuple[Array, Array]:
        node = jnp.argmax(jnp.where(waiting, waiting @ log_absent + noise, -jnp.inf))
        return waiting.at[node].set(False), node

    _, order = jax.lax.scan(place, jnp.ones(size, bool), jax.random.gumbel(order_key, (size, size)))
    rank = jnp.argsort(order)
    return order, jax.random.bernoulli(edge_key, probabilities) & (rank[:, None] < rank)


def imagine_rows(
    conditionals: Conditionals,
    order: Array,
    dag: Array,
    target: Array,
    categories: Array,
    count: int,
    key: Array,
) -> Array:
    """The rows that forcing `target` would give, if `dag` and the learned networks were true."""
    size, most = conditionals.bias.shape
    uniform = jnp.where(jnp.arange(most) < categories[target], 0, -jnp.inf)[:, None]

    def draw(rows: Array, turn: tuple[Array, Array]) -> tuple[Array, None]:
        node, noise = turn
        network = Conditionals(*(array[node] for array in conditionals))
        inputs = dag[:, node, None, None] * one_hot(rows, conditionals)
        predicted = log_probabilities(
            network, jnp.einsum("hic,icb->hb", network.embeddings, inputs)
        )
        values = jnp.argmax(jnp.where(node == target, uniform, predicted) + noise, axis=0)
        return rows.at[:, node].set(values), None

    noise = jax.random.gumbel(key, (size, most, count))
    return jax.lax.scan(draw, jnp.zeros((count, size), int), (order, noise))[0]
