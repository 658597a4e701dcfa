"""Makes changes to the study one at a time, and says how each is going."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from igda.agents.observer import DeclinedError, Estimate, Observer
from igda.graphs.errors import IgdaError
from igda.study import Study

Change = Callable[[Study], object]


class Activity(BaseModel):
    busy: bool = False
    step: str | None = None
    done: int = 0
    total: int | None = None
    notices: list[str] = []
    failure: str | None = None
    """Why the step that is due was left unfinished."""
    estimate: Estimate | None = None
    """Set where the reason is that the step is large, and awaits approval."""


class Worker(Observer):
    """Its Study is its own, so that the page can be read while a model step runs."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.activity = Activity()
        self._approved: Estimate | None = None
        self._turn = threading.Lock()
        self._study = Study.open(path, observer=self, **settings)

    async def change(self, change: Change) -> object:
        """Raises if it was refused. If it was saved and its update failed, `activity` says so."""
        return await self._in_background(lambda: self._run(change, approved=None))

    async def advance(self, approved: Estimate | None) -> None:
        await self._in_background(lambda: self._run(Study.advance, approved))

    def notice(self, message: str) -> None:
        self.activity.notices.append(message)

    def progress(self, step: str, done: int, total: int | None) -> None:
        self.activity.step, self.activity.done, self.activity.total = step, done, total

    def approve(self, estimate: Estimate) -> bool:
        if not estimate.needs_approval:
            return True
        agreed = self._approved
        return bool(
            agreed
            and (agreed.step, agreed.model) == (estimate.step, estimate.model)
            and agreed.completions >= estimate.completions
        )

    def _run(self, change: Change, approved: Estimate | None) -> object:
        with self._turn:
            journal, earlier = self._study.journal, self.activity
            journal.state()
            position = journal.position
            self.activity, self._approved = Activity(busy=True), approved
            try:
                return change(self._study)
            except IgdaError as error:
                is_due = not journal.state().is_waiting()
                if not is_due or (journal.position == position and change is not Study.advance):
                    self.activity = earlier
                    raise
                if isinstance(error, DeclinedError):
                    self.activity.estimate = error.estimate
                    self.activity.failure = str(error.estimate)
                else:
                    self.activity.failure = str(error)
                return None
            finally:
                self.activity.busy = False

    @staticmethod
    async def _in_background(work: Callable[[], object]) -> object:
        """On a daemon thread: it outlives a closed tab, and Ctrl-C does not wait for a model."""
        outcome: Future[object] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, name="igda-change", daemon=True).start()
        return await asyncio.wrap_future(outcome)
