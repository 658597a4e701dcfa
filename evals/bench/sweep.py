"""A whole sweep: an estimate first, then the first guesses, then the runs."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass

from pydantic import BaseModel

from igda.agents import prompts
from igda.agents.calls.models import is_local
from igda.agents.observer import DeclinedError, Estimate, Observer
from igda.evals.bench import workers
from igda.evals.bench.folder import Folder
from igda.evals.bench.guesses import FirstGuess, Guesses
from igda.evals.bench.jobs import StudyJob
from igda.evals.bench.options import PAPER_GRAPHS, Options, load_graphs
from igda.evals.bench.plan import Planner
from igda.evals.bench.runs import Run, grouped
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError

_QUESTION_TOKENS = 150
_TOKENS_A_LISTED_PAIR = 12
_REPLY_TOKENS = 250
_SUMMED = ("calls", "completions", "input_tokens", "output_tokens")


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
    jobs = Planner(options, guesses).jobs(load_graphs(options.graphs or PAPER_GRAPHS))
    if not jobs:
        raise IgdaError("There is nothing to run: GIT takes only graphs without cycles.")
    due = [job for job in jobs if not job.saved_run(folder)]
    asking = [job for job in due if isinstance(job, StudyJob) and job.chat_model]
    estimates = _by_model([*guesses.estimates, *map(_estimate, asking)])
    return Workload(runs=len(jobs), done=len(jobs) - len(due), estimates=estimates)


def run(options: Options, folder: Folder, executor: Executor, observer: Observer) -> Sweep:
    ahead = workload(options, folder)
    observer.notice(str(ahead))
    for part in ahead.estimates:
        if not observer.approve(part):
            raise DeclinedError(part)
    graphs, guesses = (
        load_graphs(options.graphs or PAPER_GRAPHS),
        Guesses(options.settings, folder, observer),
    )
    jobs = Planner(options, guesses).jobs(graphs)
    runs = workers.run_all(jobs, folder, executor, observer)
    return Sweep(options, graphs, list(guesses.made.values()), runs)


def _by_model(estimates: Iterable[Estimate]) -> list[Estimate]:
    return [
        Estimate(
            step="sweep",
            model=model,
            local=local,
            cost=None if parts[0].cost is None else sum(part.cost or 0 for part in parts),
            **{name: sum(getattr(part, name) for part in parts) for name in _SUMMED},
        )
        for (model, local), parts in grouped(estimates, lambda e: (e.model, e.local)).items()
    ]


def _estimate(job: StudyJob) -> Estimate:
    """What a run will ask after the first guess. That depends on the replies, so it is a guide."""
    settings, size = job.settings, len(job.graph.variables)
    pairs = size * (size - 1)
    each = settings.per_round * (size - 1 if settings.batch == "source" else 1)
    # The rounds that leave something to update, each with the share of pairs that it leaves.
    left = [1 - done * each / pairs for done in range(1, job.rounds + 1) if done * each < pairs]
    neighbours = 2 * (size - 2) if settings.neighbours == "same" else 4 * (size - 2) + 1
    local = round(each * neighbours * sum(left))
    short, whole_graph = {
        "igda": (local, 0),
        "model-selects": (local, len(left)),
        "global-update": (0, len(left)),
        "calibrated": (min(each, size) * len(left), 0),  # if every result were a surprise
    }[settings.method]
    calls = short + whole_graph
    preamble = prompts.count_tokens(prompts.preamble(settings.domain, job.graph.variables))
    input_tokens = calls * (preamble + _QUESTION_TOKENS)
    input_tokens += whole_graph * pairs // 2 * _TOKENS_A_LISTED_PAIR
    completions = calls * settings.update_samples
    output_tokens = completions * min(_REPLY_TOKENS, settings.max_tokens or _REPLY_TOKENS)
    return Estimate(
        step=str(job),
        model=str(job.chat_model),
        calls=calls,
        completions=completions,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cost=settings.price(input_tokens, output_tokens),
        local=is_local(settings.base_url),
    )
