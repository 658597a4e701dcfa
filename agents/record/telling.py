"""Tells a new result from a repeat, a retelling or a correction, and gives the events for it."""

from collections import defaultdict
from collections.abc import Sequence

from igda.agents.record import events
from igda.agents.record.events import Event
from igda.agents.record.state import StudyState
from igda.graphs.confidence import ConfidenceGraph, Result
from igda.graphs.errors import IgdaError
from igda.graphs.outcomes import Answer, word_for
from igda.graphs.variables import Edge, known_edge


def tell(
    state: StudyState,
    answers: Sequence[Answer],
    *,
    replace: bool = False,
    seen: int | None = None,
    from_sheet: bool = False,
) -> list[Event]:
    """All of the answers or an error. What the study already holds gives no event."""
    graph = state.graph
    answers = [answer._replace(edge=known_edge(*answer.edge, graph.index)) for answer in answers]
    asked = set(state.open_experiments())
    earlier = _results_by_edge(graph, {answer.edge for answer in answers})
    told: dict[tuple[Edge, int | None], Answer] = {}
    withdrawn: list[int] = []
    notes: list[Event] = []
    conflicts = []
    for answer in answers:
        _check_against_knowledge(graph, answer)
        is_open = answer.edge in asked
        old = _counterpart(graph, answer, earlier[answer.edge])
        if old and is_open and answer.round is None and not replace:
            if from_sheet:
                raise IgdaError(
                    f"{answer.edge} has a result, and is asked again in round {state.round}. Say "
                    "in a column `round` which of the two this row is. Nothing was recorded."
                )
            old = None
        if old and old.present == answer.present:
            if (note := _note(old.note, answer.note, replace)) != old.note:
                notes.append(events.Noted(id=old.id, note=note))
            continue
        if old and old.present is not None and not replace:
            conflicts.append(
                f"{answer.edge} was told as {word_for(old.present)} in round {old.round}, and now "
                f"as {word_for(answer.present)}."
            )
        if old:
            withdrawn.append(_if_seen(old, seen).id)
        if answer.round is None:
            answer = answer._replace(
                round=old.asked_in if old else state.round if is_open else None
            )
        experiment = answer.edge, answer.round if graph.error_rate else None
        if told.setdefault(experiment, answer).present != answer.present:
            raise IgdaError(f"Two answers for {answer.edge} disagree. Nothing was recorded.")
    if conflicts:
        advice = "Nothing was recorded. To correct earlier results, use --replace (replace=True)."
        raise IgdaError("\n".join([*conflicts, advice]))
    rows = [(*answer.edge, answer.present, answer.note, answer.round) for answer in told.values()]
    corrections = [events.Withdrawn(ids=withdrawn)] if withdrawn else []
    return [*notes, *corrections, events.Told(results=rows)] if rows else notes


def taken_back(state: StudyState, answers: Sequence[Answer]) -> list[Answer]:
    """The rows of a sheet that only restate a result which has since been withdrawn."""
    graph = state.graph
    gone = {(result.edge, result.present, result.asked_in) for result in graph.withdrawn}
    gone |= {(edge, present, None) for edge, present, _ in gone}
    again = [answer for answer in answers if (answer.edge, answer.present, answer.round) in gone]
    earlier = _results_by_edge(graph, {answer.edge for answer in again})
    return [answer for answer in again if not _counterpart(graph, answer, earlier[answer.edge])]


def withdraw(state: StudyState, source: str, target: str, seen: int | None) -> list[Event]:
    edge = known_edge(source, target, state.graph.index)
    results = _results_by_edge(state.graph, {edge})[edge]
    if not results:
        raise IgdaError(f"{edge} has no result to withdraw.")
    return [events.Withdrawn(ids=[_if_seen(results[-1], seen).id])]


def _counterpart(
    graph: ConfidenceGraph, answer: Answer, results: Sequence[Result]
) -> Result | None:
    """The result that this answer restates or corrects. With an error rate, it is by round."""
    if graph.error_rate and (asked_in := answer.round) is not None:
        unlabelled = [r for r in results if r.asked_in is None and r.round >= asked_in]
        results = [r for r in results if r.asked_in == asked_in] or unlabelled
    return results[-1] if results else None


def _note(old: str, new: str, replace: bool) -> str:
    if replace or not old:
        return new or old
    return old if not new or f"; {new}; " in f"; {old}; " else f"{old}; {new}"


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


def _check_against_knowledge(graph: ConfidenceGraph, answer: Answer) -> None:
    required, forbidden = (mask[graph.cell(answer.edge)] for mask in graph.constraints)
    if (required and answer.present is False) or (forbidden and answer.present is True):
        raise IgdaError(
            f"{answer.edge} is {'required' if required else 'forbidden'} by the study's knowledge, "
            f"so it cannot be {word_for(answer.present)}. Nothing was recorded. If the knowledge "
            "is wrong, replace it with `igda set --knowledge`."
        )
