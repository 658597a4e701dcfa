"""Where the page draws each variable. One placement serves every round and threshold."""

from typing import Any

import numpy as np

from igda.agents.record.state import StudyState
from igda.formats.layout import layered
from igda.graphs.belief import Belief
from igda.graphs.cycles import cycles
from igda.graphs.variables import Edge

_MOST_EDGES_ROUTED = 1_000
_EDGES_A_VARIABLE = 4


def strongest_edges(belief: Belief, count: int) -> list[Edge]:
    """The predicted edges that are most certain, in the graph's order."""
    edges = belief.evidence.edges(belief.predicted)
    ranking = np.argsort(-belief.confidences[belief.predicted], kind="stable")
    return [edges[position] for position in sorted(ranking[:count])]


def placement(state: StudyState) -> dict[str, Any]:
    """Edges that are not routed here are drawn straight."""
    names = state.evidence.names
    count = min(_MOST_EDGES_ROUTED, _EDGES_A_VARIABLE * len(names))
    predicted = strongest_edges(state.belief, count)
    experiments = [each.experiment for each in state.proposed.get(state.round, [])[:count]]
    proposed = [each for each in experiments if isinstance(each, Edge)]
    # A proposal against the flow must not turn the predicted edges round.
    looping = {name for group in cycles([*predicted, *proposed]) for name in group}
    layout = layered(names, [*predicted, *(e for e in proposed if not looping >= set(e))])
    return {
        "positions": list(layout.positions.values()),
        "routes": [
            {**edge._asdict(), "points": np.round(points, 2).tolist()}
            for edge, points in layout.routes.items()
        ],
    }
