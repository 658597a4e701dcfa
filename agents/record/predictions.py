"""Each round's prediction is a fact of the record. No later change to a belief rewrites it."""

from functools import cached_property

import numpy as np

from igda.agents.record.events import Predicted
from igda.graphs.arrays import Floats, Mask, pack, unpack
from igda.graphs.belief import Belief, Outlook
from igda.graphs.evidence import Evidence
from igda.graphs.judgements import as_chance
from igda.graphs.variables import Edge

_MOST_VARIABLES_WITH_DECIMALS = 50
"""A larger study keeps whole confidences, which take a fraction of the room."""


def prediction_of(belief: Belief) -> Predicted:
    size = len(belief.evidence.variables)
    step = 0.01 if size <= _MOST_VARIABLES_WITH_DECIMALS else 1
    return Predicted(
        size=size,
        edges=pack(belief.predicted),
        confidences=pack(belief.confidences, step),
        step=step,
        outlook=belief.outlook,
    )


def predicted_edges(prediction: Predicted, evidence: Evidence) -> list[Edge]:
    """The evidence may be later, and have more variables."""
    return evidence.edges(unpack(prediction.edges, (prediction.size,) * 2) > 0)


def confidences_in(prediction: Predicted, size: int) -> Floats:
    """Among `size` variables. Those that were added later have none."""
    confidences = unpack(prediction.confidences, (prediction.size,) * 2, prediction.step)
    return np.pad(confidences, (0, size - prediction.size), constant_values=np.nan)


class PastBelief(Belief):
    """A belief as it was recorded, with the evidence of that moment."""

    def __init__(self, evidence: Evidence, prediction: Predicted) -> None:
        super().__init__(evidence)
        self._prediction = prediction

    @cached_property
    def confidences(self) -> Floats:
        return confidences_in(self._prediction, len(self.evidence.variables))

    @cached_property
    def probabilities(self) -> Floats:
        return as_chance(self.confidences)

    @cached_property
    def predicted(self) -> Mask:
        return unpack(self._prediction.edges, self.evidence.asked.shape) > 0

    @cached_property
    def outlook(self) -> Outlook | None:
        return self._prediction.outlook
