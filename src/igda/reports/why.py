"""One edge's history: its confidence round by round, and what moved it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from igda.graphs.confidence import Result
from igda.graphs.judgements import Confidences
from igda.graphs.outcomes import word_for
from igda.graphs.variables import Edge
from igda.record import events
from igda.record.calls import Call, CallFilter
from igda.record.journal import Journal
from igda.record.state import StudyState


class Reasoning(BaseModel):
    call: int | None
    """Its number in the trace."""
    text: str


class Moment(BaseModel):
    round: int
    at: str
    kind: Literal["guessed", "knowledge", "proposed", "told", "noted", "withdrawn", "updated"]
    confidence: float | None
    detail: str = ""
    results: list[str] = []
    """The results that share a variable with the edge, or that a revision of it cited."""
    reasoning: list[Reasoning] = []
    set_aside: bool = False
    """Whether a result that this revision cited has since been corrected."""


class EdgeHistory(BaseModel):
    source: str
    target: str
    status: str
    predicted: bool
    confidence: float | None
    history: list[Moment]


def of(journal: Journal, edge: Edge) -> EdgeHistory:
    graph = journal.state().graph
    return EdgeHistory(
        **edge._asdict(),
        status=graph.standing(edge),
        predicted=bool(graph.predicted[graph.cell(edge)]),
        confidence=_number(graph.signed[graph.cell(edge)]),
        history=list(_moments(journal, edge)),
    )


def _moments(journal: Journal, edge: Edge) -> Iterator[Moment]:
    said: dict[tuple[str, int], list[Reasoning]] = defaultdict(list)
    for call in journal.calls.find(CallFilter(source=edge.source, target=edge.target, status="ok")):
        said[call.node, call.round] += _reasoning(call, edge)
    standing = {result.id for result in journal.state().graph.results}
    told: dict[int, Result] = {}
    guesses = 0
    for at, event, state in journal.replay():
        graph = state.graph
        guesses += isinstance(event, events.Guessed)
        if edge.source not in graph.index or edge.target not in graph.index:
            continue
        found: dict[str, Any] = {}
        match event:
            case events.Guessed() if _covers(event.guesses, graph.cell(edge)):
                round_ = 0 if guesses == 1 else state.rounds_done + 1
                word = _number(graph.guessed[graph.cell(edge)])
                detail = f"{event.judge} gave " + ("no answer" if word is None else f"{word:+.0f}")
                found = {"round": round_, "kind": "guessed", "detail": detail}
                found["reasoning"] = said.pop(("first_guess", round_), [])
            case events.Constrained() if not graph.unsettled[graph.cell(edge)]:
                found = {"kind": "knowledge", "detail": graph.standing(edge)}
            case events.Proposed():
                for proposal in event.proposals:
                    if proposal[:2] == edge:
                        found = {"kind": "proposed", "detail": proposal.reason}
            case events.Told():
                for result in graph.results[-len(event.results) :]:
                    if (result.source, result.target) == edge:
                        told[result.id] = result
                        detail = f"{word_for(result.present)}: {result.note}".removesuffix(": ")
                        found = {"kind": "told", "detail": detail}
            case events.Noted() if event.id in told:
                found = {"kind": "noted", "detail": event.note}
            case events.Withdrawn():
                for id_ in told.keys() & set(event.ids):
                    detail = f"{word_for(told[id_].present)} of round {told[id_].round}"
                    found = {"kind": "withdrawn", "detail": detail}
            case events.Updated():
                found = _update(event, state, edge, standing)
                found["reasoning"] = said["local_update", state.rounds_done]
        if found:
            confidence = _number(graph.signed[graph.cell(edge)])
            yield Moment(**{"round": state.round, "at": at, "confidence": confidence, **found})


def _update(
    event: events.Updated, state: StudyState, edge: Edge, standing: set[int]
) -> dict[str, Any]:
    graph, round_ = state.graph, state.rounds_done
    cell = graph.cell(edge)
    cited = {id_ for r in event.revisions if _covers(r, cell) for id_ in r.cites}
    movers: Sequence[Result] = ()
    if cited:
        movers = [result for result in graph.results if result.id in cited]
    elif graph.calibrated and graph.unknown[cell]:
        movers = [r for r in state.results_of(round_) if r.source in edge or r.target in edge]
    return {
        "round": round_,
        "kind": "updated",
        "detail": f"the judge revised it to {graph.judged[cell]:+.0f}" if cited else "",
        "results": [f"{result.edge} is {word_for(result.present)}" for result in movers],
        "set_aside": not standing >= cited,
    }


def _reasoning(call: Call, edge: Edge) -> list[Reasoning]:
    texts = []
    for reply in call.replies:
        if isinstance(reply.value, dict):
            entry = reply.value.get(edge.target if call.source else edge.source)
            if isinstance(entry, dict):
                texts.append(f"{entry['probability']:.0%}: {entry['reason']}")
            elif f'- "{edge.target if call.source else edge.source}"' in call.preamble:
                texts.append("Not listed as likely.")
        elif reply.value is not None and call.source and call.target:
            texts.append(reply.text)
    return [Reasoning(call=call.id, text=text) for text in texts]


def _covers(confidences: Confidences, cell: tuple[int, int]) -> bool:
    return cell in zip(confidences.sources, confidences.targets, strict=True)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 2)
