"""A study as one read-only HTML file, small enough to mail."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from igda.agents.record.calls import Call, CallFilter, Status
from igda.agents.record.journal import Journal
from igda.formats.files import save
from igda.page import document
from igda.page.frames import frame, kept_rounds
from igda.page.histories import histories
from igda.page.traces import in_full
from igda.page.views import Views, title
from igda.reports import history

MOST_CALLS = 5_000
MOST_FAULTY_CALLS = 200
"""Of each status. These come first, so that a cut-down report still shows what went wrong."""
BYTES_FOR_CALLS = 3_000_000
BYTES_FOR_HISTORIES = 1_500_000


def write(journal: Journal, path: Path) -> None:
    save(path, render(journal).encode(errors="replace"))


def render(journal: Journal) -> str:
    # A copy stands still while other processes go on with the study.
    views = Views(Journal(journal.database.copy_in_memory()))
    wanted = kept_rounds(views.journal.state())
    frames = [
        frame(past, round_ended=True)
        for past in history.round_ends(views.journal)
        if past.rounds_done in wanted
    ]
    overview = views.overview() | {
        "title": title(journal),
        "rounds": [kept["round"] for kept in frames],
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    data = {
        "overview": overview,
        "frames": frames,
        "progress": views.progress(),
        "steps": views.traces.steps(),
        "calls": sorted(_within(BYTES_FOR_CALLS, _calls(views.journal)), key=lambda c: c["id"]),
        "edges": _within(BYTES_FOR_HISTORIES, histories(views.journal)),
    }
    views.journal.database.close()
    return document.report_page(title(journal), data)


def _calls(journal: Journal) -> Iterator[dict[str, Any]]:
    def by_urgency() -> Iterator[Call]:
        faulty = {
            call.id: call
            for status in get_args(Status)
            if status != "ok"
            for call in islice(journal.calls.find(CallFilter(status=status)), MOST_FAULTY_CALLS)
        }
        yield from faulty.values()
        yield from (call for call in journal.calls.find(CallFilter()) if call.id not in faulty)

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
