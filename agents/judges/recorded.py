"""The judge of a study that has a prior file and no model."""

from collections.abc import Sequence

from igda.agents.judges.protocol import Review
from igda.graphs.arrays import Floats, Mask
from igda.graphs.confidence import ConfidenceGraph
from igda.graphs.judgements import Revision


class RecordedJudge:
    """Its confidences are saved when the study starts, and a recording has nothing to add."""

    def guess(self, graph: ConfidenceGraph, wanted: Mask) -> Floats:
        return graph.guessed

    def revise(self, graph: ConfidenceGraph, reviews: Sequence[Review]) -> list[Revision]:
        return []
