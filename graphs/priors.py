"""First confidences recorded beforehand, which replace the first guess."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from igda.graphs.arrays import Floats, positions
from igda.graphs.errors import IgdaError
from igda.graphs.variables import known_edge

Signed = Annotated[float, Field(ge=-100, le=100, strict=True, allow_inf_nan=False)]


class Prior(BaseModel, extra="forbid"):
    source: str = "of unstated origin"
    default: Signed | None = None
    """The confidence of unlisted pairs. Without it, they have none."""
    confidences: list[tuple[str, str, Signed]]

    def matrix(self, names: Sequence[str]) -> Floats:
        index = positions(names)
        matrix = np.full((len(names), len(names)), np.nan)
        for source, target, confidence in self.confidences:
            try:
                edge = known_edge(source, target, index)
            except IgdaError as error:
                raise IgdaError(f"The prior does not fit the variables. {error}") from None
            cell = index[edge.source], index[edge.target]
            if abs(matrix[cell] - confidence) > 0:
                raise IgdaError(f"The prior gives {edge} two different confidences.")
            matrix[cell] = confidence
        return matrix if self.default is None else np.nan_to_num(matrix, nan=self.default)
