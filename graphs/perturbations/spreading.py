"""Which variables a change reaches, in many experiments at once: one bit for each experiment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from igda.graphs.arrays import Ints, Mask

Bits = NDArray[np.uint64]
Design = tuple[int, tuple[int, ...]]
"""A variable to perturb, and those to hold."""

WORD = 64
ONE = np.uint64(1)


class Setups(NamedTuple):
    """For each variable, the experiments in which it is perturbed, and is free to respond."""

    perturbed: Bits
    free: Bits


class Wiring(NamedTuple):
    """A graph, and the experiments in which each edge would pass a change on."""

    children: Ints
    """The first `child_counts[i]` entries of row i are the children of i."""
    child_counts: Ints
    passing: Bits
    """By source and target. Never set where the target is not free."""


def setups(size: int, designs: Sequence[Design]) -> Setups:
    perturbed = np.zeros((size, len(designs)), dtype=bool)
    held = perturbed.copy()
    for index, (variable, fixed) in enumerate(designs):
        perturbed[variable, index] = True
        held[list(fixed), index] = True
    return Setups(packed(perturbed), packed(~perturbed & ~held))


def packed(flags: Mask) -> Bits:
    padded = np.pad(flags, ((0, 0), (0, -flags.shape[1] % WORD)))
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def no_wiring(size: int, words: int) -> Wiring:
    return Wiring(
        np.zeros((size, size), dtype=int),
        np.zeros(size, dtype=int),
        np.zeros((size, size, words), dtype=np.uint64),
    )


@njit(cache=True, inline="always")
def has(bits: Bits, variable: int, experiment: int) -> bool:
    return bool(bits[variable, experiment >> 6] >> np.uint64(experiment & 63) & ONE)


@njit(cache=True, inline="always")
def lowest(word: np.uint64) -> int:
    """The place of the lowest bit that is set."""
    return np.int64(trailing_zeros(word))  # type: ignore[call-arg, return-value]


@njit(cache=True)
def reached_without(blocked: int, perturbed: Bits, wiring: Wiring) -> Bits:
    """What moves if `blocked` does not respond. Only these can be the reason that it responds."""
    reached = perturbed.copy()
    spread(reached, np.ones(len(reached), dtype=np.bool_), blocked, wiring)
    return reached


@njit(cache=True)
def spread(reached: Bits, pending: Mask, blocked: int, wiring: Wiring) -> None:
    """Pass the changes of the pending variables on, until nothing more is reached."""
    children, child_counts, passing = wiring
    busy = True
    while busy:
        busy = False
        for source in range(len(reached)):
            if not pending[source]:
                continue
            pending[source] = False
            for place in range(child_counts[source]):
                target = children[source, place]
                if target == blocked:
                    continue
                for word in range(reached.shape[1]):
                    passed = reached[source, word] & passing[source, target, word]
                    if passed & ~reached[target, word]:
                        reached[target, word] |= passed
                        pending[target] = busy = True


@njit(cache=True)
def connect(wiring: Wiring, source: int, target: int) -> None:
    wiring.children[source, wiring.child_counts[source]] = target
    wiring.child_counts[source] += 1


@njit(cache=True)
def disconnect(wiring: Wiring, source: int, target: int) -> None:
    wiring.child_counts[source] -= 1
    last = wiring.child_counts[source]
    for place in range(last):
        if wiring.children[source, place] == target:
            wiring.children[source, place] = wiring.children[source, last]
