"""Perturbations and what was read after them, with variables known by their positions."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from igda.graphs.arrays import Floats, Ints, Mask

Codes = NDArray[np.int8]


class Reading(IntEnum):
    """Up and down are their own signs."""

    DOWN = -1
    UNCHANGED = 0
    UP = 1
    CHANGED = 2
    NOT_READ = 3


@dataclass(frozen=True, eq=False)
class Trial:
    """One perturbation that was carried out."""

    variable: int
    direction: int
    """1 if it was raised, -1 if it was lowered."""
    held: tuple[int, ...]
    readings: Codes
    """A `Reading` for every variable. Those of the perturbed and held ones are ignored."""


@dataclass(frozen=True, eq=False)
class Lab:
    """What can be done to each variable, and at what cost."""

    can_perturb: Mask
    can_hold: Mask
    can_read: Mask
    directions: Ints
    """The way each variable is perturbed: 1 or -1."""
    costs: Floats | None = None
    """Of perturbing or holding each variable. Without them, all experiments cost the same."""

    @classmethod
    def unrestricted(cls, size: int) -> Self:
        """Anything can be lowered, held and read."""
        every = np.ones(size, dtype=bool)
        return cls(every, every.copy(), every.copy(), np.full(size, -1))
