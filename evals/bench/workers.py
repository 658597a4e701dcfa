"""Does jobs on this machine's cores or on a Dask cluster, behind one `Executor`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    ProcessPoolExecutor,
    as_completed,
)
from contextlib import contextmanager
from multiprocessing.connection import Connection

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda.agents.observer import Observer
from igda.evals.bench.folder import Folder, write
from igda.evals.bench.jobs import Job
from igda.evals.bench.runs import Run
from igda.graphs.errors import IgdaError, missing_extra


def run_all(
    jobs: Sequence[Job], folder: Folder, executor: Executor, observer: Observer
) -> list[Run]:
    """Does the jobs that have no saved run, and saves each as it ends. A fault stops them all."""
    runs = {place: run for place, job in enumerate(jobs) if (run := job.saved_run(folder))}
    # The largest first, so that no core is left with a long one at the end.
    due = sorted(set(range(len(jobs))) - set(runs), key=lambda p: -len(jobs[p].graph.variables))
    futures = {executor.submit(_work, jobs[place], folder): place for place in due}
    observer.progress("runs", len(runs), len(jobs))
    for future in as_completed(futures):
        job = jobs[futures[future]]
        try:
            run = runs[futures[future]] = future.result()
        except IgdaError as error:
            raise IgdaError(f"{job}: {error}") from None
        except BrokenExecutor:
            raise IgdaError(
                "A worker died, perhaps for lack of memory. Finished runs are saved: run the "
                "command again, with fewer --workers."
            ) from None
        write(job.run_file(folder), run.model_dump_json())
        observer.progress("runs", len(runs), len(jobs))
    return [runs[place] for place in range(len(jobs))]


def _work(job: Job, folder: Folder) -> Run:
    threadpool_limits(1)  # there is a worker on every core already
    return job.run(folder)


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
