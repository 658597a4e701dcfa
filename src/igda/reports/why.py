"""One edge's history: its confidence round by round, and what moved it."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from igda.graphs.confidence import Result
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


def of(journal: Journal, edge: Edge) -> EdgeHistory:
    graph = journal.state().graph
    return EdgeHistory(
        **edge._asdict(),
        status=graph.standing(edge),
        predicted=bool(graph.predicted[graph.cell(edge)]),
        confidence=_number(graph.confidence(edge)),
        history=list(_Story(journal, edge).moments()),
    )


class _Story:
    def __init__(self, journal: Journal, edge: Edge) -> None:
        self._journal = journal
        self._edge = edge
        self._standing = {result.id for result in journal.state().graph.results}
        self._told: dict[int, Result] = {}
        self._guesses = 0
        self._said: dict[tuple[str, int], list[Reasoning]] = defaultdict(list)
        for call in journal.calls.find(CallFilter(**edge._asdict(), status="ok")):
            self._said[call.node, call.round] += _reasoning(call, edge)

    def moments(self) -> Iterator[Moment]:
        for at, event, state in self._journal.replay():
            self._guesses += isinstance(event, events.Guessed)
            graph = state.graph
            if graph.index.keys() >= set(self._edge) and (moment := self._moment(event, state)):
                moment.at, moment.confidence = at, _number(graph.confidence(self._edge))
                yield moment

    def _moment(self, event: events.Event, state: StudyState) -> Moment | None:
        graph = state.graph
        round_ = state.round if state.guessed_by else 0
        cell = graph.cell(self._edge)
        match event:
            case events.Guessed() if event.guesses.covers(cell):
                round_ = 0 if self._guesses == 1 else state.rounds_done + 1
                word = _number(graph.guessed[cell])
                detail = f"{event.judge} gave " + ("no answer" if word is None else f"{word:+.0f}")
                said = self._said.pop(("first_guess", round_), [])
                return Moment(round=round_, kind="guessed", detail=detail, reasoning=said)
            case events.Constrained() if not graph.unsettled[cell]:
                return Moment(round=round_, kind="knowledge", detail=graph.standing(self._edge))
            case events.Measured():
                return Moment(
                    round=round_, kind="data", detail=event.measurements.about(self._edge)
                )
            case events.Proposed():
                for proposal in event.proposals:
                    if proposal[:2] == self._edge:
                        return Moment(round=round_, kind="proposed", detail=proposal.reason)
            case events.Told():
                for result in graph.results[-len(event.results) :]:
                    if (result.source, result.target) == self._edge:
                        self._told[result.id] = result
                        note = f" ({result.note})" if result.note else ""
                        return Moment(
                            round=round_, kind="told", detail=word_for(result.present) + note
                        )
            case events.Noted() if event.id in self._told:
                return Moment(round=round_, kind="noted", detail=event.note)
            case events.Withdrawn():
                for old in (self._told[id_] for id_ in event.ids if id_ in self._told):
                    detail = f"{word_for(old.present)} of round {old.round}"
                    return Moment(round=round_, kind="withdrawn", detail=detail)
            case events.Updated() if graph.unknown[cell] or (
                graph.error_rate and graph.unsettled[cell]
            ):
                return self._update(event, state)
        return None

    def _update(self, event: events.Updated, state: StudyState) -> Moment:
        graph, round_ = state.graph, state.rounds_done
        cell = graph.cell(self._edge)
        cited = {id_ for r in event.revisions if r.covers(cell) for id_ in r.cites}
        if cited:
            movers = [result for result in graph.results if result.id in cited]
        else:
            recent = state.results_of(round_) if graph.calibrated else []
            movers = [r for r in recent if r.source in self._edge or r.target in self._edge]
        return Moment(
            round=round_,
            kind="updated",
            detail=f"the judge revised it to {graph.judged[cell]:+.0f}" if cited else "",
            results=[f"{result.edge} is {word_for(result.present)}" for result in movers],
            reasoning=self._said["local_update", round_] if cited else [],
            set_aside=not self._standing >= cited,
        )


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
