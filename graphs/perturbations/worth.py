"""How much doubt an experiment is expected to remove.

Doubt is the sum of p(1 - p) over the edges. Some sampled graphs each stand in for the truth, and
show what would move. Given that, whether a target responds tells its sampled sets of causes apart.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.perturbations.posterior import Posterior
from igda.graphs.perturbations.spreading import (
    Design,
    Setups,
    Wiring,
    connect,
    has,
    no_wiring,
    reached_without,
    setups,
)

Singles = NDArray[np.float32]

WORLDS_TIMES_VARIABLES = 1200
"""Large graphs get fewer imagined worlds: the sum over their many targets is steadier."""
LEAST_WORLDS, MOST_WORLDS = 8, 48


class _Causes(NamedTuple):
    """The sampled edges, in order of target and then graph."""

    starts: Ints
    """Where those of each target and graph begin; one more column says where the last end."""
    sources: Ints
    passes: Singles
    passes_first: Singles


class Rehearsal:
    """Plays experiments out in imagined worlds, and remembers what those already chosen showed."""

    def __init__(
        self, posterior: Posterior, can_read: Mask, stakes: Floats | float, rng: np.random.Generator
    ) -> None:
        size, count = len(can_read), posterior.graph_count
        edges = posterior.edges[posterior.edges["passes_first"] > 0]
        edges = edges[np.argsort(edges["target"], kind="stable")]
        keys = edges["target"].astype(int) * count + edges["graph"]
        self._causes = _Causes(
            np.searchsorted(keys, np.add.outer(np.arange(size) * count, np.arange(count + 1))),
            edges["source"].astype(int),
            edges["passes"].astype(np.float32),
            edges["passes_first"].astype(np.float32),
        )
        worlds = min(max(WORLDS_TIMES_VARIABLES // size, LEAST_WORLDS), MOST_WORLDS)
        self._worlds = np.arange(worlds) * count // worlds
        self._luck = rng.random((worlds, size, size), dtype=np.float32)
        self._weights = np.full((worlds, size, count), 1 / count)
        self._noise = posterior.missed, posterior.invented
        self._can_read, self._rng = can_read, rng
        # An edge near an even bet is the likeliest to change the predicted graph.
        p = posterior.probabilities
        self._matter = stakes * np.sqrt(4 * p * (1 - p))

    def worth(self, designs: list[Design]) -> Floats:
        return self._play(designs)[0]

    def choose(self, design: Design) -> Floats:
        """Count this experiment as done. Returns the doubt that it removes from each edge."""
        _, by_edge, chances = self._play([design])
        truths = chances[np.arange(len(self._worlds)), :, self._worlds]
        changed = self._rng.random(truths.shape) < truths
        self._weights *= np.where(changed[..., None], chances, 1 - chances)
        self._weights /= self._weights.sum(axis=-1, keepdims=True)
        return by_edge

    def _play(self, designs: list[Design]) -> tuple[Floats, Floats, Floats]:
        size = len(self._can_read)
        played = setups(size, designs)
        perturbed = np.array([variable for variable, _ in designs])
        wiring = no_wiring(size, played.free.shape[1])
        worth, by_edge = np.zeros(len(designs)), np.zeros((size, size))
        chances = np.full(self._weights.shape, 0.5)
        for world, graph in enumerate(self._worlds.tolist()):
            _wire(wiring, graph, self._causes, self._luck[world], played)
            _weigh(
                wiring, played, perturbed, self._can_read, self._causes, self._weights[world],
                *self._noise, self._matter, worth, by_edge, chances[world],
            )  # fmt: skip
        return worth / len(self._worlds), by_edge / len(self._worlds), chances


@njit(cache=True)
def _wire(wiring: Wiring, graph: int, causes: _Causes, luck: Singles, played: Setups) -> None:
    """An edge has the same luck in every experiment, so that they are compared fairly."""
    wiring.child_counts[:] = 0
    for target in range(len(luck)):
        for edge in range(causes.starts[target, graph], causes.starts[target, graph + 1]):
            source = causes.sources[edge]
            connect(wiring, source, target)
            for word in range(played.free.shape[1]):
                first, passing = played.perturbed[source, word], np.uint64(0)
                if luck[source, target] < causes.passes[edge]:
                    passing |= ~first
                if luck[source, target] < causes.passes_first[edge]:
                    passing |= first
                wiring.passing[source, target, word] = passing & played.free[target, word]


@njit(cache=True, fastmath=True, error_model="numpy")
def _weigh(
    wiring: Wiring,
    played: Setups,
    perturbed: Ints,
    can_read: Mask,
    causes: _Causes,
    weights: Floats,
    missed: float,
    invented: float,
    matter: Floats,
    worth: Floats,
    by_edge: Floats,
    chances: Floats,
) -> None:
    """Add one world's worth of each experiment.

    For the first experiment, also add its worth by edge, and set the chance that each target reads
    as changed under each graph.
    """
    size, count = len(can_read), len(perturbed)
    later, first = np.empty((size, count), np.float32), np.empty((size, count), np.float32)
    silent_with = np.empty((size, count), np.float32)
    silence, silent = np.empty(count, np.float32), np.empty(count, np.float32)
    scale, removed = np.empty(count, np.float32), np.empty(count, np.float32)
    clarity = 1 - missed - invented
    for target in range(size):
        if not can_read[target]:
            continue
        moved = reached_without(target, played.perturbed, wiring)
        shares = np.zeros(size)
        silent[:] = 0
        for graph in range(weights.shape[1]):
            edges = range(causes.starts[target, graph], causes.starts[target, graph + 1])
            weight = np.float32(max(weights[target, graph], 1e-12))
            silence[:] = weight
            for edge in edges:
                source = causes.sources[edge]
                if not shares[source]:
                    for each in range(count):
                        acts = has(moved, source, each) and has(played.free, target, each)
                        first[source, each] = acts and perturbed[each] == source
                        later[source, each] = acts and perturbed[each] != source
                        silent_with[source, each] = 0
                shares[source] += weight
                passes, passes_first = causes.passes[edge], causes.passes_first[edge]
                for each in range(count):
                    passed = passes * later[source, each] + passes_first * first[source, each]
                    silence[each] -= silence[each] * passed
            for each in range(count):
                silent[each] += silence[each]
            for edge in edges:
                source = causes.sources[edge]
                for each in range(count):
                    silent_with[source, each] += silence[each]
            chances[target, graph] = invented + clarity * (1 - silence[0] / weight)
        # A yes or no removes its squared covariance with the edge, over its own variance.
        for each in range(count):
            changed = invented + clarity * (1 - silent[each])
            scale[each] = clarity**2 / (changed * (1 - changed))
        for source in range(size):
            if shares[source]:
                share = np.float32(shares[source])
                for each in range(count):
                    covariance = silent_with[source, each] - share * silent[each]
                    removed[each] = matter[source, target] * scale[each] * covariance**2
                    worth[each] += removed[each]
                by_edge[source, target] += removed[0]
