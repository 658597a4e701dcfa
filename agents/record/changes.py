"""Checks what a user asks for against the state, and gives the events that carry it out.

Each function gives all of its events or raises. One that would change nothing gives none.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

from igda.agents.record import events
from igda.agents.record.events import Event
from igda.agents.record.journal import Decision
from igda.agents.record.state import StudyState
from igda.agents.settings import FIXED
from igda.graphs.data.observations import Observations
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import EdgeTest
from igda.graphs.judgements import Revision
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.variables import Variable, check_count, known_edge

if TYPE_CHECKING:
    from igda.agents.methods import Method


def configure(state: StudyState, changes: Mapping[str, Any]) -> list[Event]:
    settings = state.settings.changed(changes)
    for name in FIXED:
        if getattr(settings, name) != getattr(state.settings, name):
            raise IgdaError(f"The {name} of a study cannot change. Start another study.")
    return [] if settings == state.settings else [events.Configured(settings=settings)]


def merged_variables(state: StudyState, variables: Sequence[Variable]) -> dict[str, Variable]:
    """The study's variables with these added. A blank description or alias keeps the old one."""
    merged = {variable.name: variable for variable in state.evidence.variables}
    for new in variables:
        given = new.model_dump(exclude_defaults=True)
        merged[new.name] = merged.get(new.name, new).model_copy(update=given)
    check_count(len(merged))
    return merged


def amend(
    state: StudyState,
    variables: Sequence[Variable],
    knowledge: Knowledge | None,
    costs: Costs | None,
    observations: Observations | None,
) -> list[Event]:
    evidence = state.evidence
    merged, size = merged_variables(state, variables), len(evidence.names)
    before = set(evidence.variables)
    changed = [variable for variable in merged.values() if variable not in before]
    names = list(merged)
    amendments: list[Event] = [events.Described(variables=changed)] if changed else []
    if knowledge and knowledge != evidence.knowledge:
        required, forbidden = (mask[:size, :size] for mask in knowledge.masks(names))
        for edge in evidence.edges(required & evidence.refuted | forbidden & evidence.found):
            raise IgdaError(f"The knowledge contradicts the result for {edge}. Withdraw it first.")
        amendments.append(events.Constrained(knowledge=knowledge))
    if costs and costs != state.costs:
        costs.matrix(names)
        amendments.append(events.Costed(costs=costs))
    if observations and observations != evidence.observations:
        if not state.belief.weighs_observations:
            raise IgdaError("Only the method calibrated can weigh a table of measurements.")
        amendments.append(events.Observed(observations=observations))
    return amendments


def propose(state: StudyState, chosen: Sequence[EdgeTest]) -> list[Event]:
    """Less any that has been told meanwhile."""
    told = {result.experiment for result in state.evidence.results_of(state.round)}
    numbered = enumerate(
        (each for each in chosen if each not in told), state.last_experiment_id + 1
    )
    proposals = [
        events.Proposal(id_, known_edge(*each, state.evidence.index), each.confidence, each.reason)
        for id_, each in numbered
    ]
    return [events.Proposed(proposals=proposals)]


def update(state: StudyState, round_: int | None, revisions: Sequence[Revision]) -> list[Event]:
    """Less those that cite a result which was corrected while the judge was at work."""
    if round_ != state.rounds_done + 1:
        return []
    gone = {result.id for result in state.evidence.withdrawn}
    return [events.Updated(revisions=[each for each in revisions if gone.isdisjoint(each.cites)])]


def close(state: StudyState) -> list[Event]:
    return [events.Closed()] if state.due == "experiment" else []


def fingerprint(inputs: Sequence[Event]) -> str:
    """Without the defaults, so that a field which a later igda adds does not change it."""
    text = "".join(event.kind + event.model_dump_json(exclude_defaults=True) for event in inputs)
    return hashlib.sha256(text.encode()).hexdigest()


def in_turn(state: StudyState, *decisions: Decision) -> list[Event]:
    """Each sees the state as those before it would leave it."""
    decided: list[Event] = []
    for decide in decisions:
        decided += (new := decide(state))
        state = reduce(StudyState.after, new, state)
    return decided


def check_limits(method: "Method", rounds: int | None, target: float | None) -> None:
    if rounds is not None and rounds < 0:
        raise IgdaError("The number of rounds cannot be negative.")
    if target is not None and not 0 < target <= 1:
        raise IgdaError("A target is an F1 between 0 and 1, such as 0.9.")
    if target is not None and not method.belief.has_outlook:
        raise IgdaError("Only the method calibrated knows its expected F1, to stop at a target.")
