"""Checks what a user asks for against the state, and gives the events that carry it out.

Each function gives all of its events or raises. One that would change nothing gives none.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from igda.agents.record import events
from igda.agents.record.events import Event
from igda.agents.record.state import StudyState
from igda.agents.settings import FIXED, RECORDED, Settings
from igda.graphs.arrays import off_diagonal
from igda.graphs.data.observations import Observations
from igda.graphs.errors import IgdaError
from igda.graphs.judgements import Confidences
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.priors import Prior
from igda.graphs.variables import Variable, check_count

_SHAPE_THE_FIRST_GUESS = ("model", "samples", "domain")


def start(
    variables: Sequence[Variable],
    settings: Settings,
    *,
    calibrated: bool,
    prior: Prior | None = None,
    knowledge: Knowledge | None = None,
    costs: Costs | None = None,
    measurements: Observations | None = None,
) -> list[Event]:
    if len(variables) < 2:
        raise IgdaError(f"A study needs at least two variables, and {len(variables)} were given.")
    names = [variable.name for variable in variables]
    inputs: list[Event] = [events.Described(variables=list(variables))]
    if knowledge:
        knowledge.masks(names)
        inputs.append(events.Constrained(knowledge=knowledge))
    if costs:
        costs.matrix(names)
        inputs.append(events.Costed(costs=costs))
    if measurements:
        inputs.append(_measured(measurements, calibrated))
    if prior:
        guesses = Confidences.from_matrix(prior.matrix(names), off_diagonal(len(names)))
        inputs.append(events.Guessed(judge=RECORDED, guesses=guesses))
    digest = hashlib.sha256("".join(event.model_dump_json() for event in inputs).encode())
    started = events.Started(
        settings=settings,
        calibrated=calibrated,
        prior=(prior.source or RECORDED) if prior else None,
        fingerprint=digest.hexdigest(),
    )
    return [started, *inputs]


def start_or_resume(
    state: StudyState, opening: Sequence[Event], given: Mapping[str, Any]
) -> list[Event]:
    """The same study goes on, with the settings that may change. A different one is refused."""
    if not state.graph.variables:
        return list(opening)
    started = opening[0]
    assert isinstance(started, events.Started)
    wanted = started.settings
    # Until there is a first guess by a model, that model may be put right.
    guessed = bool(state.guessed_by) and not state.prior
    differences = [
        name
        for name in (*FIXED, *(_SHAPE_THE_FIRST_GUESS if guessed else ()))
        if getattr(wanted, name)
        not in (getattr(state.guessed_with, name), getattr(state.settings, name))
    ]
    if started.fingerprint != state.fingerprint:
        differences.insert(0, "variables, prior, knowledge, costs or data")
    if differences:
        raise IgdaError(
            f"That file already holds a different study (other {', '.join(differences)}), and was "
            "left as it is. Choose another file, or change this study with `igda set`."
        )
    if guessed:
        return configure(state, {n: v for n, v in given.items() if n not in _SHAPE_THE_FIRST_GUESS})
    return configure(state, {**given, "model": wanted.model} if state.prior else dict(wanted))


def configure(state: StudyState, changes: Mapping[str, Any]) -> list[Event]:
    settings = state.settings.changed(changes)
    for name in FIXED:
        if getattr(settings, name) != getattr(state.settings, name):
            raise IgdaError(f"The {name} of a study cannot change. Start another study.")
    return [] if settings == state.settings else [events.Configured(settings=settings)]


def merged_variables(state: StudyState, variables: Sequence[Variable]) -> dict[str, Variable]:
    """The study's variables with these added. A blank description or alias keeps the old one."""
    merged = {variable.name: variable for variable in state.graph.variables}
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
    measurements: Observations | None,
) -> list[Event]:
    graph = state.graph
    merged, size = merged_variables(state, variables), len(graph.names)
    before = set(graph.variables)
    changed = [variable for variable in merged.values() if variable not in before]
    names = list(merged)
    amendments: list[Event] = [events.Described(variables=changed)] if changed else []
    if knowledge and knowledge != graph.knowledge:
        required, forbidden = (mask[:size, :size] for mask in knowledge.masks(names))
        present, absent, _ = graph.tally
        for edge in graph.edges((required & (absent > present)) | (forbidden & (present > absent))):
            raise IgdaError(f"The knowledge contradicts the result for {edge}. Withdraw it first.")
        amendments.append(events.Constrained(knowledge=knowledge))
    if costs and costs != state.costs:
        costs.matrix(names)
        amendments.append(events.Costed(costs=costs))
    if measurements and measurements != graph.measurements:
        amendments.append(_measured(measurements, graph.calibrated))
    return amendments


def close(state: StudyState) -> list[Event]:
    return [events.Closed()] if state.next_step() == "experiment" else []


def _measured(measurements: Observations, calibrated: bool) -> Event:
    if not calibrated:
        raise IgdaError("Only the method calibrated can weigh a table of measurements.")
    return events.Measured(measurements=measurements)
