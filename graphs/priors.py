"""First confidences recorded beforehand, which replace the first guess."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from igda.graphs.arrays import Floats, positions
from igda.graphs.errors import IgdaError
from igda.graphs.judgements import Guess
from igda.graphs.variables import known_edge

Signed = Annotated[float, Field(ge=-100, le=100, strict=True, allow_inf_nan=False)]


class Prior(BaseModel, extra="forbid"):
    source: str = "of unstated origin"
    default: Signed | None = None
    """The confidence of unlisted pairs. Without it, they have none."""
    confidences: list[tuple[str, str, Signed]]
    signs: list[tuple[str, str, Literal[-1, 0, 1]]] = Field([], exclude_if=lambda signs: not signs)

    def guess(self, names: Sequence[str]) -> Guess:
        confidences = _matrix(self.confidences, names, "confidences")
        if self.default is not None:
            confidences = np.nan_to_num(confidences, nan=self.default)
        return Guess(confidences, np.nan_to_num(_matrix(self.signs, names, "signs")))


def _matrix(rows: Sequence[tuple[str, str, float]], names: Sequence[str], what: str) -> Floats:
    index = positions(names)
    matrix = np.full((len(names), len(names)), np.nan)
    for source, target, value in rows:
        try:
            edge = known_edge(source, target, index)
        except IgdaError as error:
            raise IgdaError(f"The prior does not fit the variables. {error}") from None
        cell = index[edge.source], index[edge.target]
        if abs(matrix[cell] - value) > 0:
            raise IgdaError(f"The prior gives {edge} two different {what}.")
        matrix[cell] = value
    return matrix
