"""Which pairs the judge looks at again after a round, and with which results."""

from collections.abc import Callable

import numpy as np

from igda.agents.judges.protocol import Review
from igda.agents.record.state import StudyState
from igda.agents.settings import EMBEDDED
from igda.graphs.confidence import Result
from igda.graphs.judgements import CERTAIN

Updater = Callable[[StudyState], list[Review]]

_SURE = 50
"""A result surprises the judge if it gave that outcome one chance in four, or less."""


def nothing(state: StudyState) -> list[Review]:
    return []


def neighbours(state: StudyState) -> list[Review]:
    """Step 4 of Algorithm 1: for each result, the undecided pairs that share a node with it."""
    graph = state.graph
    undecided = graph.unknown & ~(np.abs(graph.judged) >= CERTAIN)
    reviews = []
    for result in findings(state):
        source, target = graph.cell(result.edge)
        near = np.zeros_like(undecided)
        near[source, :] = near[:, target] = True
        if state.settings.neighbours == "any":
            near[target, :] = near[:, source] = True
        reviews.append(Review([result], *np.nonzero(near & undecided)))
    return [review for review in reviews if len(review.sources)]


def surprised_targets(state: StudyState) -> list[Review]:
    """Where a result surprised a chat judge, it lists that target's causes again."""
    if state.update_judge == EMBEDDED:
        return []  # likeness reads nothing from a result that the belief does not
    graph = state.graph
    surprised = {
        result.target
        for result in findings(state)
        if graph.judged[graph.cell(result.edge)] * (-1 if result.present else 1) >= _SURE
    }
    shown: dict[str, list[Result]] = {target: [] for target in sorted(surprised)}
    for result in graph.results:
        if result.target in shown and result.present is not None and result.round < state.round:
            shown[result.target].append(result)
    unknown = graph.unknown
    reviews = []
    for target, results in shown.items():
        sources = np.flatnonzero(unknown[:, graph.index[target]])
        results.sort(key=lambda result: result.edge)
        reviews.append(Review(results, sources, np.full_like(sources, graph.index[target])))
    return [review for review in reviews if len(review.sources)]


def findings(state: StudyState) -> list[Result]:
    """The conclusive results of the round just closed, whatever the order they were told in."""
    results = state.results_of(state.rounds_done + 1)
    return sorted((r for r in results if r.present is not None), key=lambda result: result.edge)
