"""How many experiments `calibrated` saves against `static`, by one fixed measure.

Each round tests 2% of all ordered pairs. The measure is the share tested from which F1 stays at
0.9 or above, over 3 seeds and the graphs of 10 to 50 variables whose first guess is below that.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from statistics import fmean

from pydantic import BaseModel

from igda import bundled
from igda.agents.judges.embedded import EmbeddedJudge
from igda.agents.observer import Observer
from igda.cli.terminal import table
from igda.evals.bench import curves, workers
from igda.evals.bench.folder import Folder
from igda.evals.bench.guesses import Guesses, JudgeSpec
from igda.evals.bench.jobs import Job
from igda.evals.bench.options import Options
from igda.evals.bench.plan import Planner
from igda.evals.bench.runs import GUESS_BY, Contender, RoundScore, Run, grouped, judges_of
from igda.graphs.errors import IgdaError

SIZES = range(10, 51)
NOTHING_TO_SAVE = "No graph has a first guess below F1 0.9, so there is nothing to save."

_JUDGES = ("simulated", EmbeddedJudge.name, "strong")
_FORECAST_FROM = 0.1


class ExperimentsNeeded(BaseModel):
    share: float
    """Of pairs tested, to hold F1 0.9."""
    area_above: float
    share_by_graph: dict[str, float]

    def __str__(self) -> str:
        return f"{self.share:.3f} ({self.area_above:.3f})"


class Forecast(BaseModel):
    """The expected F1 of `calibrated` against its real one."""

    mean_error: float
    coverage: float

    def cells(self) -> list[str]:
        return [f"{self.mean_error:.3f}", f"{self.coverage:.0%}"]


class Saving(BaseModel):
    prior: str
    judge: str
    static: ExperimentsNeeded
    calibrated: ExperimentsNeeded
    times_fewer: float
    at_a_tenth: Forecast
    """At the first round with 10% of pairs tested."""
    from_a_tenth: Forecast
    """At that round and each later one that leaves a pair untested."""


def run(options: Options, folder: Folder, executor: Executor, observer: Observer) -> list[Saving]:
    """`options` are made with `FIXED_DEFAULTS`. No chat model is asked."""
    jobs = list(_jobs(Planner(options, Guesses(options.settings, folder, None)), observer))
    if not jobs:
        raise IgdaError(NOTHING_TO_SAVE)
    runs = workers.run_all(jobs, folder, executor, observer)
    return [_saving(*group) for group in grouped(runs, lambda run: run.contender.detail).items()]


def as_text(savings: Sequence[Saving]) -> str:
    shares = [
        [
            row.prior,
            len(row.static.share_by_graph),
            row.static,
            row.calibrated,
            f"{row.times_fewer:.2f}×",
            ", ".join(_worse_on(row)) or "none",
        ]
        for row in savings
    ]
    forecasts = [[row.prior, *row.at_a_tenth.cells(), *row.from_a_tenth.cells()] for row in savings]
    parts = (
        "The share of pairs tested to hold F1 0.9 (and the area above the F1 curve):",
        table(["Prior", "Graphs", "Static", "Calibrated", "Fewer", "Needs more on"], shares),
        "The expected F1 of calibrated: its mean error, and how often its interval held the F1:",
        table(["Prior", "Error at 10%", "Coverage", "Error from 10% on", "Coverage"], forecasts),
        "\n".join(f"Judge for {row.prior}: {row.judge}" for row in savings),
    )
    return "\n\n".join(parts)


def _jobs(planner: Planner, observer: Observer) -> Iterator[Job]:
    options = planner.options
    graphs = options.graphs_or_bundled(SIZES)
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
                yield from planner.studies(graph, contender, guess, JudgeSpec())


def _has_prior(judge: JudgeSpec, graph: str) -> bool:
    if judge.recording in bundled.RECORDINGS:
        return judge.recording in bundled.recordings(graph)
    file = judge.prior_file(graph)
    return file is None or file.is_file()


def _saving(prior: str, runs: Sequence[Run]) -> Saving:
    by_method = grouped(runs, lambda run: run.contender.method)
    static, calibrated = _needed(by_method["static"]), _needed(by_method["calibrated"])
    late = [
        [round_ for round_ in run.rounds if round_.share_tested >= _FORECAST_FROM]
        for run in by_method["calibrated"]
    ]
    return Saving(
        prior=prior,
        judge="; ".join(judges_of(runs)),
        static=static,
        calibrated=calibrated,
        times_fewer=static.share / calibrated.share if calibrated.share else float("inf"),
        at_a_tenth=_forecast([rounds[0] for rounds in late]),
        from_a_tenth=_forecast([round_ for rounds in late for round_ in rounds[:-1] or rounds]),
    )


def _needed(runs: Sequence[Run]) -> ExperimentsNeeded:
    shares = curves.shares_by_graph(runs)
    area = fmean(map(curves.area, runs))
    return ExperimentsNeeded(
        share=fmean(shares.values()), area_above=1 - area, share_by_graph=shares
    )


def _forecast(rounds: Sequence[RoundScore]) -> Forecast:
    def covered(round_: RoundScore) -> bool:
        low, high = round_.expected_f1_low or 0, round_.expected_f1_high or 0
        return round(low, 9) <= round(round_.f1, 9) <= round(high, 9)

    errors = [abs((round_.expected_f1 or 0) - round_.f1) for round_ in rounds]
    return Forecast(mean_error=fmean(errors), coverage=fmean(map(covered, rounds)))


def _worse_on(saving: Saving) -> list[str]:
    static = saving.static.share_by_graph
    shares = saving.calibrated.share_by_graph.items()
    return [graph for graph, share in shares if round(share - static[graph], 9) > 0]
