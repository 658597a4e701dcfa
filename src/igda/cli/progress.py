"""Shows a study's progress on standard error, and asks before a large paid step."""

import sys
import time
from typing import TYPE_CHECKING, Never

from igda.agents.observer import Estimate, Observer
from igda.cli.terminal import say

if TYPE_CHECKING:
    from tqdm import tqdm

_SECONDS_BETWEEN_LINES = 5


class TerminalObserver(Observer):
    def __init__(self, *, confirm: bool) -> None:
        self._confirm = confirm and sys.stdin is not None and sys.stdin.isatty()
        self._bar: tqdm[Never] | None = None
        self._last_line = 0.0

    def notice(self, message: str) -> None:
        self.clear()
        say(message)

    def progress(self, step: str, done: int, total: int | None) -> None:
        if sys.stderr.isatty():
            self._draw(step, done, total)
        elif done == total or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            say(f"{step}: {done:,}" + (f" of {total:,}" if total else ""))

    def approve(self, estimate: Estimate) -> bool:
        if estimate.is_large:
            self.notice(str(estimate))
        if not (self._confirm and estimate.needs_approval):
            return True
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def _draw(self, step: str, done: int, total: int | None) -> None:
        from tqdm import tqdm

        if self._bar is None or self._bar.desc != step:
            self.clear()
            self._bar = tqdm(desc=step, total=total, initial=done, unit="", leave=False)
        self._bar.update(done - self._bar.n)
        if done == total:
            self.clear()
