"""Runs coroutines for synchronous code, also where the thread has its own loop, as in Jupyter."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop for the life of a process, since a model's open connections belong to their loop."""
    loop = asyncio.new_event_loop()
    # Models without async support run here, and the default pool would cap their concurrency.
    loop.set_default_executor(ThreadPoolExecutor(512))
    threading.Thread(target=loop.run_forever, name="igda-calls", daemon=True).start()
    return loop


def run(coroutine: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(coroutine, _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()  # Ctrl-C ends the calls in flight
