"""All that the page shows, as plain data. Safe to call from many threads; calls no model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from igda.agents.record.calls import Usage
from igda.agents.record.journal import Journal
from igda.agents.record.state import StudyState
from igda.graphs.errors import IgdaError
from igda.graphs.outcomes import word_for
from igda.graphs.variables import known_edge
from igda.page.frames import frame, kept_rounds
from igda.page.placement import placement
from igda.page.traces import Traces
from igda.reports import history, judges, status, why

_NO_USAGE = Usage(calls=0, failures=0, input_tokens=0, output_tokens=0)


def title(journal: Journal) -> str:
    return journal.database.path.stem if journal.database.path else "Study"


class Views:
    """Nothing else may fold `journal` meanwhile, since its state is changed in place."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.traces = Traces(journal)
        self._reading = threading.RLock()
        self._placed_for: object = None
        self._placement: dict[str, Any] = {}
        self._charting = threading.Lock()
        self._charted: dict[int, dict[str, Any]] = {}

    @contextmanager
    def state(self) -> Iterator[StudyState]:
        with self._reading:
            yield self.journal.state()

    def position(self) -> int:
        """Changes with every event, from any process."""
        with self.state():
            return self.journal.position

    def overview(self) -> dict[str, Any]:
        with self.state() as state:
            return {
                "title": title(self.journal),
                "position": self.journal.position,
                "domain": state.settings.domain,
                "warning": judges.warning(state),
                "variables": [variable.model_dump() for variable in state.graph.variables],
                "status": status.of(state, self.journal.calls.usage()).model_dump(),
                "experiments": [experiment.as_row() for experiment in state.open_experiments()],
                "results": [
                    result._asdict() | {"result": word_for(result.present)}
                    for result in state.graph.results
                ],
                "results_told": state.results_told,
                "rounds": list(range(state.rounds_done + 1)) if _has_begun(state) else [],
                "frame": frame(state, round_ended=False),
                "placement": self._steady_placement(state),
            }

    def frame(self, round_: int) -> dict[str, Any]:
        for state in history.round_ends(self.journal):
            if state.rounds_done == round_:
                return frame(state, round_ended=True)
        raise IgdaError(f"Round {round_} has not ended.")

    def edge(self, source: str, target: str) -> dict[str, Any]:
        with self.state() as state:
            edge = known_edge(source, target, state.graph.index)
            return why.of(self.journal, [edge])[0].model_dump()

    def progress(self) -> list[dict[str, Any]]:
        """How the study stood at the end of each round. That never changes, so it is kept."""
        with self.state() as state:
            wanted = kept_rounds(state)
        with self._charting:
            if missing := wanted - self._charted.keys():
                for past in history.round_ends(self.journal):
                    if past.rounds_done in missing:
                        self._charted[past.rounds_done] = status.of(past, _NO_USAGE).model_dump(
                            include={"present", "absent", "edges", "expected", "judge_record"}
                        )
            scores = {n: score._asdict() for n, score in history.scores(self.journal).items()}
            return [
                {"round": number, **self._charted[number], "score": scores.get(number)}
                for number in sorted(wanted & self._charted.keys())
            ]

    def _steady_placement(self, state: StudyState) -> dict[str, Any]:
        """Variables stay where they are while a round's results come in."""
        occasion = (len(state.graph.names), state.rounds_done, state.proposals is None)
        if occasion != self._placed_for:
            self._placed_for, self._placement = occasion, placement(state)
        return self._placement


def _has_begun(state: StudyState) -> bool:
    return state.round > 1 or state.proposals is not None
