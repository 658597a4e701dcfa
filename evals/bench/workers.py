"""Where trials run: on this machine's cores or on a Dask cluster, behind one `Executor`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection

from igda.graphs.errors import IgdaError, missing_extra


@contextmanager
def on_this_machine(count: int | None = None) -> Iterator[Executor]:
    if count is not None and count < 1:
        raise IgdaError("A sweep needs at least one worker.")
    # A fork would copy the threads' locks of ONNX and JAX in whatever state they are in.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count or _cores(), context, _start_worker, (lifeline,)) as pool:
        try:
            yield pool
        except BaseException:
            held.close()
            raise


@contextmanager
def on_dask(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ModuleNotFoundError:
        raise missing_extra("A cluster", "dask") from None
    try:
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise IgdaError(f"Cannot reach a Dask scheduler at that address: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        except (KilledWorker, CancelledError):
            raise IgdaError(
                "The cluster lost a run. Finished runs are saved: run the command again."
            ) from None


def _cores() -> int | None:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def _start_worker(lifeline: Connection) -> None:
    """End when the sweep fails or is killed, so that no orphan goes on paying for replies."""

    def end_with_the_sweep() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_sweep, daemon=True).start()
