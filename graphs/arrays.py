"""Array types. In every n×n array, the row is the source and the column is the target."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int_]
Mask = NDArray[np.bool_]


def positions(names: Sequence[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}


def off_diagonal(size: int) -> Mask:
    return ~np.eye(size, dtype=bool)
