"""What every judge does, and the one that only plays back a recording."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Result
from igda.graphs.judgements import Guess, Revision, listed

if TYPE_CHECKING:
    from igda.agents.step import Step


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


class Judge:
    """Says what it thinks of pairs. A subclass gives a `name` and `guess`, and may `revise`."""

    name: str
    """By which a study knows it."""
    warning: str | None = None
    """For a user who did not choose it."""
    reads_results = True
    """Whether it can draw more from a result than a calibrated belief does."""
    is_chat_model = False

    @property
    def description(self) -> str:
        return self.name

    def guess(self, evidence: Evidence, wanted: Mask, step: "Step") -> Guess:
        """Only what it says of the wanted pairs is used."""
        raise NotImplementedError

    def revise(self, evidence: Evidence, reviews: Sequence[Review], step: "Step") -> list[Revision]:
        """All reviews start from the same evidence: none sees another's outcome."""
        return []


class ChatJudge(Judge):
    """A way to ask the chat model of that name."""

    is_chat_model = True

    def __init__(self, name: str) -> None:
        self.name = name


class RecordedJudge(Judge):
    """A prior's confidences are saved when the study starts, and it has nothing to add."""

    name = "recorded"
    reads_results = False

    def __init__(self, source: str | None) -> None:
        self._source = source

    @property
    def description(self) -> str:
        return f"recorded ({self._source})"

    def guess(self, evidence: Evidence, wanted: Mask, step: "Step") -> Guess:
        return Guess(evidence.guessed, evidence.guessed_signs)
