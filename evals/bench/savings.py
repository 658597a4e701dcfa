"""How many experiments `calibrated` saves against two simple rivals, by one fixed measure.

Each round tests 2% of all ordered pairs. The measure is the share tested from which F1 stays at
0.9 or above, over 3 seeds and the graphs of 10 to 50 variables whose first guess is below that.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from igda import bundled
from igda.agents.judges.embedded import EmbeddedJudge
from igda.agents.observer import Observer
from igda.cli.terminal import table
from igda.evals import cases
from igda.evals.bench import curves, workers
from igda.evals.bench.folder import Folder
from igda.evals.bench.guesses import Guesses, JudgeSpec
from igda.evals.bench.jobs import Job
from igda.evals.bench.options import Options
from igda.evals.bench.plan import Planner
from igda.evals.bench.runs import GUESS_BY, Contender, Prediction, Run, grouped, judges_of
from igda.graphs.arrays import off_diagonal
from igda.graphs.errors import IgdaError
from igda.graphs.judgements import as_chance
from igda.graphs.metrics import true_mask
from igda.graphs.priors import Prior

SIZES = range(10, 51)
NOTHING_TO_SAVE = "No graph has a first guess below F1 0.9, so there is nothing to save."

_JUDGES = ("strong", "pathways", EmbeddedJudge.name, "simulated")
_LIKELIEST = "most likely first"


class ExperimentsNeeded(BaseModel):
    share: float
    """Of pairs tested, to hold F1 0.9."""
    area_above: float
    share_by_graph: dict[str, float]

    def __str__(self) -> str:
        return f"{self.share:.3f} ({self.area_above:.3f})"


class Comparison(BaseModel):
    static: ExperimentsNeeded
    likeliest: ExperimentsNeeded
    calibrated: ExperimentsNeeded
    times_fewer: float
    """Than static."""

    def cells(self) -> list[object]:
        ours, rivals = self.calibrated, (self.static, self.likeliest)
        worse = [
            g for g, s in ours.share_by_graph.items() if s > self.static.share_by_graph[g] + 1e-9
        ]
        fewer = [f"{_times_fewer(rival, ours):.2f}×" for rival in rivals]
        return [len(ours.share_by_graph), *rivals, ours, *fewer, ", ".join(worse) or "none"]


class Saving(Comparison):
    prior: str
    judge: str
    unseen: Comparison | None
    """On those graphs alone that the belief's constants were not fitted on."""


class LikeliestFirst(Job):
    """Tests the pairs in the order of the first guess, which it otherwise takes at face value."""

    prior: Prior
    per_round: int

    def predictions(self, folder: Folder) -> Iterator[Prediction]:
        said, truth = self.prior.guess(self.graph.names).confidences, true_mask(self.graph)
        pairs, luck = off_diagonal(len(truth)), np.random.default_rng(self.seed).random(truth.size)
        order = np.lexsort((luck, -said.ravel(), ~pairs.ravel()))
        turn = np.argsort(order).reshape(truth.shape)
        for count in range(0, pairs.sum() + self.per_round, self.per_round):
            tested = pairs & (turn < count)
            predicted = np.where(tested, truth, pairs & (said >= 0))
            yield Prediction(int(tested.sum()), tested, predicted, as_chance(said))


def run(options: Options, folder: Folder, executor: Executor, observer: Observer) -> list[Saving]:
    """`options` are made with `FIXED_DEFAULTS`. No chat model is asked."""
    jobs = list(_jobs(Planner(options, Guesses(options.settings, folder, None)), observer))
    if not jobs:
        raise IgdaError(NOTHING_TO_SAVE)
    runs = workers.run_all(jobs, folder, executor, observer)
    return [_saving(*group) for group in grouped(runs, lambda run: run.contender.detail).items()]


def as_text(savings: Sequence[Saving]) -> str:
    header = ["Prior", "Graphs", "Static", "Likeliest first", "Calibrated", "Fewer than static"]
    header += ["than likeliest", "More than static on"]
    parts = (
        "The share of pairs tested to hold F1 0.9 (and the area above the F1 curve).",
        "On graphs that the belief's constants were not fitted on:",
        table(header, [[row.prior, *row.unseen.cells()] for row in savings if row.unseen]),
        "On all graphs:",
        table(header, [[row.prior, *row.cells()] for row in savings]),
        "\n".join(f"Judge for {row.prior}: {row.judge}" for row in savings),
    )
    return "\n\n".join(parts)


def _jobs(planner: Planner, observer: Observer) -> Iterator[Job]:
    options = planner.options
    given = [*filter(None, [options.prior]), *options.judges]
    for judge in map(planner.judge_named, dict.fromkeys(given or _JUDGES)):
        if judge.model:
            raise IgdaError(f"{judge} is not embedded, a bundled recording or a folder of priors.")
        usual = bundled.pathway_names() if judge.recording == "pathways" else bundled.graph_names()
        for graph in options.graphs_or_bundled(SIZES, usual):
            if not _has_prior(judge, graph.name):
                observer.notice(f"Left out {graph.name}, which has no prior in {judge}.")
            elif not (guess := planner.guesses.of(graph, judge)).right_from_the_start:
                for method in ("calibrated", "static"):
                    contender = Contender(method, GUESS_BY, str(judge))
                    yield from planner.studies(graph, contender, guess, JudgeSpec())
                per_round, rounds, _ = options.schedule(len(graph.variables))
                for seed in range(options.seeds):
                    yield LikeliestFirst(
                        graph=graph,
                        contender=Contender(_LIKELIEST, GUESS_BY, str(judge)),
                        seed=seed,
                        judge=guess.judge,
                        rounds=rounds,
                        prior=guess.prior,
                        per_round=per_round,
                    )


def _has_prior(judge: JudgeSpec, graph: str) -> bool:
    if judge.recording in bundled.RECORDINGS:
        return judge.recording in bundled.recordings(graph)
    file = judge.prior_file(graph)
    return file is None or file.is_file()


def _saving(prior: str, runs: Sequence[Run]) -> Saving:
    unseen = [run for run in runs if cases.split_of(run.graph) == "reporting"]
    return Saving(
        **dict(_compared(runs)),
        prior=prior,
        judge="; ".join(judges_of(runs)),
        unseen=_compared(unseen) if unseen else None,
    )


def _compared(runs: Sequence[Run]) -> Comparison:
    by_method = grouped(runs, lambda run: run.contender.method)
    static, likeliest, ours = (_needed(by_method[m]) for m in ("static", _LIKELIEST, "calibrated"))
    return Comparison(
        static=static, likeliest=likeliest, calibrated=ours, times_fewer=_times_fewer(static, ours)
    )


def _times_fewer(rival: ExperimentsNeeded, ours: ExperimentsNeeded) -> float:
    return rival.share / ours.share if ours.share else float("inf")


def _needed(runs: Sequence[Run]) -> ExperimentsNeeded:
    shares = curves.shares_by_graph(runs)
    area = fmean(map(curves.area, runs))
    return ExperimentsNeeded(
        share=fmean(shares.values()), area_above=1 - area, share_by_graph=shares
    )
