"""Checks what a user asks for against the state, and gives the events that carry it out.

Each function gives all of its events or raises. One that would change nothing gives none.
"""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

from igda.agents.record import events
from igda.agents.record.events import Event
from igda.agents.record.journal import Decision
from igda.agents.record.state import StudyState
from igda.agents.settings import FIXED, Settings
from igda.graphs.data.observations import Observations
from igda.graphs.errors import IgdaError, some
from igda.graphs.experiments import MAX_PERTURBED_VARIABLES, EdgeTest, Proposed, known_experiment
from igda.graphs.judgements import Revision
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.variables import Variable, check_count, known_name

if TYPE_CHECKING:
    from igda.agents.methods import Method


def configure(
    state: StudyState, changes: Mapping[str, Any], added: Sequence[Variable] = ()
) -> list[Event]:
    """`added` are variables that come with the same change."""
    settings = state.settings.changed(changes)
    for name in FIXED:
        if getattr(settings, name) != getattr(state.settings, name):
            raise IgdaError(f"The {name} of a study cannot change. Start another study.")
    check_kind(state.method, settings, len(state.evidence.variables))
    check_focus(state.method, settings, [*state.evidence.names, *(each.name for each in added)])
    return [] if settings == state.settings else [events.Configured(settings=settings)]


def check_kind(method: "Method", settings: Settings, size: int) -> None:
    if settings.experiments == "perturbation":
        check_perturbations(method.select_perturbations is not None, settings, size)
        if settings.batch == "source":
            raise IgdaError(
                "--batch source is for edge tests. A perturbation reads every variable."
            )


def check_focus(method: "Method", settings: Settings, names: Collection[str]) -> None:
    if settings.focus and not method.can_focus:
        raise IgdaError(
            f"The method {settings.method} weighs all pairs alike. A focus needs the default "
            "method, calibrated."
        )
    for name in settings.focus or ():
        known_name(name, names)


def check_perturbations(is_able: bool, settings: Settings, size: int) -> None:
    if not is_able:
        raise IgdaError(
            f"The method {settings.method} keeps to tests of direct edges. Perturbations need the "
            "default method, calibrated."
        )
    if size > MAX_PERTURBED_VARIABLES:
        raise IgdaError(
            f"{size:,} variables are too many for perturbations: the limit is "
            f"{MAX_PERTURBED_VARIABLES}."
        )


def merged_variables(state: StudyState, variables: Sequence[Variable]) -> dict[str, Variable]:
    """The study's variables with these added. What is blank or left out keeps its old value."""
    merged = {variable.name: variable for variable in state.evidence.variables}
    for new in variables:
        given = {k: v for k, v in new if k in new.model_fields_set and v not in ("", None)}
        merged[new.name] = merged.get(new.name, new).model_copy(update=given)
    check_count(len(merged))
    if state.evidence.perturbed:
        check_perturbations(True, state.settings, len(merged))
    check_kind(state.method, state.settings, len(merged))
    check_focus(state.method, state.settings, merged)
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


def change(
    state: StudyState, settings: Mapping[str, Any], variables: Sequence[Variable], *inputs: Any
) -> list[Event]:
    """The settings, and then the inputs of `amend`."""
    return in_turn(
        state,
        lambda now: configure(now, settings, variables),
        lambda now: amend(now, variables, *inputs),
    )


def propose(state: StudyState, chosen: Sequence[Proposed]) -> list[Event]:
    """Less any that cannot be done or paid for, or has been told meanwhile."""
    told = {result.experiment for result in state.evidence.results_of(state.round)}
    proposals: list[events.Proposal] = []
    for each in chosen:
        id_ = state.last_experiment_id + len(proposals) + 1
        bare = known_experiment(each, state.evidence.index)
        if bare in told or not state.can_do(bare):
            continue
        if isinstance(each, EdgeTest):
            proposal = events.Proposal(id_, bare, each.confidence, each.reason, each.mediators)
        else:
            proposal = events.Proposal(id_, bare, None, each.reason, expected=dict(each.expected))
        proposals.append(proposal)
    return [events.Proposed(proposals=state.affordable(proposals))]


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


def notices(
    variables: Sequence[Variable], costs: Costs | None, observations: Observations | None
) -> Iterator[str]:
    """What a user should know of how these inputs were taken."""
    if observations:
        yield observations.summary()
    usable = (v.name for v in variables if v.can_perturb or v.can_hold)
    if costs and costs.variables and (left := [n for n in usable if n not in costs.variables]):
        yield (
            f"The costs leave out {some(left)}, so each of these costs 1. The cheapest that is "
            f"listed costs {min(costs.variables.values()):g}."
        )
