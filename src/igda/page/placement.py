"""Where the page draws each variable. One placement serves every round and threshold."""

from typing import Any

import numpy as np

from igda.agents.record.state import StudyState
from igda.formats.layout import layered
from igda.graphs.confidence import ConfidenceGraph
from igda.graphs.cycles import cycles
from igda.graphs.variables import Edge

_MOST_EDGES_ROUTED = 1_000
_EDGES_A_VARIABLE = 4


def strongest_edges(graph: ConfidenceGraph, count: int) -> list[Edge]:
    """The predicted edges that are most certain, in the graph's order."""
    edges = graph.edges(graph.predicted)
    ranking = np.argsort(-graph.signed[graph.predicted], kind="stable")
    return [edges[position] for position in sorted(ranking[:count])]


def placement(state: StudyState) -> dict[str, Any]:
    """Edges that are not routed here are drawn straight."""
    graph = state.graph
    count = min(_MOST_EDGES_ROUTED, _EDGES_A_VARIABLE * len(graph.names))
    predicted = strongest_edges(graph, count)
    proposed = [Edge(*proposal[:2]) for proposal in state.proposals or []][:count]
    # A proposal against the flow must not turn the predicted edges round.
    looping = {name for group in cycles([*predicted, *proposed]) for name in group}
    layout = layered(graph.names, [*predicted, *(e for e in proposed if not looping >= set(e))])
    return {
        "positions": list(layout.positions.values()),
        "routes": [
            {**edge._asdict(), "points": np.round(points, 2).tolist()}
            for edge, points in layout.routes.items()
        ],
    }
