"""Which experiments to propose. A selector scores the pairs, and `best` makes the batch."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from igda.agents.step import Step
from igda.graphs import focus
from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.belief import Belief, WholeGraph
from igda.graphs.errors import some
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import EdgeTest, Perturbation, Proposed, listed
from igda.graphs.judgements import CERTAIN, as_number
from igda.graphs.outcomes import READING_OF_WAY
from igda.graphs.scales import percent
from igda.graphs.variables import Edge

if TYPE_CHECKING:
    from igda.graphs.perturbations.selection import Proposal

Selector = Callable[[Belief, Step], Sequence[Proposed]]
Cell = tuple[int, int]

_MOST_REPEATS = 9
_TIED = "Worth repeating: its results disagree."


def least_confident(belief: Belief, step: Step) -> list[EdgeTest]:
    """Step 2 of Algorithm 1. A pair with no confidence goes first."""
    signed = belief.confidences

    def reason(cell: Cell) -> str:
        if belief.evidence.tied[cell]:
            return _TIED
        if np.isnan(signed[cell]):
            return "The judge gave no answer for this pair."
        return f"Among the pairs that the judge is least sure of ({signed[cell]:+.0f})."

    doubt = CERTAIN + 1 - np.nan_to_num(np.abs(signed), nan=-1)
    return best(
        step, np.where(belief.evidence.tied, 2 * CERTAIN, doubt), undecided(belief.evidence), reason
    )


def at_random(belief: Belief, step: Step) -> list[EdgeTest]:
    return best(step, _tie_breaks(step), undecided(belief.evidence), lambda _: "Drawn at random.")


def greatest_gain(belief: Belief, step: Step) -> list[EdgeTest]:
    evidence = belief.evidence

    def reason(cell: Cell) -> str:
        chance = _likely(belief, cell)
        if evidence.tied[cell]:
            return f"{_TIED} It is {chance}."
        if evidence.tested[cell]:
            return f"Worth repeating: still {chance} after its results."
        if belief.predicted[cell] and belief.probabilities[cell] < 0.5:
            return (
                f"In the graph though {chance}, since it raises the expected F1: a no would "
                "remove a false edge."
            )
        if belief.predicted[cell]:
            return f"In the graph and {chance}: a no would remove a false edge."
        return f"Not in the graph but {chance}: a yes would add a missed edge."

    repeatable = _can_be_repeated(evidence) & (belief.gains > 0)
    stakes = focus.stakes(belief, step.settings.focus)
    return best(step, belief.gains, undecided(evidence) | repeatable, reason, stakes)


def most_telling(belief: Belief, step: Step) -> list[Perturbation]:
    """The perturbations that are expected to remove most doubt, for their cost."""
    from igda.graphs.perturbations.selection import propose  # numba is slow to load

    assert isinstance(belief, WholeGraph)
    settings, index = step.settings, belief.evidence.index
    failed = [
        (index[each.variable], tuple(sorted(index[name] for name in each.held)))
        for _, _, _, each, outcome, _, _ in belief.evidence.perturbed
        if outcome is None and isinstance(each, Perturbation)
    ]
    lab, rng = (
        belief.lab(step.study.costs.variables),
        np.random.default_rng([settings.seed, step.round]),
    )
    chosen = propose(
        belief.posterior,
        settings.per_round,
        settings.hold,
        lab,
        belief.trials,
        int(rng.integers(2**31)),
        failed,
        focus.stakes(belief, settings.focus),
        step.study.budget_left,
    )
    return [_in_words(each, belief) for each in chosen]


def _in_words(proposal: "Proposal", belief: Belief) -> Perturbation:
    names = belief.evidence.names
    expected = {
        names[at]: READING_OF_WAY[way] for at, chance, way in proposal.expected if chance >= 0.5
    }
    doubts = [f"{names[s]} on {names[t]} ({_likely(belief, (s, t))})" for s, t in proposal.settles]
    moves = [f"{name} {reading}" for name, reading in expected.items()]
    moves += [f"perhaps {names[at]}" for at, chance, _ in proposal.expected if chance < 0.5]
    direction = belief.evidence.variables[proposal.variable].direction
    held = tuple(names[at] for at in proposal.held)
    done = {result.experiment for result in belief.evidence.perturbed}
    again = "A repeat. " if Perturbation(names[proposal.variable], direction, held) in done else ""
    reason = (
        f"{again}Expected to move: {some(moves) or 'nothing'}. It should help to settle the direct "
        f"effect of {listed(doubts)}."
    )
    return Perturbation(names[proposal.variable], direction, held, reason, expected)


def _likely(belief: Belief, cell: Cell) -> str:
    return f"{percent(belief.probabilities[cell])} likely"


def undecided(evidence: Evidence) -> Mask:
    """The pairs that are still to be tested: for the first time, or to break a tie."""
    untried = evidence.testable & (evidence.times_tested == 0)
    return np.asarray(untried | (_can_be_repeated(evidence) & evidence.tied))


def _can_be_repeated(evidence: Evidence) -> Mask:
    tested = evidence.tested & evidence.testable & ~evidence.inconclusive
    return np.asarray(tested & (evidence.times_tested < _MOST_REPEATS))


def best(
    step: Step,
    worth: Floats,
    allowed: Mask,
    reason: Callable[[Cell], str],
    stakes: Floats | float = 1,
) -> list[EdgeTest]:
    """The edges, or the sources with all their edges, that are worth most for their cost.

    `stakes` is how much each pair counts. Nothing is chosen for one that counts for nothing.
    """
    study, names = step.study, step.study.evidence.names
    worth, tie_breaks = np.where(allowed, worth * stakes, 0), _tie_breaks(step)
    wanted = allowed & (stakes > 0)
    if step.settings.batch == "source":
        costs = study.costs.by_source(names, allowed)
        sources = _bought(
            step, worth.sum(axis=1), costs, wanted.sum(axis=1) > 0, tie_breaks.diagonal()
        )
        cells = [(s, t) for s in sources for t in np.flatnonzero(allowed[s]).tolist()]
    else:
        costs = study.costs.matrix(names)
        places = _bought(step, worth.ravel(), costs.ravel(), wanted.ravel(), tie_breaks.ravel())
        cells = [divmod(place, len(worth)) for place in places]
    belief = study.belief
    return [
        EdgeTest.of(
            Edge(names[s], names[t]),
            as_number(belief.confidences[s, t]),
            reason((s, t)),
            belief.mediators(s, t),
        )
        for s, t in cells
    ]


def _bought(
    step: Step, worth: Floats, costs: Floats, allowed: Mask, tie_breaks: Floats
) -> list[int]:
    """A round of the best for their cost. One that the budget cannot pay for gives up its place."""
    value, left = worth / costs, step.study.budget_left
    chosen: list[int] = []
    while (room := step.settings.per_round - len(chosen)) and (
        allowed := allowed & (costs <= left)
    ).any():
        top = _top(value, allowed, tie_breaks, room)
        top = top[np.cumsum(costs[top]) <= left]
        chosen += top.tolist()
        allowed[top], left = False, left - costs[top].sum()
    return chosen


def _top(value: Floats, allowed: Mask, tie_breaks: Floats, count: int) -> Ints:
    places = np.flatnonzero(allowed)
    # Single precision, so that rounding errors, which depend on the order of the input, are ties.
    rank = -value[places].astype(np.float32)
    if count < len(rank):
        contenders = rank <= np.partition(rank, count)[count]
        places, rank = places[contenders], rank[contenders]
    return places[np.lexsort((tie_breaks[places], rank))[:count]]


def _tie_breaks(step: Step) -> Floats:
    """A random number for each pair, from the seed and the names but not their order."""
    rank = np.argsort(np.argsort(step.study.evidence.names))
    rng = np.random.default_rng([step.settings.seed, step.round])
    return rng.random((len(rank), len(rank)))[np.ix_(rank, rank)]
