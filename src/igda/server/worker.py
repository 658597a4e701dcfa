"""Saves each change at once, does the work that follows, and says how that is going."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from igda.agents.observer import DeclinedError, Estimate, Observer
from igda.agents.record.state import StudyState
from igda.graphs.errors import IgdaError
from igda.page.wording import for_the_page
from igda.study import Study


class Activity(BaseModel):
    busy: bool = False
    step: str | None = None
    done: int = 0
    total: int | None = None
    counts_prompts: bool = False
    """Other steps count work of their own, which means nothing to a user."""
    notices: list[str] = []
    failure: str | None = None
    """Why the step that is due was left unfinished."""
    estimate: Estimate | None = None
    """Set where the reason is that the step is large, and awaits approval."""


class Worker(Observer):
    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.activity = Activity()
        self._approved: Estimate | None = None
        self._model_step: str | None = None
        self._weighed: StudyState | None = None
        self._turn = threading.Lock()
        self.study = Study.open(path, observer=self, **settings)

    async def save(self, change: Callable[..., object], *args: Any, **options: Any) -> object:
        """Raises if it was refused. It waits for its own update, unless that may take long."""
        self.activity.notices = []
        outcome = await _in_background(lambda: change(*args, **options, advance=False))
        may_take_long = self._turn.locked() or self.study.state.evidence.perturbed
        update = self.work(self.study.advance)
        if not may_take_long:
            await update
        return outcome

    def work(self, step: Callable[[], None], approved: Estimate | None = None) -> Awaitable[object]:
        """If the step fails, `activity` says so."""
        return _in_background(lambda: self._run(step, approved))

    def weighed(self) -> StudyState:
        """The study as it stands, or as it last stood while newer readings are being weighed."""
        state, last = self.study.state, self._weighed
        if last is None or not _stands_in(last, state):
            self._weighed = state = self.study.weighed()
            return state
        if self._turn.acquire(blocking=False):  # else the page asks again when that work is over
            self.activity.busy, self.activity.step = True, None
            threading.Thread(target=self._weigh, name="igda-weighing", daemon=True).start()
        return last

    def notice(self, message: str) -> None:
        self.activity.notices.append(for_the_page(message))

    def progress(self, step: str, done: int, total: int | None) -> None:
        self.activity.step, self.activity.done, self.activity.total = step, done, total
        self.activity.counts_prompts = step == self._model_step

    def approve(self, estimate: Estimate) -> bool:
        self._model_step = estimate.step
        if not estimate.needs_approval:
            return True
        agreed = self._approved
        return bool(
            agreed
            and (agreed.step, agreed.model) == (estimate.step, estimate.model)
            and agreed.completions >= estimate.completions
        )

    def _run(self, step: Callable[[], None], approved: Estimate | None) -> None:
        with self._turn:
            self.activity = activity = Activity(busy=True, notices=self.activity.notices)
            self._approved = approved
            try:
                step()
                if self.study.state.evidence.perturbed:
                    self._weighed = self._worked_out()
            except DeclinedError as declined:
                activity.estimate, activity.failure = declined.estimate, str(declined.estimate)
            except IgdaError as error:
                activity.failure = str(error)
            finally:
                activity.busy = False

    def _weigh(self) -> None:
        """Ends the turn that its caller took. After a fault, the next request meets that fault."""
        weighed = None
        try:
            weighed = self._worked_out()
        finally:
            self._weighed, self.activity.busy = weighed, False
            self._turn.release()

    def _worked_out(self) -> StudyState:
        # In Python 3.11, a cached property that is not yet filled waits while any other belief
        # works out the same one. So a state that is to stand in has them filled beforehand.
        state = self.study.weighed()
        state.belief.edges()
        state.belief.outlook  # noqa: B018
        return state


def _stands_in(last: StudyState, state: StudyState) -> bool:
    needs_weighing = bool(state.evidence.perturbed) and state.belief is not last.belief
    return needs_weighing and last.evidence.names == state.evidence.names


def _in_background(work: Callable[[], object]) -> Awaitable[object]:
    """On a daemon thread: it outlives a closed tab, and Ctrl-C does not wait for a model."""
    outcome: Future[object] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="igda-change", daemon=True).start()
    return asyncio.wrap_future(outcome)
