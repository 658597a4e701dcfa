"""Runs a node on its study's record, whether a file or a LangGraph thread holds that."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langgraph.runtime import Runtime

from igda.agents.context import Context, as_context
from igda.agents.observer import Estimate, Observer
from igda.agents.parts import Parts
from igda.agents.record.database import FORMAT, Database
from igda.agents.record.journal import Journal
from igda.agents.record.state import StudyState
from igda.agents.state import State
from igda.agents.step import Step
from igda.graphs import focus
from igda.graphs.belief.base import reporting_to
from igda.graphs.errors import IgdaError

_TRIAL_RESULTS = 25
_RESULTS_IN_A_PERTURBATION = 2
"""About as many edges as leave a variable."""
_MOST_THREADS_CACHED = 16

_folded: dict[str, Journal] = {}
"""Threads' records by version, so that each node need not fold one again."""
_caching = threading.Lock()


@dataclass(frozen=True)
class Run:
    state: State
    journal: Journal
    context: Context
    observer: Observer

    @property
    def study(self) -> StudyState:
        """As it stands now. Another process may have told it something since the last node."""
        return self.journal.state()

    @property
    def is_finished(self) -> bool:
        return _is_finished(self.study, **self.state.get("limits", {}))

    def step(self, node: str) -> Step:
        return Step(self.study, node, self.journal.calls, self.observer)


def _is_finished(study: StudyState, rounds: int | None = None, target: float | None = None) -> bool:
    """A run ends only where the study waits for results, so it leaves no work due."""
    if study.due is None or not study.is_waiting:
        return study.due is None
    if rounds is not None and study.rounds_done >= rounds:
        return True
    if target is None or study.has_results_this_round:
        return False
    # Until some results have tried it, a confident judge looks like a good one.
    evidence = study.evidence
    trials = evidence.tested.sum() + _RESULTS_IN_A_PERTURBATION * sum(
        bool(result.outcome) for result in evidence.perturbed
    )
    tried = trials >= min(_TRIAL_RESULTS, evidence.unsettled.sum() / 10)
    if not tried:
        return False
    if part := focus.outlook(study.belief, study.settings.focus):
        return part.reaches(target)
    return bool((outlook := study.belief.outlook) and outlook.f1.reaches(target))


def as_node(work: Callable[[Run], State]) -> Any:
    def node(state: State, runtime: Runtime[Any]) -> State:
        # A failure waits for this node, where the thread can be resumed as well as started anew.
        is_where_it_stops = work.__name__ == "experiment"
        if failure := state.get("failure"):
            if is_where_it_stops:
                raise IgdaError(failure)
            return {}
        context = as_context(runtime.context)
        observer = _Streamed(context.observer, runtime.stream_writer)

        def on(journal: Journal) -> State:
            with journal.database.turn(observer), reporting_to(observer.progress):
                run = Run(state, journal, context, observer)
                if context.traces:
                    update = context.traces.under(run.step(work.__name__), lambda: work(run))
                else:
                    update = work(run)
                return {"due": run.study.due, "finished": run.is_finished, **update}

        return (
            on(context.journal) if context.journal else _on_a_thread(state, on, is_where_it_stops)
        )

    return node


def _on_a_thread(state: State, work: Callable[[Journal], State], raises: bool) -> State:
    version = state.get("version", "")
    with _caching:
        journal = _folded.pop(version, None)
    journal = journal or Journal(Database.of_thread(state), Parts())
    before = journal.database.extent()
    try:
        update = work(journal)
    except BaseException as error:  # an interrupt, too
        if raises or not isinstance(error, IgdaError) or not journal.state().position:
            if journal.database.extent() == before:
                _keep(version, journal)
            raise
        # A node that raises would lose the replies that it paid for.
        update = {"failure": str(error), "due": None, "finished": False}
    if rows := journal.database.rows_since(before):
        version = secrets.token_hex(16)
        update |= {"record": rows, "format": FORMAT, "version": version}
    _keep(version, journal)
    return update


def _keep(version: str, journal: Journal) -> None:
    with _caching:
        if version:
            _folded[version] = journal
        while len(_folded) > _MOST_THREADS_CACHED:
            del _folded[next(iter(_folded))]


class _Streamed(Observer):
    """Also writes the progress and the notices to LangGraph's `custom` stream."""

    def __init__(self, observer: Observer, write: Callable[[Any], None]) -> None:
        self._observer, self._write = observer, write

    def notice(self, message: str) -> None:
        self._write({"notice": message})
        self._observer.notice(message)

    def progress(self, step: str, done: int, total: int | None) -> None:
        self._write({"step": step, "done": done, "total": total})
        self._observer.progress(step, done, total)

    def approve(self, estimate: Estimate) -> bool:
        return self._observer.approve(estimate)
