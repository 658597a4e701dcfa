"""Checks what a user asks for against the state, and gives the events that carry it out.

Each function gives all of its events or raises. One that would change nothing gives none, so any
command can be repeated.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from igda.errors import IgdaError
from igda.graphs.arrays import off_diagonal
from igda.graphs.confidence import ConfidenceGraph, Result
from igda.graphs.data.measurements import Measurements
from igda.graphs.judgements import Confidences
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.outcomes import Answer, word_for
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge, Variable, check_count, known_edge
from igda.record import events
from igda.record.events import Event
from igda.record.state import StudyState
from igda.settings import FIXED, RECORDED, Settings

_SHAPE_THE_FIRST_GUESS = ("model", "samples", "domain")


def start(
    variables: Sequence[Variable],
    settings: Settings,
    *,
    calibrated: bool,
    prior: Prior | None = None,
    knowledge: Knowledge | None = None,
    costs: Costs | None = None,
    measurements: Measurements | None = None,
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
    fixed = [*FIXED, *(name for name in _SHAPE_THE_FIRST_GUESS if state.guessed_by)]
    settings = state.settings.changed(given)
    differences = [
        name for name in fixed if getattr(settings, name) != getattr(state.settings, name)
    ]
    if started.fingerprint != state.fingerprint:
        differences.insert(0, "variables, prior, knowledge, costs or data")
    if differences:
        raise IgdaError(
            f"That file already holds a different study (other {', '.join(differences)}), and was "
            "left as it is. Choose another file, or change this study with `igda set`."
        )
    return configure(state, given)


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
    measurements: Measurements | None,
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


def tell(
    state: StudyState, answers: Sequence[Answer], *, replace: bool = False, seen: int | None = None
) -> list[Event]:
    graph = state.graph
    answers = [answer._replace(edge=known_edge(*answer.edge, graph.index)) for answer in answers]
    asked = set(state.open_experiments())
    earlier = _results_by_edge(graph, {answer.edge for answer in answers})
    told: dict[Edge, Answer] = {}
    withdrawn = []
    notes: list[Event] = []
    for answer in answers:
        _check_against_knowledge(graph, answer)
        # With an error rate, the study may ask for an edge again: that answer is a new result.
        is_repeat = answer.edge in asked and answer.round in (None, state.round)
        old = None if is_repeat else _counterpart(answer, earlier[answer.edge])
        if old and old.present == answer.present:
            if answer.note not in old.note:
                notes.append(events.Noted(id=old.id, note=answer.note))
            continue
        if old and old.present is not None and not replace:
            raise IgdaError(
                f"{answer.edge} was told as {word_for(old.present)} in round {old.round}, and now "
                f"as {word_for(answer.present)}. Nothing was recorded. To correct the earlier "
                "result, use --replace (replace=True)."
            )
        if told.setdefault(answer.edge, answer).present != answer.present:
            raise IgdaError(f"Two answers for {answer.edge} disagree. Nothing was recorded.")
        if old:
            withdrawn.append(_if_seen(old, seen).id)
    rows = [(*answer.edge, answer.present, answer.note) for answer in told.values()]
    corrections = [events.Withdrawn(ids=withdrawn)] if withdrawn else []
    return [*notes, *corrections, events.Told(results=rows)] if rows else notes


def withdraw(state: StudyState, source: str, target: str, seen: int | None) -> list[Event]:
    edge = known_edge(source, target, state.graph.index)
    results = _results_by_edge(state.graph, {edge})[edge]
    if not results:
        raise IgdaError(f"{edge} has no result to withdraw.")
    return [events.Withdrawn(ids=[_if_seen(results[-1], seen).id])]


def close(state: StudyState) -> list[Event]:
    return [events.Closed()] if state.next_step() == "experiment" else []


def _measured(measurements: Measurements, calibrated: bool) -> Event:
    if not calibrated:
        raise IgdaError("Only the method calibrated can weigh a table of measurements.")
    return events.Measured(measurements=measurements)


def _results_by_edge(graph: ConfidenceGraph, edges: set[Edge]) -> dict[Edge, list[Result]]:
    found = defaultdict(list)
    if told := {edge for edge in edges if graph.tally[:, *graph.cell(edge)].any()}:
        for result in graph.results:
            if (result.source, result.target) in told:
                found[result.edge].append(result)
    return found


def _if_seen(result: Result, seen: int | None) -> Result:
    if seen is not None and result.id > seen:
        raise IgdaError(
            f"{result.edge} was told as {word_for(result.present)} since you last looked. Nothing "
            "was changed. Look again, and correct it if it is wrong."
        )
    return result


def _counterpart(answer: Answer, results: Sequence[Result]) -> Result | None:
    """The earlier result that this answer restates or corrects."""
    of_its_round = [result for result in results if result.round == answer.round]
    return (of_its_round or results)[-1] if results else None


def _check_against_knowledge(graph: ConfidenceGraph, answer: Answer) -> None:
    required, forbidden = (mask[graph.cell(answer.edge)] for mask in graph.constraints)
    if (required and answer.present is False) or (forbidden and answer.present is True):
        raise IgdaError(
            f"{answer.edge} is {'required' if required else 'forbidden'} by the study's knowledge, "
            f"so it cannot be {word_for(answer.present)}. Nothing was recorded. If the knowledge "
            "is wrong, replace it with `igda set --knowledge`."
        )
