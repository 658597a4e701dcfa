"""A study as one read-only HTML file, small enough to mail."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from igda.agents.record.calls import Call, CallFilter, CallLog, Status
from igda.agents.record.events import Proposal
from igda.agents.record.state import StudyState
from igda.graphs.experiments import Result
from igda.graphs.variables import Edge
from igda.page import document
from igda.page.traces import in_full
from igda.page.views import Views, frame, kept_rounds
from igda.reports import limits, surprises

if TYPE_CHECKING:
    from igda.study import Study

MOST_CALLS = 5_000
MOST_FAULTY_CALLS = 200
"""Of each status. These come first, so that a cut-down report still shows what went wrong."""
BYTES_FOR_CALLS = 3_000_000
BYTES_FOR_HISTORIES = 1_500_000
MOST_EDGES = 2_000
MOST_MOMENTS = 40_000
_MOST_RUNNERS_UP = 200


def render(live: "Study") -> bytes:
    live.weighed()  # first, so that the fit is cached in the study and not only in its copy
    with live.copy() as study:  # which stands still while other processes go on
        views, wanted = Views(study), kept_rounds(study.state)
        past = (state for state in study.round_ends() if state.rounds_done in wanted)
        frames = [frame(state, round_ended=True) for state in past]
        overview = views.overview() | {
            "title": live.name,
            "rounds": [kept["round"] for kept in frames],
            "written": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        data = {
            "overview": overview,
            "frames": frames,
            "progress": views.progress(),
            "steps": views.traces.steps(),
            "calls": sorted(_within(BYTES_FOR_CALLS, _calls(study.calls)), key=lambda c: c["id"]),
            "edges": _within(BYTES_FOR_HISTORIES, histories(study)),
        }
    return document.report_page(live.name, data).encode(errors="replace")


def histories(study: "Study") -> Iterator[dict[str, Any]]:
    most = min(MOST_EDGES, MOST_MOMENTS // study.round)
    edges = list(islice(dict.fromkeys(_likeliest_clicked(study.state)), most))
    return (history.model_dump() for history in study.why_each(edges))


def _likeliest_clicked(state: StudyState) -> Iterator[Edge]:
    evidence, predicted = state.evidence, state.belief.predicted
    yield from _edges(state.open_proposals)
    yield from (Edge(each.source, each.target) for each in limits.unresolved(state))
    doubted = (each.experiment for each in surprises.of(state).surprising)
    yield from (Edge(**fields) for fields in doubted if "source" in fields)
    yield from evidence.edges(predicted & evidence.tested)
    yield from evidence.edges(predicted)
    yield from _edges(evidence.results)
    others = evidence.unknown & ~predicted
    runners_up, ranking = evidence.edges(others), np.argsort(-state.belief.confidences[others])
    yield from (runners_up[place] for place in ranking[:_MOST_RUNNERS_UP])


def _edges(items: Iterable[Proposal | Result]) -> Iterator[Edge]:
    return (each.experiment for each in items if isinstance(each.experiment, Edge))


def _calls(log: CallLog) -> Iterator[dict[str, Any]]:
    def by_urgency() -> Iterator[Call]:
        faulty = {
            call.id: call
            for status in get_args(Status)
            if status != "ok"
            for call in islice(log.find(CallFilter(status=status)), MOST_FAULTY_CALLS)
        }
        yield from faulty.values()
        yield from (call for call in log.find(CallFilter()) if call.id not in faulty)

    return map(in_full, islice(by_urgency(), MOST_CALLS))


def _within(size: int, items: Iterator[dict[str, Any]]) -> list[dict[str, Any]]:
    """As many items as fit when packed. They pack better together, so they go in batches."""
    kept: list[dict[str, Any]] = []
    while batch := list(islice(items, 20)):
        size -= len(document.packed(batch))
        if size < 0:
            break
        kept += batch
    return kept
