"""Does the trials that the folder has no result for, and saves each as it ends."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import suppress

from pydantic import ValidationError
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda.agents.observer import Observer
from igda.evals.bench.folder import Folder, write
from igda.evals.bench.runs import Run
from igda.evals.bench.trials import Trial
from igda.graphs.errors import IgdaError


def saved(trial: Trial, folder: Folder) -> Run | None:
    with suppress(OSError, ValidationError):
        return Run.model_validate_json(trial.result_file(folder).read_bytes())
    return None


def run_all(
    trials: Sequence[Trial], folder: Folder, executor: Executor, observer: Observer
) -> list[Run]:
    """The runs in the order of the trials. The first fault stops them all."""
    runs = {place: run for place, trial in enumerate(trials) if (run := saved(trial, folder))}
    # The largest first, so that no core is left with a long one at the end.
    due = sorted(set(range(len(trials))) - set(runs), key=lambda p: -len(trials[p].graph.variables))
    futures = {executor.submit(_work, trials[place], folder): place for place in due}
    observer.progress("runs", len(runs), len(trials))
    for future in as_completed(futures):
        trial = trials[futures[future]]
        try:
            run = runs[futures[future]] = future.result()
        except IgdaError as error:
            raise IgdaError(f"{trial}: {error}") from None
        except BrokenExecutor:
            raise IgdaError(
                "A worker died, perhaps for lack of memory. Finished runs are saved: run the "
                "command again, with fewer --workers."
            ) from None
        write(trial.result_file(folder), run.model_dump_json())
        observer.progress("runs", len(runs), len(trials))
    return [runs[place] for place in range(len(trials))]


def _work(trial: Trial, folder: Folder) -> Run:
    threadpool_limits(1)  # there is a worker on every core already
    return trial.run(folder)
