"""An edge's history: how likely it was round by round, and what moved it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, cast

import numpy as np
from pydantic import BaseModel, computed_field

from igda.agents.record import events
from igda.agents.record.calls import Call, CallFilter
from igda.agents.record.journal import Journal
from igda.agents.record.predictions import PastBelief
from igda.agents.record.state import StudyState
from igda.graphs.belief import Belief
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Result
from igda.graphs.judgements import CERTAIN, as_number, as_signed
from igda.graphs.outcomes import word_for
from igda.graphs.scales import Scale, as_opinion, as_probability, on_scale, readable
from igda.graphs.variables import Edge
from igda.reports.causes import Cause, Tracer, in_words
from igda.reports.limits import Unresolved, unresolved


class Reasoning(BaseModel):
    call: int | None
    """Its number in the trace."""
    text: str


class _Likely(BaseModel):
    confidence: float | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def probability(self) -> float | None:
        return as_probability(self.confidence)


class Moment(_Likely):
    """Its confidence is from just after it. Within a round, only a certain one is recorded."""

    round: int
    kind: Literal[
        "guessed", "knowledge", "data", "proposed", "told", "noted", "withdrawn", "updated"
    ]
    at: str = ""
    detail: str = ""
    results: list[str] = []
    """The results that a revision cited, or else those that are known to have moved the edge."""
    causes: list[Cause] = []
    """Of an update, the largest first."""
    reasoning: list[Reasoning] = []
    set_aside: bool = False
    """Whether a result that this revision cited has since been corrected."""


class EdgeHistory(_Likely):
    source: str
    target: str
    status: str
    predicted: bool
    scale: Scale
    sign: int
    unresolved: Unresolved | None
    history: list[Moment]


def of(journal: Journal, edges: Sequence[Edge]) -> list[EdgeHistory]:
    """The histories of these edges, from one replay of the study."""
    historian, now = _Historian(journal, edges), journal.state()
    belief, among = now.belief, np.zeros_like(now.evidence.asked)
    for _, cell in historian.cells(now.evidence):
        among[cell] = True
    hidden = {(each.source, each.target): each for each in unresolved(now, among)}
    for at, event, state in journal.replay():
        for edge, moment in historian.moments(event, state):
            historian.histories[edge].append(moment.model_copy(update={"at": at}))
    for edge, moment in historian.since_the_last_round(now):
        historian.histories[edge].append(moment)
    confidences = readable(belief.confidences, belief.evidence, now.method.scale)
    return [
        EdgeHistory(
            **edge._asdict(),
            status=belief.standings(cell)[0],
            predicted=belief.predicted[cell],
            confidence=as_number(confidences[cell]),
            scale=now.method.scale,
            sign=belief.signs[cell],
            unresolved=hidden.get(edge),
            history=historian.histories[edge],
        )
        for edge, cell in historian.cells(belief.evidence)
    ]


class _Historian:
    def __init__(self, journal: Journal, edges: Sequence[Edge]) -> None:
        self.histories: dict[Edge, list[Moment]] = {edge: [] for edge in edges}
        now = journal.state()
        self._scale, self._tracer = now.method.scale, Tracer(now, edges)
        self._withdrawn = {result.id for result in now.evidence.withdrawn}
        self._results: dict[int, Result] = {}
        self._cites: dict[tuple[int, int], set[int]] = {}
        self._last_predicted: dict[Edge, float | None] = {}
        self._said: dict[tuple[Edge, str, int], list[Reasoning]] = defaultdict(list)
        for edge in edges:
            for call in journal.calls.find(CallFilter(**edge._asdict(), status="ok")):
                self._said[edge, call.node, call.round] += _reasoning(call, edge, self._scale)
        self._has_guessed = False

    def cells(self, evidence: Evidence) -> list[tuple[Edge, tuple[int, int]]]:
        """Of the edges whose variables the study has by now."""
        known = (edge for edge in self.histories if evidence.index.keys() >= set(edge))
        return [(edge, evidence.cell(edge)) for edge in known]

    def moments(self, event: events.Event, state: StudyState) -> Iterator[tuple[Edge, Moment]]:
        evidence, round_ = state.evidence, state.round if state.guessed_by else 0

        def moment(edge: Edge, kind: Any, detail: str) -> tuple[Edge, Moment]:
            confidence = _if_certain(evidence, evidence.cell(edge))
            return edge, Moment(round=round_, kind=kind, detail=detail, confidence=confidence)

        self._tracer.see(event, evidence)
        match event:
            case events.Guessed():
                yield from self._guessed(event, state)
            case events.Constrained():
                for edge, cell in self.cells(evidence):
                    if not evidence.unsettled[cell]:
                        word = "required" if evidence.required[cell] else "forbidden"
                        yield moment(edge, "knowledge", word)
            case events.Observed():
                for edge, _ in self.cells(evidence):
                    yield moment(edge, "data", event.observations.about(edge))
            case events.Proposed():
                for _, asked, value, why, *_ in event.proposals:
                    if isinstance(asked, Edge) and asked in self.histories:
                        yield (
                            asked,
                            Moment(round=round_, kind="proposed", detail=why, confidence=value),
                        )
            case events.Told():
                self._results |= {result.id: result for result in event.results}
                for told in event.results:
                    for edge, finding in self._findings(told):
                        yield moment(edge, "told", finding + (told.note and f" ({told.note})"))
            case events.Noted():
                for edge, _ in self._findings(self._results[event.id]):
                    yield moment(edge, "noted", event.note)
            case events.Withdrawn():
                for old in (self._results[id_] for id_ in event.ids):
                    for edge, finding in self._findings(old):
                        yield moment(edge, "withdrawn", f"{finding} of round {old.round}")
            case events.Updated():
                self._cites = defaultdict(set)
                for revision in event.revisions:
                    for cell in revision.cells():
                        self._cites[cell].update(revision.cites)
            case events.Predicted():
                yield from self._predicted(PastBelief(evidence, event), state.rounds_done)

    def _findings(self, result: Result) -> list[tuple[Edge, str]]:
        """What it says of each edge that it tested, or whose source it perturbed."""
        if isinstance(done := result.experiment, Edge):
            return [(done, word_for(result.outcome))] if done in self.histories else []
        found = {Edge(done.variable, name): word for name, word in result.readings.items()}
        wanted = (edge for edge in found if edge in self.histories)
        return [(edge, f"{done}: {edge.target} {found[edge]}") for edge in wanted]

    def _guessed(self, event: events.Guessed, state: StudyState) -> Iterator[tuple[Edge, Moment]]:
        round_ = state.rounds_done + 1 if self._has_guessed else 0
        self._has_guessed, covered = True, set(event.guesses.cells())
        for edge, cell in self.cells(state.evidence):
            if cell in covered:
                word = as_number(state.evidence.guessed[cell])
                gave = "no answer" if word is None else as_opinion(word, self._scale)
                detail = f"{event.judge} gave {gave}"
                said = self._said.pop((edge, "first_guess", round_), [])
                yield edge, Moment(round=round_, kind="guessed", detail=detail, reasoning=said)

    def since_the_last_round(self, now: StudyState) -> Iterator[tuple[Edge, Moment]]:
        """Results count as soon as they are told, so an edge may have moved since."""
        if not now.predictions or not self._tracer.has_news:
            return
        before = dict(self._last_predicted)
        for edge, moment in self._predicted(now.belief, len(now.predictions)):
            if on_scale(moment.confidence, self._scale) != on_scale(before.get(edge), self._scale):
                yield edge, moment.model_copy(update={"detail": "so far in this round"})

    def _predicted(self, belief: Belief, round_: int) -> Iterator[tuple[Edge, Moment]]:
        evidence, cites, self._cites = belief.evidence, self._cites, {}
        confidences = readable(belief.confidences, evidence, self._scale)
        causes_of = self._tracer.end_round(belief, round_)
        for edge, cell in self.cells(evidence):
            self._last_predicted[edge] = confidence = as_number(confidences[cell])
            if round_ == 0 and self.histories[edge]:
                self.histories[edge][-1].confidence = confidence
            if round_ == 0 or evidence.certain[cell]:
                continue
            moment = Moment(round=round_, kind="updated", confidence=confidence)
            moment.causes = causes_of(edge)
            moment.results = [result for cause in moment.causes for result in cause.results]
            if cited := cites.get(cell):
                word = as_opinion(evidence.judged[cell], self._scale)
                moment.detail = f"the judge revised it to {word}"
                moment.results = [in_words(self._results[id_], edge) for id_ in sorted(cited)]
                moment.reasoning = self._said[edge, "local_update", round_]
                moment.set_aside = bool(cited & self._withdrawn)
            yield edge, moment


def _if_certain(evidence: Evidence, cell: tuple[int, int]) -> float | None:
    if not evidence.certain[cell]:
        return None
    return CERTAIN if evidence.required[cell] or evidence.found[cell] else -CERTAIN


def _reasoning(call: Call, edge: Edge, scale: Scale) -> list[Reasoning]:
    other = edge.target if call.source else edge.source
    texts = []
    for reply in call.replies:
        if isinstance(reply.value, dict):
            if isinstance(entry := reply.value.get(other), dict):
                said = as_opinion(as_signed(cast(float, entry["probability"])), scale)
                texts.append(f"{said}: {entry['reason']}")
            elif f"- {json.dumps(other, ensure_ascii=False)}" in call.preamble:
                texts.append("Not listed as likely.")
        elif reply.value is not None:
            texts.append(reply.text)
    return [Reasoning(call=call.id, text=text) for text in texts]
