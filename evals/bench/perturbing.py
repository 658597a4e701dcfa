"""The F1 of direct edges after n/2, n and 2n perturbations, beside what labs usually do.

In *paths*, a change spreads along a known graph with some noise. In *screens*, it is what a
pathway's own model gives. A round is n // 10 experiments. Choose constants on `tuning` only.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda import bundled
from igda.agents.observer import Observer
from igda.cli.terminal import table
from igda.evals import cases
from igda.evals.bench.jobs import Quiet
from igda.evals.bench.options import Options, load_graphs
from igda.evals.bench.runs import grouped
from igda.evals.bench.savings import SIZES
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Perturbation
from igda.graphs.metrics import score_masks, true_mask
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge
from igda.inputs import prior_from
from igda.study import Study
from igda.tools.known_graph import KnownGraph, Noise

PATHS = Noise(passed=0.9, missed=0.05, invented=0.01)
_ROWS = {
    "reporting": [("paths", "strong"), ("screens", "pathways"), ("screens", "embedded")],
    "tuning": [
        ("paths", "partial"),
        ("screens", "partial"),
        ("screens", "embedded"),
        ("screens", "pathways"),
    ],
}


class Case(NamedTuple):
    world: str
    guess: str
    graph: DescribedGraph
    seed: int
    hold: int

    def lab(self) -> KnownGraph:
        if self.world == "screens":
            return bundled.lab(self.graph.name, self.graph)
        return KnownGraph(self.graph.edges, seed=self.seed, noise=PATHS)

    def study(self, **settings: Any) -> Study:
        prior: Prior | None = None
        if self.guess == "partial":
            prior = cases.as_prior(cases.simulated_answers("partly known", self.graph), self.graph)
        elif self.guess != "embedded":
            prior = prior_from(bundled.prior_file(self.guess, self.graph.name))
        settings |= {"prior": prior, "seed": self.seed, "hold": self.hold, "observer": Quiet()}
        return Study.create(None, self.graph.variables, **settings)

    def budgets(self) -> list[int]:
        size = len(self.graph.variables)
        return [size // 2, size, 2 * size]


class Figures(BaseModel):
    """Each list is after n/2, n and 2n experiments."""

    world: str
    guess: str
    graph: str
    at_first: float
    chosen: list[float]
    random: list[float]
    """Every variable in random order, twice over, with the same belief. At n, it is a screen."""
    reduction: float
    """A full screen, less the responses that two others explain."""
    signs: float | None
    """The share of true edges' signs that are right at 2n. An unknown one is wrong."""
    covered: float
    """The share of rounds in which the 90% interval held the real F1."""


def run(options: Options, split: str, executor: Executor, observer: Observer) -> list[Figures]:
    if not (due := list(_cases(options, split))):
        raise IgdaError(f"No graph that was named is a bundled one of the {split} split.")
    figures = []
    for each in executor.map(_measure, due):
        figures.append(each)
        observer.progress("runs", len(figures), len(due))
    return figures


def as_text(figures: Sequence[Figures]) -> str:
    def row(runs: Sequence[Figures]) -> list[str]:
        by_graph = grouped(runs, lambda run: run.graph).values()
        change = min(fmean(run.chosen[-1] - run.at_first for run in each) for each in by_graph)
        signs = [run.signs for run in runs if run.signs is not None]
        f1s = np.mean([[r.at_first, *r.chosen, *r.random, r.reduction] for r in runs], axis=0)
        return [
            f"{runs[0].world}, {runs[0].guess}",
            str(len(by_graph)),
            *(f"{f1:.3f}" for f1 in f1s),
            f"{change:+.3f}",
            f"{fmean(signs):.1%}" if signs else "",
            f"{fmean(run.covered for run in runs):.0%}",
        ]

    header = ["World, first guess", "Graphs", "At first", "n/2", "n", "2n", "Random n/2", "n", "2n"]
    header += ["Reduction", "Worst change", "Signs", "Interval held"]
    return table(header, map(row, grouped(figures, lambda run: (run.world, run.guess)).values()))


def _cases(options: Options, split: str) -> Iterator[Case]:
    """A graph is for reporting if the frontier model does not recall it."""
    for world, guess in _ROWS[split]:
        names = bundled.graph_names() if world == "paths" else bundled.pathway_names()
        for graph in load_graphs(name for name in names if name in (options.graphs or names)):
            if len(graph.variables) in SIZES and cases.is_recalled(graph) == (split == "tuning"):
                for seed in range(options.seeds):
                    yield Case(world, guess, graph, seed, options.settings.hold)


def _measure(case: Case) -> Figures:
    threadpool_limits(1)  # there is a worker on every core already
    graph, lab, each_round = case.graph, case.lab(), max(1, len(case.graph.variables) // 10)
    study = case.study(experiments="perturbation", per_round=each_round)
    chosen = []
    for budget in case.budgets():
        while (left := budget - len(study.results)) and study.ask():
            study.configure(per_round=min(each_round, left))
            study.run(lab, rounds=1)
        chosen.append(lab.score(map(Edge._make, study.graph().edges)).f1)
    belief, scores = study.state.belief, study.state.scores
    signed = [(edge, sign) for edge, sign in zip(graph.edges, graph.signs, strict=False) if sign]
    intervals = [each.outlook.f1 for each in study.state.predictions if each.outlook]
    random, reduction = _rivals(case)
    return Figures(
        world=case.world,
        guess=case.guess,
        graph=graph.name,
        at_first=scores[0].f1,
        chosen=chosen,
        random=random,
        reduction=reduction,
        signs=fmean(belief.signs[belief.evidence.cell(e)] == s for e, s in signed)
        if signed
        else None,
        covered=fmean(f1.holds(scores[n].f1) for n, f1 in enumerate(intervals)),
    )


def _rivals(case: Case) -> tuple[list[float], float]:
    names, lab, study = case.graph.names, case.lab(), case.study()
    rng = np.random.default_rng(case.seed)
    perturb = partial(Perturbation, read=tuple(names))
    order = [perturb(names[at]) for _ in range(2) for at in rng.permutation(len(names))]
    f1s = []
    for budget in case.budgets():
        for experiment in order[len(study.results) : budget]:
            study.tell(dict(lab([experiment])), repeat=True)
        f1s.append(lab.score(map(Edge._make, study.graph().edges)).f1)

    moves = np.zeros((len(names), len(names)), bool)
    for experiment, result in zip(order[: len(names)], study.results, strict=False):
        moved = [result.readings.get(name, "unchanged") != "unchanged" for name in names]
        moves[names.index(experiment.variable)] = moved
    one_way = (moves & ~moves.T).astype(int)  # variables that move each other explain nothing
    return f1s, score_masks(moves & (one_way @ one_way == 0), true_mask(case.graph)).f1
