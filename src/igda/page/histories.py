"""The histories of many edges, for a report."""

import copy
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from igda.graphs.variables import Edge
from igda.record.database import Database
from igda.record.events import Event
from igda.record.journal import Journal
from igda.record.state import StudyState
from igda.reports import why

SECONDS = 15
_MOST_RUNNERS_UP = 200
_MOST_STATES_KEPT = 500
_MOST_CELLS_KEPT = 4_000_000


class _ReplayedOnce(Journal):
    """Each history replays the whole study. This spends memory to share one replay among them."""

    def replay(self) -> Iterator[tuple[str, Event, StudyState]]:
        return iter(self._moments)

    @cached_property
    def _moments(self) -> list[tuple[str, Event, StudyState]]:
        return [(at, event, copy.deepcopy(state)) for at, event, state in super().replay()]


def histories(database: Database) -> Iterator[dict[str, Any]]:
    """As many as there is time for. No one may write to the database meanwhile."""
    journal = Journal(database)
    state = journal.state()
    if journal.position <= min(_MOST_STATES_KEPT, _MOST_CELLS_KEPT / state.graph.guessed.size):
        journal = _ReplayedOnce(database)
    deadline = time.monotonic() + SECONDS
    for edge in dict.fromkeys(_likeliest_clicked(state)):
        if time.monotonic() > deadline:
            return
        yield why.of(journal, edge).model_dump()


def _likeliest_clicked(state: StudyState) -> Iterator[Edge]:
    graph = state.graph
    yield from (Edge(*experiment) for experiment in state.open_experiments())
    yield from graph.edges(graph.predicted & graph.tested)
    yield from graph.edges(graph.predicted)
    yield from (result.edge for result in graph.results)
    others = graph.unknown & ~graph.predicted
    runners_up = graph.edges(others)
    yield from (runners_up[i] for i in np.argsort(-graph.signed[others])[:_MOST_RUNNERS_UP])
