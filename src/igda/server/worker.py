"""Saves each change at once, does the work that follows, and says how that is going."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from igda.agents.observer import DeclinedError, Estimate, Observer
from igda.graphs.errors import IgdaError
from igda.study import Study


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
    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.activity = Activity()
        self._approved: Estimate | None = None
        self._turn = threading.Lock()
        self.study = Study.open(path, observer=self, **settings)

    async def save(self, change: Callable[..., object], *args: Any, **options: Any) -> object:
        """Raises if it was refused. It waits for its own update, but not for one under way."""
        self.activity.notices = []
        outcome = await _in_background(lambda: change(*args, **options, advance=False))
        is_busy = self._turn.locked()
        update = self.work(self.study.advance)
        if not is_busy:
            await update
        return outcome

    def work(self, step: Callable[[], None], approved: Estimate | None = None) -> Awaitable[object]:
        """If the step fails, `activity` says so."""
        return _in_background(lambda: self._run(step, approved))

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

    def _run(self, step: Callable[[], None], approved: Estimate | None) -> None:
        with self._turn:
            self.activity = activity = Activity(busy=True, notices=self.activity.notices)
            self._approved = approved
            try:
                step()
            except DeclinedError as declined:
                activity.estimate, activity.failure = declined.estimate, str(declined.estimate)
            except IgdaError as error:
                activity.failure = str(error)
            finally:
                activity.busy = False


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
