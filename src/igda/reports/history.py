"""The prediction round by round, as the record holds it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from igda.agents.record import events
from igda.agents.record.journal import Journal
from igda.agents.record.predictions import PastBelief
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
    for _, event, state in journal.replay():
        if isinstance(event, events.Predicted):
            yield replace(state, belief=PastBelief(state.evidence, event))


def rounds(journal: Journal) -> Iterator[Round]:
    scores = journal.state().scores
    for state in round_ends(journal):
        evidence, number = state.evidence, state.rounds_done
        edges = evidence.edges(state.belief.predicted)
        yield Round(number, int(evidence.tested.sum()), edges, scores.get(number))
