"""Whether the outlook can be relied on, for each kind of judge and each kind of graph.

Each study runs until it says that it has reached the target. Unless graphs are named, they are
of the reporting split, so the belief's constants have seen none of them.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda.agents.observer import Observer
from igda.cli.terminal import table
from igda.evals import cases, simulated
from igda.evals.bench.jobs import Quiet
from igda.evals.bench.options import Options, load_graphs
from igda.evals.bench.perturbing import PATHS
from igda.evals.bench.runs import GOOD_F1, grouped
from igda.evals.bench.savings import SIZES
from igda.graphs.described import DescribedGraph
from igda.graphs.experiments import Kind
from igda.graphs.priors import Prior
from igda.study import Study
from igda.tools import KnownGraph

POOR_F1 = 0.8
EARLY_ROUNDS = 5
_MADE_UP_SIZES = (14, 24)
_PERTURBATION_ROUNDS = 10
"""Of a fifth of the variables each, so that a study ends at 2n experiments if not before."""


class Case(NamedTuple):
    judge: str
    shape: str
    graph: DescribedGraph
    prior: Prior | None
    seed: int
    kind: Kind


class Advice(BaseModel):
    judge: str
    shape: str
    graph: str
    held: list[bool]
    """Whether the interval held the real F1: before any result, and after each round."""
    width: float
    """The mean width of that interval."""
    error: float
    """The mean distance of the expected F1 from the real one."""
    reached: bool
    """Whether it stopped for the target, and not for lack of experiments."""
    f1: float
    experiments: float
    """As a share of the pairs, or for perturbations as a multiple of the variables."""


def run(options: Options, kind: Kind, executor: Executor, observer: Observer) -> list[Advice]:
    due, done = list(_cases(options, kind)), []
    for each in executor.map(measure, due):
        done.append(each)
        observer.progress("runs", len(done), len(due))
    return done


def as_text(runs: Sequence[Advice]) -> str:
    def row(name: str, own: Sequence[Advice]) -> list[object]:
        return [
            name,
            len(own),
            f"{fmean(fmean(run.held) for run in own):.0%}",
            f"{fmean(fmean(run.held[: EARLY_ROUNDS + 1]) for run in own):.0%}",
            f"{fmean(run.width for run in own):.2f}",
            f"{fmean(run.error for run in own):.3f}",
            sum(run.reached for run in own),
            sum(run.reached and run.f1 < POOR_F1 for run in own),
            f"{fmean(run.experiments for run in own):.2f}",
        ]

    groups = {
        **grouped(runs, lambda run: f"Judge: {run.judge}"),
        **grouped(runs, lambda run: f"Graph: {run.shape}"),
        "All": list(runs),
    }
    header = ["Kind", "Runs", "Interval held", f"To round {EARLY_ROUNDS}", "Width", "Error"]
    header += [f"Claimed {GOOD_F1}", f"But below {POOR_F1}", "Experiments"]
    return table(header, [row(*group) for group in groups.items()])


def measure(case: Case) -> Advice:
    threadpool_limits(1)  # there is a worker on every core already
    size, is_edge = len(case.graph.variables), case.kind == "edge"
    whole = size * (size - 1) if is_edge else size
    study = Study.create(
        None,
        case.graph.variables,
        prior=case.prior,
        experiments=case.kind,
        per_round=max(1, round(whole * (0.02 if is_edge else 2 / _PERTURBATION_ROUNDS))),
        seed=case.seed,
        observer=Quiet(),
    )
    lab = KnownGraph(case.graph.edges, seed=case.seed, noise=PATHS)
    study.run(lab, None if is_edge else _PERTURBATION_ROUNDS, target=GOOD_F1)
    state = study.state
    rounds = [
        (each.outlook.f1, state.scores[number].f1)
        for number, each in enumerate(state.predictions)
        if each.outlook
    ]
    return Advice(
        judge=case.judge,
        shape=case.shape,
        graph=case.graph.name,
        held=[expected.holds(real) for expected, real in rounds],
        width=fmean(expected.high - expected.low for expected, _ in rounds),
        error=fmean(abs(expected.mean - real) for expected, real in rounds),
        reached=rounds[-1][0].reaches(GOOD_F1),
        f1=rounds[-1][1],
        experiments=len(study.results) / whole,
    )


def _cases(options: Options, kind: Kind) -> Iterator[Case]:
    """The simulated judges take turns on the published graphs, and all meet each made-up one."""
    published = load_graphs(options.graphs) or cases.published("reporting")
    published = [graph for graph in published if options.graphs or len(graph.variables) in SIZES]
    judges = [judge for judge in simulated.JUDGES if judge != "exact"]

    def with_simulated(judge: str, shape: str, graph: DescribedGraph, seed: int) -> Case:
        prior = cases.as_prior(cases.simulated_answers(judge, graph, seed), graph)
        return Case(judge, shape, graph, prior, seed, kind)

    for seed in range(options.seeds):
        for number, graph in enumerate(published):
            if (said := cases.recorded(graph)) is not None:
                judge = "recorded, recalled" if cases.is_recalled(graph) else "recorded"
                prior = cases.as_prior(said, graph, "recorded")
                yield Case(judge, "published", graph, prior, seed, kind)
            yield Case("embedded", "published", graph, None, seed, kind)
            yield with_simulated(judges[(number + seed) % len(judges)], "published", graph, seed)
        for shape in () if options.graphs else simulated.SHAPES:
            size = _MADE_UP_SIZES[seed % len(_MADE_UP_SIZES)]
            for judge in judges:
                graph = cases.made_up(shape, size, f"reporting {judge} {seed}")
                yield with_simulated(judge, shape, graph, seed)
