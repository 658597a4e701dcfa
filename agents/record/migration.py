"""Brings a study of format 1 to format 2, all at once or not at all.

Experiments and results get their ids, and each round's fit gives way to its prediction, worked out
afresh from the evidence of that round. The calls stay as they are.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from igda.agents.record import events
from igda.agents.record.changes import fingerprint
from igda.agents.record.database import ADD_EVENT, EVENTS, FITS, FORMAT, Database
from igda.agents.record.predictions import prediction_of
from igda.agents.record.state import StudyState
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.variables import Edge

if TYPE_CHECKING:
    from igda.agents.parts import Parts

_MOST_OPENING_EVENTS = 5
_SAY_NOTHING = (events.Constrained(knowledge=Knowledge()), events.Costed(costs=Costs()))


def migrated(database: Database, parts: "Parts") -> Database:
    """A file that cannot be written is read through a copy, which cannot be written either."""
    target = database if database.is_writable else database.copy_in_memory()
    target.path = database.path
    with target.transaction():
        if target.format < FORMAT:  # another process may have been first
            rows = target.rows("SELECT at, body FROM events ORDER BY id")
            for statement in ("DROP TABLE events", EVENTS, FITS, f"PRAGMA user_version = {FORMAT}"):
                target.rows(statement)
            for at, event in _events(target, rows, StudyState(parts)):
                target.rows(ADD_EVENT, at, event.model_dump_json())
    target.rows(f"PRAGMA query_only = {target is not database}")
    return target


def _events(
    database: Database, rows: Sequence[tuple[str, str]], state: StudyState
) -> Iterator[tuple[str, events.Event]]:
    for position, (at, text) in enumerate(rows, 1):
        with database.reading_event(position):
            body = _body(text)
            if body["kind"] == "started":
                opening = [text for _, text in rows[1 : 1 + _MOST_OPENING_EVENTS]]
                body["fingerprint"] = _fingerprint(body["fingerprint"], opening)
            if body["kind"] in ("proposed", "closed") and not state.predictions:
                yield at, (first := prediction_of(state.belief))
                state = state.after(first)
            yield at, (event := events.EVENT.validate_python(_with_ids(body, state)))
            state = state.after(event)
            if isinstance(event, events.Updated):
                yield at, (prediction := prediction_of(state.belief))
                state = state.after(prediction)


def _body(text: str) -> dict[str, Any]:
    body: dict[str, Any] = json.loads(text)
    if body["kind"] == "measured":
        return {"kind": "observed", "observations": body["measurements"]}
    return body


def _with_ids(body: dict[str, Any], state: StudyState) -> dict[str, Any]:
    """In format 1, any result of a round answered that round's proposal of the same edge."""
    results = state.evidence.results_of(state.round)
    ids = {result.experiment: result.experiment_id for result in results}
    ids |= {each.experiment: each.id for each in state.proposed.get(state.round, [])}
    unused = iter(range(state.last_experiment_id + 1, 2**63))
    if body["kind"] == "proposed":
        body["proposals"] = [
            (ids.get(Edge(source, target)) or next(unused), (source, target), *rest)
            for source, target, *rest in body["proposals"]
        ]
    if body["kind"] == "told":
        body["results"] = [
            (
                id_,
                state.round,
                ids.get(Edge(source, target)) or next(unused),
                (source, target),
                *rest,
            )
            for id_, (source, target, *rest) in enumerate(body["results"], state.last_result_id + 1)
        ]
    return body


def _fingerprint(old: str, bodies: Sequence[str]) -> str:
    """The old digest tells which of these events were the study's inputs."""
    for count in range(1, len(bodies) + 1):
        if hashlib.sha256("".join(bodies[:count]).encode()).hexdigest() == old:
            inputs = [events.EVENT.validate_python(_body(text)) for text in bodies[:count]]
            return fingerprint([event for event in inputs if event not in _SAY_NOTHING])
    return old
