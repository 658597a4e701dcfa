"""Each edge's share among the acyclic graphs that fit, by sampling causal orders.

Given an order, the variables choose their causes independently, so all graphs that agree with it
are summed exactly (Friedman and Koller 2003).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Ints

CHAINS = 32
COOLING_SWEEPS = 40
KEPT_SWEEPS = 10
HOTTEST = 30.0


class Family(NamedTuple):
    candidates: Ints
    scores: Floats
    """The log weight of each set of the candidates, indexed by its bit mask."""


def edge_shares(families: Sequence[Family]) -> Floats:
    chains = _Chains(families)
    for temperature in np.geomspace(HOTTEST, 1, COOLING_SWEEPS):
        chains.sweep(temperature)
    allowed = np.hstack([chains.sweep(1).copy() for _ in range(KEPT_SWEEPS)])
    shares = np.zeros((len(families), len(families)))
    for target, (candidates, _) in enumerate(families):
        totals, sets = chains.totals[target], allowed[target][:, None]
        without = totals[sets & ~(1 << np.arange(len(candidates)))]
        shares[candidates, target] = 1 - np.exp(without - totals[sets]).mean(axis=0)
    return shares


class _Chains:
    """Gibbs samplers, side by side. An order is a place between 0 and 1 for each variable."""

    def __init__(self, families: Sequence[Family]) -> None:
        size = len(families)
        self._rng = np.random.default_rng(0)
        self.totals = np.array([_sums_over_subsets(family.scores) for family in families])
        # The bit that stands for each source among each target's candidates, or 0.
        self._bits = np.zeros((size, size), int)
        for target, (candidates, _) in enumerate(families):
            self._bits[candidates, target] = 1 << np.arange(len(candidates))
        self._neighbours = [np.flatnonzero(row) for row in self._bits + self._bits.T]
        self._places = self._rng.random((size, CHAINS))
        self._allowed = np.array(
            [self._bits[:, node] @ (self._places < self._places[node]) for node in range(size)]
        )

    def sweep(self, temperature: float) -> Ints:
        """Move each variable once; gives the set of its candidates that now come before it."""
        for node in range(len(self._places)):
            self._move(node, temperature)
        return self._allowed

    def _move(self, node: int, temperature: float) -> None:
        near, chain = self._neighbours[node], np.arange(CHAINS)
        ordered = near[np.argsort(self._places[near], axis=0)]
        theirs, bit = self._allowed[ordered, chain], self._bits[node, ordered]
        lost = self.totals[ordered, theirs & ~bit] - self.totals[ordered, theirs | bit]
        # One row for each gap between neighbours, from before the first to after the last.
        start = np.zeros((1, CHAINS), int)
        own = np.vstack([start, self._bits[ordered, node]]).cumsum(axis=0)
        fit = self.totals[node, own] + np.vstack([start, lost]).cumsum(axis=0)
        bounds = np.vstack([start, self._places[ordered, chain], start + 1])
        widths = np.diff(bounds, axis=0)
        weight = fit / temperature + np.log(np.maximum(widths, 1e-300))
        gap = (weight + self._rng.gumbel(size=weight.shape)).argmax(axis=0)
        self._places[node] = bounds[gap, chain] + self._rng.random(CHAINS) * widths[gap, chain]
        self._allowed[node] = own[gap, chain]
        after = np.arange(len(near))[:, None] >= gap
        self._allowed[ordered, chain] = np.where(after, theirs | bit, theirs & ~bit)


def _sums_over_subsets(scores: Floats) -> Floats:
    sums = scores.reshape([2] * (len(scores).bit_length() - 1))
    for axis in range(sums.ndim):
        sums = np.logaddexp.accumulate(sums, axis=axis)
    return sums.ravel()
