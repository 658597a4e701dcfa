"""How many experiments observational rows save, by the measure of `savings`."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from importlib.util import find_spec
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from igda.agents.observer import Observer
from igda.cli.terminal import table
from igda.evals.bench import curves, pc, rows, workers
from igda.evals.bench.folder import Folder
from igda.evals.bench.guesses import FirstGuess, Guesses, JudgeSpec
from igda.evals.bench.jobs import GitJob, Job, Quiet, replay
from igda.evals.bench.options import Options
from igda.evals.bench.rows import RowSource
from igda.evals.bench.runs import Contender, Prediction, Run, grouped, judges_of
from igda.evals.bench.savings import NOTHING_TO_SAVE, SIZES
from igda.evals.git import GitSettings
from igda.graphs.cycles import cycles
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, missing_extra
from igda.graphs.priors import Prior
from igda.study import Study
from igda.tools import KnownGraph

OURS = "calibrated"
RIVALS = {"pc": "causallearn", "git": "jax"}
"""Each with a module of the extra that has its name."""
LARGEST_FOR_GIT = 22

_SAMPLED = (rows.TABLES, rows.CONTINUOUS, rows.NOISE, rows.MISLABELLED)
_NO_DATA = Contender(OURS)
_PC_NAMES = {pc.CHI_SQUARE: "PC, chi-square", pc.FISHER_Z: "PC, Fisher z"}


class DataSaving(BaseModel):
    """One method on one kind of rows."""

    rows: str
    method: str
    judge: str
    runs: int
    first_f1: float
    """Before any experiment."""
    share: float
    """Of pairs tested to hold F1 0.9; 1 for a run that never does."""
    share_by_graph: dict[str, float]
    without_data: float
    with_data: float
    """The shares of the default method, on the same graphs and seeds."""


class DataJob(Job):
    """The default method, with the source's rows or with none."""

    prior: Prior
    per_round: int
    source: RowSource | None

    def predictions(self, folder: Folder) -> Iterator[Prediction]:
        data = self.source and self.source.data(self.graph, self.seed)
        return self._studied(prior=self.prior, data=data)

    def _studied(self, **inputs: Any) -> Iterator[Prediction]:
        inputs |= {"per_round": self.per_round, "seed": self.seed, "observer": Quiet()}
        with Study.create(None, self.graph.variables, **inputs) as study:
            study.run(KnownGraph(self.graph.edges), self.rounds)
            yield from replay(study)


class PcJob(DataJob):
    """PC chooses no experiments, so its graph becomes the first guess of the default method."""

    source: RowSource
    test: str

    def predictions(self, folder: Folder) -> Iterator[Prediction]:
        names = [variable.name for variable in self.graph.variables]
        edges = pc.pc_edges(self.source.columns(self.graph, self.seed), names, self.test)
        rounds = self._studied(prior=pc.as_prior(edges, names))
        yield next(rounds)._replace(predicted=edges)
        yield from rounds


def run(
    options: Options, files: Sequence[str], folder: Folder, executor: Executor, observer: Observer
) -> list[DataSaving]:
    for method in options.methods:
        if method not in RIVALS:
            raise IgdaError(f"With --data, --methods names rivals: {' or '.join(RIVALS)}.")
        if not find_spec(RIVALS[method]):
            raise missing_extra(method.upper(), method)
    guesses, judge = Guesses(options.settings, folder, None), JudgeSpec(recording=options.prior)
    graphs = options.graphs_or_bundled(SIZES)
    cases = [(graph, RowSource(kind=kind)) for kind in _SAMPLED for graph in graphs]
    jobs: dict[str, Job] = {}
    for graph, source in [*map(RowSource.given, files), *cases]:
        if source.kind in (rows.REAL, rows.NOISE) or not cycles(graph.edges):
            guess = guesses.of(graph, judge)
            if source.path or not guess.right_from_the_start:
                jobs |= {str(each): each for each in _jobs(options, graph, source, guess)}
    if not jobs:
        raise IgdaError(NOTHING_TO_SAVE)
    runs = workers.run_all(list(jobs.values()), folder, executor, observer)
    groups = grouped(runs, lambda run: run.contender)
    return [_saving(own, groups) for contender, own in groups.items() if contender != _NO_DATA]


def as_text(savings: Sequence[DataSaving]) -> str:
    """The default method with and without the rows, and its rivals with them."""

    def cells(of: DataSaving, *shares: float) -> list[object]:
        counts = (len(of.share_by_graph), of.runs)
        return [*counts, f"{of.first_f1:.2f}", *(f"{share:.3f}" for share in shares)]

    def ratio(of: DataSaving) -> str:
        return f"{of.without_data / of.share:.2f}×" if of.share else "all"

    ours = [
        [row.rows, *cells(row, row.without_data, row.share), ratio(row)]
        for row in savings
        if row.method == OURS
    ]
    rivals = [
        [row.rows, row.method, *cells(row, row.share, row.with_data)]
        for row in savings
        if row.method != OURS
    ]
    parts = ["F1 before any experiment, and the share of pairs tested to hold F1 0.9:"]
    parts.append(table(["Rows", "Graphs", "Runs", "First F1", "Without", "With", "Fewer"], ours))
    if rivals:
        header = ["Rows", "Rival", "Graphs", "Runs", "Its first F1", "Its share", "Ours"]
        parts.append(table(header, rivals))
    judges = dict.fromkeys(row.judge for row in savings if row.method == OURS)
    return "\n\n".join([*parts, f"Judge: {'; '.join(judges)}"])


def _jobs(
    options: Options, graph: DescribedGraph, source: RowSource, guess: FirstGuess
) -> Iterator[Job]:
    size = len(graph.variables)
    per_round, rounds, _ = options.schedule(size)
    # GIT takes far longer than the others, so it has one seed and the smaller graphs.
    with_git = "git" in options.methods and source.is_categorical and size <= LARGEST_FOR_GIT
    for seed in range(options.seeds):
        common: dict[str, Any] = {"graph": graph, "seed": seed, "judge": guess.judge}
        study = common | {"rounds": rounds, "per_round": per_round, "prior": guess.prior}
        yield DataJob(contender=_NO_DATA, source=None, **study)
        yield DataJob(contender=Contender(OURS, str(source)), source=source, **study)
        if "pc" in options.methods and source.kind not in (rows.NOISE, rows.MISLABELLED):
            for test in [pc.CHI_SQUARE] if source.is_categorical else _PC_NAMES:
                contender = Contender(_PC_NAMES[test], str(source))
                yield PcJob(contender=contender, source=source, test=test, **study)
        if with_git and seed == 0:
            yield GitJob(
                contender=Contender("GIT", str(source)),
                rounds=size,
                settings=GitSettings(observational_rows=rows.ROW_COUNT),
                source=source,
                **common,
            )


def _saving(runs: Sequence[Run], everyone: dict[Contender, list[Run]]) -> DataSaving:
    method, kind, _ = runs[0].contender
    cases = {(run.graph, run.seed) for run in runs}

    def on_these_cases(contender: Contender) -> float:
        same = [run for run in everyone[contender] if (run.graph, run.seed) in cases]
        return curves.mean_share_to_hold(same)

    return DataSaving(
        rows=kind,
        method=method,
        judge="; ".join(judges_of(runs)),
        runs=len(runs),
        first_f1=fmean(run.rounds[0].f1 for run in runs),
        share=curves.mean_share_to_hold(runs),
        share_by_graph=curves.shares_by_graph(runs),
        without_data=on_these_cases(_NO_DATA),
        with_data=on_these_cases(Contender(OURS, kind)),
    )
