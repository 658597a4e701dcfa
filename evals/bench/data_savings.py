"""How many experiments observational rows save, by the measure of `savings`."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from importlib.util import find_spec
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from igda import bundled
from igda.agents.observer import Observer
from igda.evals.bench import curves, data_pc, problems, running
from igda.evals.bench import data_sources as sources
from igda.evals.bench.data_sources import Source
from igda.evals.bench.data_trials import DataTrial, PcTrial
from igda.evals.bench.folder import Folder
from igda.evals.bench.git_trial import GitTrial, Tables
from igda.evals.bench.guesses import FirstGuess, Guesses, Judge
from igda.evals.bench.options import Options
from igda.evals.bench.runs import Contender, Run, by_graph, grouped
from igda.evals.bench.savings import DEFAULTS
from igda.evals.bench.summary import Table
from igda.evals.bench.trials import Trial
from igda.evals.git import GitSettings
from igda.graphs.cycles import cycles
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, missing_extra

OURS = "calibrated"
RIVALS = {"pc": "causallearn", "git": "jax"}
"""Each with a module of the extra that has its name."""
LARGEST_FOR_GIT = 22

_SIZES = range(10, 51)
_SAMPLED = (sources.TABLES, sources.CONTINUOUS, sources.NOISE, sources.MISLABELLED)
_NO_DATA = Contender(OURS)
_PC_NAMES = {data_pc.CHI_SQUARE: "PC, chi-square", data_pc.FISHER_Z: "PC, Fisher z"}


class Standing(BaseModel):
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


def measure(
    options: Options, files: Sequence[str], folder: Folder, executor: Executor, observer: Observer
) -> list[Standing]:
    _check(options)
    guesses, judge = Guesses(options.settings, folder, None), Judge(recording=options.prior)
    graphs = problems.load(options.graphs or bundled.names())
    graphs = [graph for graph in graphs if options.graphs or len(graph.variables) in _SIZES]
    cases = [(graph, Source(kind=kind)) for kind in _SAMPLED for graph in graphs]
    trials: dict[str, Trial] = {}
    for graph, source in [*map(Source.given, files), *cases]:
        if source.kind in (sources.REAL, sources.NOISE) or not cycles(graph.edges):
            guess = guesses.of(graph, judge)
            if source.path or not guess.right_from_the_start:
                trials |= {str(each): each for each in _trials(options, graph, source, guess)}
    if not trials:
        raise IgdaError("No graph has a first guess below F1 0.9, so there is nothing to save.")
    runs = running.run_all(list(trials.values()), folder, executor, observer)
    groups = grouped(runs, lambda run: run.contender)
    return [_standing(own, groups) for contender, own in groups.items() if contender != _NO_DATA]


def tables(standings: Sequence[Standing]) -> list[Table]:
    """The default method with and without the rows, and its rivals with them."""

    def cells(of: Standing, *shares: float) -> list[str]:
        counts = (len(of.share_by_graph), of.runs)
        return [*map(str, counts), f"{of.first_f1:.2f}", *(f"{share:.3f}" for share in shares)]

    def ratio(of: Standing) -> str:
        return f"{of.without_data / of.share:.2f}×" if of.share else "all"

    ours = [
        [row.rows, *cells(row, row.without_data, row.share), ratio(row)]
        for row in standings
        if row.method == OURS
    ]
    rivals = [
        [row.rows, row.method, *cells(row, row.share, row.with_data)]
        for row in standings
        if row.method != OURS
    ]
    both = [
        Table(["Rows", "Graphs", "Runs", "First F1", "Without", "With", "Fewer"], ours),
        Table(["Rows", "Rival", "Graphs", "Runs", "Its first F1", "Its share", "Ours"], rivals),
    ]
    return both if rivals else both[:1]


def _check(options: Options) -> None:
    options.refuse_others("--data", ["graphs", "methods", "prior", *DEFAULTS])
    for method in options.methods:
        if method not in RIVALS:
            raise IgdaError(f"With --data, --methods names rivals: {' or '.join(RIVALS)}.")
        if not find_spec(RIVALS[method]):
            raise missing_extra(method.upper(), method)


def _trials(
    options: Options, graph: DescribedGraph, source: Source, guess: FirstGuess
) -> Iterator[Trial]:
    size = len(graph.variables)
    per_round, rounds, _ = options.schedule(size)
    discrete = source.kind in (sources.PUBLISHED, sources.TABLES)
    for seed in range(options.seeds):
        common: dict[str, Any] = {"graph": graph, "seed": seed, "judge": guess.judge}
        study = common | {"rounds": rounds, "per_round": per_round, "prior": guess.prior}
        yield DataTrial(contender=_NO_DATA, source=None, **study)
        yield DataTrial(contender=Contender(OURS, str(source)), source=source, **study)
        if "pc" in options.methods and source.kind not in (sources.NOISE, sources.MISLABELLED):
            for test in [data_pc.CHI_SQUARE] if discrete else _PC_NAMES:
                contender = Contender(_PC_NAMES[test], str(source))
                yield PcTrial(contender=contender, source=source, test=test, **study)
        # GIT takes far longer than the others, so it has one seed and the smaller graphs.
        if "git" in options.methods and discrete and seed == 0 and size <= LARGEST_FOR_GIT:
            yield GitTrial(
                contender=Contender("GIT", str(source)),
                rounds=size,
                settings=GitSettings(observational_rows=sources.ROWS),
                tables=source.path and Tables(path=source.path, digest=source.digest),
                **common,
            )


def _standing(runs: Sequence[Run], everyone: dict[Contender, list[Run]]) -> Standing:
    method, rows, _ = runs[0].contender
    cases = {(run.graph, run.seed) for run in runs}

    def on_these_cases(contender: Contender) -> float:
        return _share([run for run in everyone[contender] if (run.graph, run.seed) in cases])

    return Standing(
        rows=rows,
        method=method,
        judge="; ".join(dict.fromkeys(run.judge for run in runs)),
        runs=len(runs),
        first_f1=fmean(run.points[0].f1 for run in runs),
        share=_share(runs),
        share_by_graph={graph: _share(seeds) for graph, seeds in by_graph(runs).items()},
        without_data=on_these_cases(_NO_DATA),
        with_data=on_these_cases(Contender(OURS, rows)),
    )


def _share(runs: Sequence[Run]) -> float:
    return fmean(1 if held is None else held for held in map(curves.share_to_hold, runs))
