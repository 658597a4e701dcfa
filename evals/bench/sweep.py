"""A whole sweep: an estimate first, then the first guesses, then the runs."""

from concurrent.futures import Executor
from dataclasses import dataclass

from pydantic import BaseModel

from igda.agents.observer import DeclinedError, Estimate, Observer
from igda.evals.bench import estimate, problems, running
from igda.evals.bench.folder import Folder
from igda.evals.bench.guesses import FirstGuess, Guesses
from igda.evals.bench.options import Options
from igda.evals.bench.plan import Planner
from igda.evals.bench.runs import Run
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError


class Workload(BaseModel):
    runs: int
    done: int
    estimates: list[Estimate]
    """For each chat model. A run that was cut short is counted in full."""

    def __str__(self) -> str:
        calls = sum(part.calls for part in self.estimates)
        asking = f"about {calls:,} model calls" if calls else "no model calls"
        return f"The sweep has {self.runs:,} runs, {self.done:,} of them done, and takes {asking}."


@dataclass(frozen=True)
class Sweep:
    options: Options
    graphs: list[DescribedGraph]
    guesses: list[FirstGuess]
    runs: list[Run]


def workload(options: Options, folder: Folder) -> Workload:
    """Checks every input, and neither asks a chat model nor writes anything."""
    if (folder.root / "results.csv").exists() and not (folder.root / "runs").is_dir():
        raise IgdaError(f"{folder.root} has a results.csv of something else. Name another folder.")
    guesses = Guesses(options.settings, folder, None)
    trials = Planner(options, guesses).trials(_graphs(options))
    if not trials:
        raise IgdaError("There is nothing to run: GIT takes only graphs without cycles.")
    due = [trial for trial in trials if not running.saved(trial, folder)]
    estimates = estimate.by_model([*guesses.estimates, *estimate.of_trials(due)])
    return Workload(runs=len(trials), done=len(trials) - len(due), estimates=estimates)


def run(options: Options, folder: Folder, executor: Executor, observer: Observer) -> Sweep:
    ahead = workload(options, folder)
    observer.notice(str(ahead))
    for part in ahead.estimates:
        if not observer.approve(part):
            raise DeclinedError(part)
    graphs, guesses = _graphs(options), Guesses(options.settings, folder, observer)
    trials = Planner(options, guesses).trials(graphs)
    runs = running.run_all(trials, folder, executor, observer)
    return Sweep(options, graphs, list(guesses.made.values()), runs)


def _graphs(options: Options) -> list[DescribedGraph]:
    return problems.load(options.graphs or problems.PAPER_GRAPHS)
