"""Array types. In every n×n array, the row is the source and the column is the target."""

import base64
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int_]
Mask = NDArray[np.bool_]

_MISSING = np.iinfo(np.int16).min


def positions(names: Sequence[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}


def off_diagonal(size: int) -> Mask:
    return ~np.eye(size, dtype=bool)


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(log_odds, -700))))


def logit(p: Floats) -> Floats:
    return np.log(p / (1 - p))


def pack(values: Floats | Mask, step: float = 1) -> str:
    """As short text, rounded to multiples of `step`. NaN is kept."""
    steps = np.nan_to_num(np.rint(values / step), nan=_MISSING).astype("<i2")
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def unpack(packed: str, shape: tuple[int, ...], step: float = 1) -> Floats:
    steps = np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<i2").reshape(shape)
    return np.where(steps == _MISSING, np.nan, steps * step)
