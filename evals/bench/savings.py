"""How many experiments `calibrated` saves against `static`, by one fixed measure.

Each round tests 2% of all ordered pairs. The measure is the share tested from which F1 stays at
0.9 or above, over 3 seeds and the graphs of 10 to 50 variables whose first guess is below that.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from statistics import fmean

from pydantic import BaseModel

from igda import bundled
from igda.agents.observer import Observer
from igda.agents.settings import EMBEDDED
from igda.evals.bench import curves, problems, running
from igda.evals.bench.folder import Folder
from igda.evals.bench.guesses import Guesses, Judge
from igda.evals.bench.options import Options
from igda.evals.bench.plan import Planner
from igda.evals.bench.runs import GUESS_BY, Contender, Point, Run, by_graph, grouped
from igda.evals.bench.summary import Table
from igda.evals.bench.trials import Trial
from igda.graphs.errors import IgdaError

DEFAULTS = {"seeds": 3, "round_share": 0.02}

_JUDGES = ("simulated", EMBEDDED, "strong")
_SIZES = range(10, 51)
_FORECAST_FROM = 0.1


class Need(BaseModel):
    share: float
    """Tested, to hold F1 0.9."""
    area_above: float
    share_by_graph: dict[str, float]


class Forecast(BaseModel):
    """The expected F1 of `calibrated` against its real one."""

    mean_error: float
    coverage: float


class Saving(BaseModel):
    prior: str
    judge: str
    static: Need
    calibrated: Need
    times_fewer: float
    at_a_tenth: Forecast
    """At the first round with 10% of pairs tested."""
    from_a_tenth: Forecast
    """At that round and each later one that leaves a pair untested."""


def measure(
    options: Options, folder: Folder, executor: Executor, observer: Observer
) -> list[Saving]:
    """`options` are made with `DEFAULTS`. No chat model is asked."""
    options.refuse_others("--savings", ["graphs", "judges", "prior", *DEFAULTS])
    trials = list(_trials(Planner(options, Guesses(options.settings, folder, None)), observer))
    if not trials:
        raise IgdaError("No graph has a first guess below F1 0.9, so there is nothing to save.")
    runs = running.run_all(trials, folder, executor, observer)
    return [_saving(*group) for group in grouped(runs, lambda run: run.contender.detail).items()]


def tables(savings: Sequence[Saving]) -> list[Table]:
    def need(of: Need) -> str:
        return f"{of.share:.3f} ({of.area_above:.3f})"

    def forecast(of: Forecast) -> list[str]:
        return [f"{of.mean_error:.3f}", f"{of.coverage:.0%}"]

    needs = [
        [
            row.prior,
            str(len(row.static.share_by_graph)),
            need(row.static),
            need(row.calibrated),
            f"{row.times_fewer:.2f}×",
            ", ".join(_worse_on(row)) or "none",
        ]
        for row in savings
    ]
    forecasts = [[r.prior, *forecast(r.at_a_tenth), *forecast(r.from_a_tenth)] for r in savings]
    return [
        Table(["Prior", "Graphs", "Static", "Calibrated", "Fewer", "Needs more on"], needs),
        Table(["Prior", "Error at 10%", "Coverage", "Error from 10% on", "Coverage"], forecasts),
    ]


def _trials(planner: Planner, observer: Observer) -> Iterator[Trial]:
    options = planner.options
    graphs = problems.load(options.graphs or bundled.names())
    graphs = [graph for graph in graphs if options.graphs or len(graph.variables) in _SIZES]
    given = [*filter(None, [options.prior]), *options.judges]
    for judge in map(planner.judge_named, dict.fromkeys(given or _JUDGES)):
        if judge.model:
            raise IgdaError(f"{judge} is not embedded, strong, simulated or a folder of priors.")
        for graph in graphs:
            if not _has_prior(judge, graph.name):
                observer.notice(f"Left out {graph.name}, which has no prior in {judge}.")
                continue
            guess = planner.guesses.of(graph, judge)
            for method in () if guess.right_from_the_start else ("calibrated", "static"):
                contender = Contender(method, GUESS_BY, str(judge))
                yield from planner.studies(graph, contender, guess, Judge())


def _has_prior(judge: Judge, graph: str) -> bool:
    if judge.recording in bundled.RECORDINGS:
        return judge.recording in bundled.recordings(graph)
    file = judge.prior_file(graph)
    return file is None or file.is_file()


def _saving(prior: str, runs: Sequence[Run]) -> Saving:
    by_method = grouped(runs, lambda run: run.contender.method)
    static, calibrated = _need(by_method["static"]), _need(by_method["calibrated"])
    late = [
        [point for point in run.points if point.share_tested >= _FORECAST_FROM]
        for run in by_method["calibrated"]
    ]
    return Saving(
        prior=prior,
        judge="; ".join(dict.fromkeys(run.judge for run in runs)),
        static=static,
        calibrated=calibrated,
        times_fewer=static.share / calibrated.share if calibrated.share else float("inf"),
        at_a_tenth=_forecast([points[0] for points in late]),
        from_a_tenth=_forecast([point for points in late for point in points[:-1] or points]),
    )


def _need(runs: Sequence[Run]) -> Need:
    def share(run: Run) -> float:
        held = curves.share_to_hold(run)
        return 1 if held is None else held

    shares = {graph: fmean(map(share, seeds)) for graph, seeds in by_graph(runs).items()}
    area = fmean(map(curves.area, runs))
    return Need(share=fmean(shares.values()), area_above=1 - area, share_by_graph=shares)


def _forecast(points: Sequence[Point]) -> Forecast:
    def covered(point: Point) -> bool:
        low, high = point.expected_f1_low or 0, point.expected_f1_high or 0
        return round(low, 9) <= round(point.f1, 9) <= round(high, 9)

    errors = [abs((point.expected_f1 or 0) - point.f1) for point in points]
    return Forecast(mean_error=fmean(errors), coverage=fmean(map(covered, points)))


def _worse_on(saving: Saving) -> list[str]:
    static = saving.static.share_by_graph
    shares = saving.calibrated.share_by_graph.items()
    return [graph for graph, share in shares if round(share - static[graph], 9) > 0]
