"""What every judge does."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.confidence import ConfidenceGraph, Result
from igda.graphs.judgements import Revision, listed


class Review(NamedTuple):
    """Some pairs, by position, to judge again in the light of some results."""

    results: Sequence[Result]
    sources: Ints
    targets: Ints

    def answered(self, values: Floats) -> Revision:
        return Revision(
            sources=self.sources.tolist(),
            targets=self.targets.tolist(),
            values=listed(values),
            cites=[result.id for result in self.results],
        )


class Judge(Protocol):
    def guess(self, graph: ConfidenceGraph, wanted: Mask) -> Floats:
        """Signed confidences, n×n, of which the wanted ones are used. NaN for no answer."""

    def revise(self, graph: ConfidenceGraph, reviews: Sequence[Review]) -> list[Revision]:
        """All reviews start from the graph as it is: none sees another's outcome."""
