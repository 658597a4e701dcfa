"""The prediction round by round."""

from collections.abc import Iterator
from typing import NamedTuple

from igda.graphs.variables import Edge
from igda.record import events
from igda.record.journal import Journal


class Round(NamedTuple):
    number: int
    """0 for the first guess."""
    tested: int
    """Pairs with a conclusive result so far."""
    edges: list[Edge]


def rounds(journal: Journal) -> Iterator[Round]:
    begun = False
    for _, event, state in journal.replay():
        if isinstance(event, events.Updated) or (isinstance(event, events.Proposed) and not begun):
            begun, graph = True, state.graph
            yield Round(state.rounds_done, int(graph.tested.sum()), graph.edges(graph.predicted))
