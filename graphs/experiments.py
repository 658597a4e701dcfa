"""Experiments, what they can show, and the words that people use for it."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from igda.graphs.errors import IgdaError
from igda.graphs.variables import Edge

Outcome = bool | None
"""True: the edge is present. False: it is absent. None: inconclusive, so it stays unknown."""

WORDS: dict[Outcome, tuple[str, ...]] = {
    True: ("present", "yes", "y", "true", "1", "1.0", "1,0"),
    False: ("absent", "no", "n", "false", "0", "0.0", "0,0"),
    None: ("inconclusive", "untestable"),
}
_STILL_OPEN = ("", "?", "na", "n/a", "#n/a", "nan", "not sure", "pending", "tbd", "unknown")


class EdgeTest(Edge):
    """An edge that is proposed for testing. It compares and unpacks as the plain pair."""

    confidence: float | None
    reason: str

    @classmethod
    def of(cls, edge: Edge, confidence: float | None, reason: str) -> Self:
        test = cls(*edge)
        test.confidence, test.reason = confidence, reason
        return test

    def as_row(self) -> dict[str, str | float | None]:
        return {**self._asdict(), "confidence": self.confidence, "reason": self.reason}


class Answer(NamedTuple):
    """An outcome as it is handed to a study."""

    experiment: Edge
    outcome: Outcome
    note: str = ""
    round: int | None = None
    """The round that asked, if known: it tells an old row from a repeated experiment."""
    corrects: int | None = None
    """The id of the result that this one replaces, if known."""


class Result(NamedTuple):
    """An outcome as a study holds it."""

    id: int
    round: int
    """The round in which it was told."""
    experiment_id: int
    """A correction keeps it, and a repeat has its own."""
    experiment: Edge
    outcome: Outcome
    note: str = ""
    asked_in: int | None = None
    """The round that asked, if known."""

    @property
    def edge(self) -> Edge:
        return self.experiment

    @property
    def source(self) -> str:
        return self.edge.source

    @property
    def target(self) -> str:
        return self.edge.target

    @property
    def present(self) -> bool | None:
        return self.outcome

    def as_row(self) -> dict[str, Any]:
        row = {"id": self.id, "round": self.round, **self.edge._asdict()}
        return row | {
            "result": word_for(self.outcome),
            "note": self.note,
            "asked_in": self.asked_in,
        }


def word_for(outcome: Outcome) -> str:
    return WORDS[outcome][0]


def leaves_open(word: str) -> bool:
    return word.strip().casefold() in _STILL_OPEN


def as_outcome(value: object) -> Outcome:
    """A boolean, None or an accepted word. A measurement or a p-value is no outcome."""
    if value is None:
        return None
    word = str(value).strip().casefold()
    for outcome, words in WORDS.items():
        if word in words:
            return outcome
    raise IgdaError(
        f"{str(value)[:80]!r} is not a result. Use present (yes, true, 1), absent (no, false, 0) "
        "or inconclusive (untestable)."
    )


def as_answers(outcomes: object) -> list[Answer]:
    """A mapping of (source, target) to outcome, checked."""
    if not isinstance(outcomes, Mapping) or not all(
        isinstance(pair, tuple) and len(pair) == 2 for pair in outcomes
    ):
        raise IgdaError("Results must be a mapping such as {('rain', 'yield'): True}.")
    return [Answer(Edge(*pair), as_outcome(value)) for pair, value in outcomes.items()]
