"""Made-up graphs, and judges that are made from a true graph with some kind of fault."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from igda.graphs.arrays import Floats, Mask, off_diagonal, sigmoid
from igda.graphs.judgements import as_signed

UNLISTED = -98


def sparse(size: int, rng: Generator) -> Mask:
    """A tree, and some more edges."""
    edges = _random_graph(np.ones((size, size)), rng.uniform(0, 0.7) * size, rng)
    for child in range(1, size):
        edges[rng.integers(child), child] = True
    return edges


def dense(size: int, rng: Generator) -> Mask:
    return _random_graph(np.ones((size, size)), rng.uniform(2.5, 5) * size, rng)


def hubs(size: int, rng: Generator) -> Mask:
    edges = sparse(size, rng)
    for hub in rng.choice(size, rng.integers(1, 3)):
        line = edges[hub] if rng.random() < 0.75 else edges[:, hub]
        line |= rng.random(size) < rng.uniform(0.35, 0.85)
    return edges & off_diagonal(size)


def isolated(size: int, rng: Generator) -> Mask:
    """A third of the variables, or more, have no edge."""
    joined = rng.permutation(size) < max(2, rng.uniform(0.4, 0.7) * size)
    return _random_graph(
        np.outer(joined, joined).astype(float), rng.uniform(1, 2) * joined.sum(), rng
    )


def _random_graph(odds: Floats, edges: float, rng: Generator) -> Mask:
    """Edges follow an order, but for a share that go back."""
    order = np.arange(len(odds))
    odds = odds * np.where(order[:, None] < order, 1, rng.choice([0, 0.2, 1]))
    odds = odds * off_diagonal(len(odds))
    return np.asarray(rng.random(odds.shape) < np.minimum(odds / odds.sum() * edges, 0.7))


def overconfident(edges: Mask, rng: Generator) -> Floats:
    """As open models are: too many yeses, above all for indirect and reversed effects."""
    size, two_steps = len(edges), _then(edges, edges)
    further = _then(two_steps, edges) | _then(two_steps, two_steps)
    lure = np.select([edges, two_steps, edges.T, further], [3.3, 1.8, 1.2, 0.7])
    habits = np.add.outer(*rng.normal(0, 0.5, (2, size)))
    return _stated(rng.normal(-1.7, 0.2) + lure + habits + rng.normal(0, 1.45, edges.shape))


def partly_known(edges: Mask, rng: Generator) -> Floats:
    """Lists most true edges and some false ones, and is less sure of the false."""
    true = edges & (rng.random(edges.shape) < rng.uniform(0.65, 1))
    false = _lured(edges, edges.sum() * rng.uniform(1, 2.5), rng)
    if_true = rng.normal(rng.uniform(0.2, 1.4), 1.5, edges.shape)
    log_odds = np.where(true, if_true, rng.normal(-1.3, 1.1, edges.shape))
    return np.where(true | false, _stated(log_odds), UNLISTED)


def noisy(edges: Mask, rng: Generator) -> Floats:
    """Has a fair view of every pair, but may fail to answer for some variables."""
    log_odds = rng.uniform(2, 5) * edges + rng.normal(rng.uniform(-3.5, -2), 1.1, edges.shape)
    failed = rng.random(len(edges)) < rng.choice([0, 0.15])
    return np.where(failed | (failed[:, None] & (rng.random() < 0.5)), np.nan, _stated(log_odds))


def incomplete(edges: Mask, rng: Generator) -> Floats:
    """Lists some of the true edges, and nothing false."""
    return _sure_of(edges & (rng.random(edges.shape) < rng.uniform(0.25, 0.85)), rng)


def erratic(edges: Mask, rng: Generator) -> Floats:
    """Equally sure of its true edges and its false ones."""
    true = edges & (rng.random(edges.shape) < rng.uniform(0.4, 1))
    return _sure_of(true | _lured(edges, true.sum() * rng.uniform(0.1, 1.2), rng), rng)


def exact(edges: Mask, rng: Generator) -> Floats:
    return _sure_of(edges, rng)


def backwards(edges: Mask, rng: Generator) -> Floats:
    return (exact, erratic, partly_known, overconfident)[rng.integers(4)](edges.T, rng)


def useless(edges: Mask, rng: Generator) -> Floats:
    """Answers for another graph, or at random, or with the opposite of what it knows."""
    other = rng.permutation(len(edges))
    elsewhere, noise = edges[np.ix_(other, other)], rng.uniform(-98, 98, edges.shape)
    ways = [exact(elsewhere, rng), partly_known(elsewhere, rng), overconfident(elsewhere, rng)]
    return [*ways, noise, noise, -overconfident(edges, rng)][rng.integers(6)]


def flat(edges: Mask, rng: Generator) -> Floats:
    """One answer for every pair, or none."""
    return np.full(edges.shape, rng.choice([UNLISTED, UNLISTED, -90, -50, 0, 90, np.nan]))


def _lured(edges: Mask, count: float, rng: Generator) -> Mask:
    """About that many false edges: above all shortcuts, reversals, and effects of one cause."""
    lure = 1 + 12 * _then(edges, edges) + 5 * (_then(edges.T, edges) | edges.T)
    lure *= ~edges & off_diagonal(len(edges))
    return np.asarray(rng.random(edges.shape) < lure / max(lure.sum(), 1) * count)


def _sure_of(listed: Mask, rng: Generator) -> Floats:
    yes = _stated(rng.normal(rng.uniform(1.5, 4.5), rng.choice([0, 0.8]), listed.shape))
    no = rng.choice([UNLISTED, UNLISTED, UNLISTED, -90, -80, np.nan])
    return np.where(listed, yes, no + rng.choice([0, 0, 0, 8]) * rng.random(listed.shape))


def _stated(log_odds: Floats) -> Floats:
    return as_signed(sigmoid(log_odds)).clip(UNLISTED, -UNLISTED).round()


def _then(first: Mask, second: Mask) -> Mask:
    return np.asarray(first.astype(float) @ second > 0)


SHAPES: dict[str, Callable[[int, Generator], Mask]] = {
    "sparse": sparse,
    "dense": dense,
    "hubs": hubs,
    "isolated": isolated,
    "empty": lambda size, _: np.zeros((size, size), bool),
}
JUDGES: dict[str, Callable[[Mask, Generator], Floats]] = {
    "exact": exact,
    "partly known": partly_known,
    "noisy": noisy,
    "incomplete": incomplete,
    "erratic": erratic,
    "overconfident": overconfident,
    "reversed": backwards,
    "useless": useless,
    "flat": flat,
}
