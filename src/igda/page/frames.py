"""The whole graph at one moment, in the form that the page draws."""

import math
from typing import Any

import numpy as np

from igda.agents.record.state import StudyState
from igda.graphs.outcomes import word_for

_FEWEST_ROUNDS_KEPT = 24
_CELLS_KEPT = 1_000_000


def frame(state: StudyState, *, round_ended: bool) -> dict[str, Any]:
    """Pair (i, j) is cell i * size + j. A cell that `standings` lacks is untested."""
    graph = state.graph
    size = len(graph.names)
    marked = graph.predicted | graph.tally.any(axis=0) | ~graph.unsettled
    np.fill_diagonal(marked, False)
    standings = map(graph.standing, graph.edges(marked))
    recent = state.results_of(state.rounds_done) if round_ended else []
    return {
        "round": state.rounds_done if round_ended else None,
        "size": size,
        "confidences": [None if math.isnan(c) else round(c) for c in graph.signed.ravel().tolist()],
        "standings": dict(zip(map(str, np.flatnonzero(marked)), standings, strict=True)),
        "tested": [
            {"source": result.source, "target": result.target, "result": word_for(result.present)}
            for result in recent
            if result.round == state.rounds_done
        ],
    }


def kept_rounds(state: StudyState) -> set[int]:
    """Every round, or evenly spaced ones where a long study of a large graph would be slow."""
    most = max(_FEWEST_ROUNDS_KEPT, min(400, _CELLS_KEPT // state.graph.guessed.size))
    # The step only ever doubles, so that rounds worked out earlier stay in use.
    step = 1 << (state.rounds_done // (most + 1)).bit_length()
    return {*range(0, state.rounds_done, step), state.rounds_done}
