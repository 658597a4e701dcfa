"""Which experiments to propose. A strategy scores the pairs, and `best` makes the batch."""

from collections.abc import Callable

import numpy as np

from igda.agents.calls.caller import Caller
from igda.agents.record.events import Proposal
from igda.agents.record.state import StudyState
from igda.graphs import belief
from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.judgements import CERTAIN

Selector = Callable[[StudyState, Caller], list[Proposal]]
Cell = tuple[int, int]

_MOST_REPEATS = 9


def least_confident(state: StudyState, caller: Caller) -> list[Proposal]:
    """Step 2 of Algorithm 1. A pair with no confidence goes first."""
    signed = state.graph.signed

    def reason(cell: Cell) -> str:
        if np.isnan(signed[cell]):
            return "The judge gave no answer for this pair."
        return f"Among the pairs that the judge is least sure of ({signed[cell]:+.0f})."

    doubt = CERTAIN + 1 - np.nan_to_num(np.abs(signed), nan=-1)
    return best(state, doubt, available(state), reason)


def at_random(state: StudyState, caller: Caller) -> list[Proposal]:
    return best(state, _lots(state), available(state), lambda cell: "Drawn at random.")


def greatest_gain(state: StudyState, caller: Caller) -> list[Proposal]:
    graph = state.graph
    gains = belief.gains(graph.coefficients, graph.evidence)

    def reason(cell: Cell) -> str:
        chance = f"{graph.chances[cell]:.0%} likely"
        if graph.tested[cell]:
            return f"Worth repeating: still {chance} after its results."
        if graph.predicted[cell]:
            return f"In the graph and {chance}: a no would remove a false edge."
        return f"Not in the graph but {chance}: a yes would add a missed edge."

    repeatable = graph.tested & graph.unsettled & ~graph.inconclusive & (gains > 0)
    repeatable &= graph.tally.sum(axis=0) < _MOST_REPEATS
    return best(state, gains, available(state) | repeatable, reason)


def available(state: StudyState) -> Mask:
    return state.graph.unknown & ~state.graph.inconclusive


def best(
    state: StudyState, worth: Floats, allowed: Mask, reason: Callable[[Cell], str]
) -> list[Proposal]:
    """The edges, or the sources with all their edges, that are worth most for their cost."""
    graph, count = state.graph, state.settings.per_round
    worth = np.where(allowed, worth, 0)
    lots = _lots(state)
    if state.settings.batch == "source":
        value = worth.sum(axis=1) / state.costs.by_source(graph.names, allowed)
        sources = _top(value, allowed.sum(axis=1) > 0, lots.diagonal(), count)
        cells = [(s, t) for s in sources.tolist() for t in np.flatnonzero(allowed[s]).tolist()]
    else:
        value = worth / state.costs.matrix(graph.names)
        places = _top(value.ravel(), allowed.ravel(), lots.ravel(), count)
        cells = [divmod(place, len(worth)) for place in places.tolist()]
    return [propose(state, cell, reason(cell)) for cell in cells]


def propose(state: StudyState, cell: Cell, reason: str) -> Proposal:
    names, signed = state.graph.names, float(state.graph.signed[cell])
    confidence = None if np.isnan(signed) else round(signed, 2)
    return Proposal(names[cell[0]], names[cell[1]], confidence, reason)


def _top(value: Floats, allowed: Mask, lots: Floats, count: int) -> Ints:
    places = np.flatnonzero(allowed)
    # Single precision, so that rounding errors, which depend on the order of the input, are ties.
    order = np.lexsort((lots[places], -value[places].astype(np.float32)))
    return places[order[:count]]


def _lots(state: StudyState) -> Floats:
    """A random number for each pair, from the seed and the names but not their order."""
    rank = np.argsort(np.argsort(state.graph.names))
    lots = np.random.default_rng([state.settings.seed, state.round]).random((len(rank), len(rank)))
    return lots[np.ix_(rank, rank)]
