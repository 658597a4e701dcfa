"""What a judge says of some pairs, in the compact form in which it is stored."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar, cast

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.errors import IgdaError

CERTAIN = 100.0
_SUREST = 99.99

Number = TypeVar("Number", float, Floats)


def as_signed(chance: Number) -> Number:
    return (2 * chance - 1) * CERTAIN


def as_chance(signed: Number) -> Number:
    return (signed / CERTAIN + 1) / 2


def as_number(signed: float) -> float | None:
    """A confidence as it is shown and stored. Rounding makes none certain."""
    if np.isnan(signed):
        return None
    return round(float(signed if abs(signed) == CERTAIN else short_of_certain(signed)), 2)


def short_of_certain(signed: Number) -> Number:
    return cast(Number, np.clip(signed, -_SUREST, _SUREST))


class Confidences(BaseModel):
    """Signed confidences by the variables' positions. None: asked, with no readable answer."""

    sources: list[int]
    targets: list[int]
    values: list[float | None]

    def cells(self) -> Iterator[tuple[int, int]]:
        return zip(self.sources, self.targets, strict=True)

    def arrays(self) -> tuple[Ints, Ints, Floats]:
        return (
            np.array(self.sources, int),
            np.array(self.targets, int),
            np.array(self.values, float),
        )


class Guess(NamedTuple):
    """A judge's first word on the pairs, each n×n."""

    confidences: Floats
    """From -100 to 100; NaN for no answer."""
    signs: Floats | None = None
    """If the edge exists: from -1 (it inhibits) through 0 (no view) to 1 (it activates)."""

    def of(self, wanted: Mask) -> "Guesses":
        given = [each for each in self if each is not None]
        if any(getattr(each, "shape", None) != wanted.shape for each in given):
            raise IgdaError(f"A judge's guess must hold arrays of shape {wanted.shape}.")
        sources, targets = np.nonzero(wanted)
        signs = np.zeros(0) if self.signs is None else self.signs[wanted]
        return Guesses(
            sources=sources.tolist(),
            targets=targets.tolist(),
            values=listed(self.confidences[wanted]),
            signs=signs.tolist() if signs.any() else [],
        )


class Guesses(Confidences):
    signs: list[float] = []
    """One for each pair, or none at all."""


class Revision(Confidences):
    """New confidences, given after seeing some results. They stand while those results do."""

    cites: list[int]

    def without(self, pairs: Mask) -> "Revision":
        sources, targets, values = self.arrays()
        kept = ~pairs[sources, targets]
        return Revision(
            sources=sources[kept].tolist(),
            targets=targets[kept].tolist(),
            values=listed(values[kept]),
            cites=self.cites,
        )


def listed(values: Floats) -> list[float | None]:
    """JSON has no NaN."""
    return [None if value != value else value for value in values.tolist()]


def revised(judged: Floats, updates: Sequence[Confidences]) -> Floats:
    """Step 5 of Algorithm 1: a pair takes the mean of its updates, or else keeps its value."""
    if not updates:
        return judged
    total, count = np.zeros_like(judged), np.zeros_like(judged)
    for update in updates:
        sources, targets, values = update.arrays()
        total[sources, targets] += np.nan_to_num(values)
        count[sources, targets] += ~np.isnan(values)
    return np.divide(total, count, out=judged.copy(), where=count > 0)
