"""The prediction round by round."""

from collections.abc import Iterator
from typing import NamedTuple

from igda.agents.record import events
from igda.agents.record.journal import Journal
from igda.agents.record.state import StudyState
from igda.graphs.metrics import Score
from igda.graphs.variables import Edge


class Round(NamedTuple):
    number: int
    """0 for the first guess."""
    tested: int
    """Pairs with a conclusive result so far."""
    edges: list[Edge]
    score: Score | None = None
    """Against the true graph, where a known graph answered."""


def round_ends(journal: Journal) -> Iterator[StudyState]:
    """The state after the first guess and after each round. Each lasts until the next."""
    begun = False
    for _, event, state in journal.replay():
        if isinstance(event, events.Updated) or (isinstance(event, events.Proposed) and not begun):
            begun = True
            yield state


def scores(journal: Journal) -> dict[int, Score]:
    return {event.round: event.score for event in journal.events(events.Scored)}


def rounds(journal: Journal) -> Iterator[Round]:
    scored = scores(journal)
    for state in round_ends(journal):
        graph, number = state.graph, state.rounds_done
        yield Round(
            number, int(graph.tested.sum()), graph.edges(graph.predicted), scored.get(number)
        )
