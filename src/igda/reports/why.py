"""An edge's history: its confidence round by round, and what moved it."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from igda.agents.record import events
from igda.agents.record.calls import Call, CallFilter
from igda.agents.record.journal import Journal
from igda.agents.record.state import StudyState
from igda.graphs.confidence import Result
from igda.graphs.outcomes import word_for
from igda.graphs.variables import Edge


class Reasoning(BaseModel):
    call: int | None
    """Its number in the trace."""
    text: str


class Moment(BaseModel):
    round: int
    kind: Literal[
        "guessed", "knowledge", "data", "proposed", "told", "noted", "withdrawn", "updated"
    ]
    at: str = ""
    confidence: float | None = None
    """Just after it."""
    detail: str = ""
    results: list[str] = []
    """The results that a revision cited, or else those that share a variable with the edge."""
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


def of(journal: Journal, edges: Sequence[Edge]) -> list[EdgeHistory]:
    """The histories of these edges, from one replay of the study."""
    teller = _Teller(journal, edges)
    moments: dict[Edge, list[Moment]] = {edge: [] for edge in edges}
    for at, event, state in journal.replay():
        found = list(teller.moments(event, state))
        confidences = state.graph.confidences([edge for edge, _ in found])
        for (edge, moment), confidence in zip(found, confidences, strict=True):
            moment.at = at
            if state.guessed_by or moment.kind != "data":
                moment.confidence = _number(confidence)
            moments[edge].append(moment)
    graph = journal.state().graph
    return [
        EdgeHistory(
            **edge._asdict(),
            status=graph.standing(edge),
            predicted=bool(graph.predicted[graph.cell(edge)]),
            confidence=_number(graph.signed[graph.cell(edge)]),
            history=history,
        )
        for edge, history in moments.items()
    ]


class _Teller:
    def __init__(self, journal: Journal, edges: Sequence[Edge]) -> None:
        self._edges = set(edges)
        self._standing = {result.id for result in journal.state().graph.results}
        self._told: dict[int, Result] = {}
        self._guesses = 0
        self._said: dict[tuple[Edge, str, int], list[Reasoning]] = defaultdict(list)
        for edge in self._edges:
            for call in journal.calls.find(CallFilter(**edge._asdict(), status="ok")):
                self._said[edge, call.node, call.round] += _reasoning(call, edge)

    def moments(self, event: events.Event, state: StudyState) -> Iterator[tuple[Edge, Moment]]:
        graph = state.graph
        round_ = state.round if state.guessed_by else 0
        match event:
            case events.Guessed():
                yield from self._guessed(event, state)
            case events.Constrained():
                for edge, cell in self._cells(state):
                    if not graph.unsettled[cell]:
                        detail = graph.standing(edge)
                        yield edge, Moment(round=round_, kind="knowledge", detail=detail)
            case events.Measured(measurements=data):
                for edge, _ in self._cells(state):
                    yield edge, Moment(round=round_, kind="data", detail=data.about(edge))
            case events.Proposed():
                for source, target, _, reason in event.proposals:
                    if (source, target) in self._edges:
                        yield (
                            Edge(source, target),
                            Moment(round=round_, kind="proposed", detail=reason),
                        )
            case events.Told():
                for result in graph.results[-len(event.results) :]:
                    if (result.source, result.target) in self._edges:
                        self._told[result.id] = result
                        detail = word_for(result.present) + (result.note and f" ({result.note})")
                        yield result.edge, Moment(round=round_, kind="told", detail=detail)
            case events.Noted() if event.id in self._told:
                yield (
                    self._told[event.id].edge,
                    Moment(round=round_, kind="noted", detail=event.note),
                )
            case events.Withdrawn():
                for old in (self._told[id_] for id_ in event.ids if id_ in self._told):
                    detail = f"{word_for(old.present)} of round {old.round}"
                    yield old.edge, Moment(round=round_, kind="withdrawn", detail=detail)
            case events.Updated():
                yield from self._updated(event, state)

    def _cells(self, state: StudyState) -> list[tuple[Edge, tuple[int, int]]]:
        """Of the edges whose variables the study has by now."""
        index = state.graph.index
        present = (edge for edge in self._edges if edge.source in index and edge.target in index)
        return [(edge, state.graph.cell(edge)) for edge in present]

    def _guessed(self, event: events.Guessed, state: StudyState) -> Iterator[tuple[Edge, Moment]]:
        round_ = state.rounds_done + 1 if self._guesses else 0
        self._guesses += 1
        covered = set(event.guesses.cells())
        for edge, cell in self._cells(state):
            if cell in covered:
                word = _number(state.graph.guessed[cell])
                detail = f"{event.judge} gave " + ("no answer" if word is None else f"{word:+.0f}")
                said = self._said.pop((edge, "first_guess", round_), [])
                yield edge, Moment(round=round_, kind="guessed", detail=detail, reasoning=said)

    def _updated(self, event: events.Updated, state: StudyState) -> Iterator[tuple[Edge, Moment]]:
        graph, round_ = state.graph, state.rounds_done
        cites: dict[tuple[int, int], set[int]] = defaultdict(set)
        for revision in event.revisions:
            for cell in revision.cells():
                cites[cell].update(revision.cites)
        by_id = {result.id: result for result in graph.results} if cites else {}
        recent = state.results_of(round_) if graph.calibrated else []
        movable = graph.unsettled if graph.error_rate else graph.unknown
        for edge, cell in self._cells(state):
            if movable[cell]:
                cited = cites[cell]
                movers = [by_id[id_] for id_ in sorted(cited)] or [
                    result for result in recent if result.source in edge or result.target in edge
                ]
                moment = Moment(
                    round=round_,
                    kind="updated",
                    detail=f"the judge revised it to {graph.judged[cell]:+.0f}" if cited else "",
                    results=[f"{result.edge} is {word_for(result.present)}" for result in movers],
                    reasoning=self._said[edge, "local_update", round_] if cited else [],
                    set_aside=not self._standing >= cited,
                )
                yield edge, moment


def _reasoning(call: Call, edge: Edge) -> list[Reasoning]:
    other = edge.target if call.source else edge.source
    texts = []
    for reply in call.replies:
        if isinstance(reply.value, dict):
            if isinstance(entry := reply.value.get(other), dict):
                texts.append(f"{entry['probability']:.0%}: {entry['reason']}")
            elif f"- {json.dumps(other, ensure_ascii=False)}" in call.preamble:
                texts.append("Not listed as likely.")
        elif reply.value is not None:
            texts.append(reply.text)
    return [Reasoning(call=call.id, text=text) for text in texts]


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 2)
