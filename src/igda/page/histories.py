"""The histories of many edges, for a report."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from igda.agents.record.journal import Journal
from igda.agents.record.state import StudyState
from igda.graphs.variables import Edge
from igda.reports import why

MOST_EDGES = 2_000
MOST_MOMENTS = 40_000
_MOST_RUNNERS_UP = 200


def histories(journal: Journal) -> Iterator[dict[str, Any]]:
    state = journal.state()
    most = min(MOST_EDGES, MOST_MOMENTS // state.round)
    edges = list(islice(dict.fromkeys(_likeliest_clicked(state)), most))
    return (history.model_dump() for history in why.of(journal, edges))


def _likeliest_clicked(state: StudyState) -> Iterator[Edge]:
    graph = state.graph
    yield from (Edge(*experiment) for experiment in state.open_experiments())
    yield from graph.edges(graph.predicted & graph.tested)
    yield from graph.edges(graph.predicted)
    yield from (result.edge for result in graph.results)
    others = graph.unknown & ~graph.predicted
    runners_up = graph.edges(others)
    yield from (runners_up[i] for i in np.argsort(-graph.signed[others])[:_MOST_RUNNERS_UP])
