"""One process at a time runs the machine on a study. Results can be told meanwhile."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from igda.graphs.errors import IgdaError

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Turns:
    def __init__(self, study: Path | None) -> None:
        self._study = study and study.resolve()
        self._threads = threading.RLock()

    @contextmanager
    def take(self, on_wait: Callable[[], None]) -> Iterator[None]:
        with self._threads:
            if self._file is None:
                yield
                return
            try:
                self._file.acquire(timeout=0.5)
            except TimeoutError:
                on_wait()
                self._file.acquire()
            except OSError as error:
                raise IgdaError(f"Cannot write {error.filename}: {error.strerror}.") from None
            try:
                yield
            finally:
                self._file.release()

    @cached_property
    def _file(self) -> "BaseFileLock | None":
        """The system frees this lock when its process dies, however that happens."""
        if self._study is None:
            return None
        from filelock import FileLock

        return FileLock(self._study.with_name(f".{self._study.name}.lock"))
