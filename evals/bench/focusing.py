"""How many experiments a focus saves, in getting one variable's drivers right.

The drivers are the edges into the variable and into its causes. The predicted ones follow the
predicted causes. They are right when their F1 first reaches 0.9. A study of perturbations stops
after 2n, and one that is not right by then counts as 2n. Choose constants on `tuning` only.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda import bundled
from igda.agents.observer import Observer
from igda.cli.terminal import table
from igda.evals.bench.options import Options, load_graphs
from igda.evals.bench.perturbing import Case
from igda.evals.bench.runs import GOOD_F1, grouped
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Kind
from igda.graphs.focus import drivers
from igda.graphs.metrics import score_masks, true_mask
from igda.study import Study

_SIZES = range(14, 45)
_VARIABLES_A_GRAPH = 3
_ROWS: list[tuple[Kind, str, str]] = [
    ("edge", "paths", "strong"),
    ("edge", "screens", "pathways"),
    ("edge", "paths", "embedded"),
    ("perturbation", "paths", "strong"),
    ("perturbation", "screens", "pathways"),
    ("perturbation", "paths", "embedded"),
]
_MOST_GRAPHS = 3
"""For the embedded judge, which leaves something to measure on every graph."""


class Effort(BaseModel):
    experiments: float
    f1: float
    """When it became right, or else at the end."""

    @property
    def is_right(self) -> bool:
        return self.f1 >= GOOD_F1


class Trial(NamedTuple):
    kind: Kind
    case: Case
    round_share: float

    def study(self, focus: str | None = None) -> Study:
        size = len(self.case.graph.variables)
        pairs = size * (size - 1)
        each, most = (
            (self.round_share * pairs, pairs) if self.kind == "edge" else (size / 6, 2 * size)
        )
        return self.case.study(
            experiments=self.kind, per_round=max(round(each), 1), budget=most, focus=focus
        )

    def f1(self, study: Study, variable: str) -> float:
        at = np.array([study.state.evidence.index[variable]])
        predicted, true = study.state.belief.predicted, true_mask(self.case.graph)
        return score_masks(drivers(predicted, at), drivers(true, at)).f1

    def effort(self, study: Study, variable: str) -> Effort:
        """A study that ends with the drivers still wrong is charged its whole budget."""
        f1 = self.f1(study, variable)
        spent = len(study.results) if f1 >= GOOD_F1 else study.settings.budget
        return Effort(experiments=spent, f1=f1)


class Figures(BaseModel):
    kind: Kind
    guess: str
    graph: str
    variable: str
    at_first: float
    without: Effort
    focused: Effort
    at_target: float | None
    """The real F1 of the drivers where a target of 0.9 stopped the focused study, if it did."""


def run(options: Options, split: str, executor: Executor, observer: Observer) -> list[Figures]:
    trials, figures = list(_trials(options, split)), []
    for done, each in enumerate(executor.map(_measure, trials), 1):
        figures += each
        observer.progress("graphs", done, len(trials))
    if not figures:
        raise IgdaError(f"No graph that was named has anything to measure in the {split} split.")
    return figures


def as_text(figures: Sequence[Figures]) -> str:
    def cells(efforts: Sequence[Effort]) -> list[str]:
        right = sum(each.is_right for each in efforts)
        return [f"{spent(efforts):.1f}", str(right), f"{fmean(e.f1 for e in efforts):.2f}"]

    def spent(efforts: Sequence[Effort]) -> float:
        return fmean(each.experiments for each in efforts)

    def row(runs: Sequence[Figures]) -> list[str]:
        without, focused = [run.without for run in runs], [run.focused for run in runs]
        stops = [run.at_target for run in runs if run.at_target is not None]
        return [
            f"{runs[0].kind}, {runs[0].guess}",
            str(len(runs)),
            f"{fmean(run.at_first for run in runs):.2f}",
            *cells(without),
            *cells(focused),
            f"{spent(focused) / spent(without):.2f}",
            f"{sum(f1 < 0.8 for f1 in stops)} of {len(stops)}",
        ]

    header = ["Kind, first guess", "Variables", "F1 at first", "No focus", "Right", "F1"]
    header += ["Focus", "Right", "F1", "Ratio", "Stops below 0.8"]
    return table(header, map(row, grouped(figures, lambda run: (run.kind, run.guess)).values()))


def _trials(options: Options, split: str) -> Iterator[Trial]:
    """In order of name, the graphs go to the two splits in turn."""
    for kind, world, guess in _ROWS:
        graphs = load_graphs(bundled.graph_names() if world == "paths" else bundled.pathway_names())
        graphs = [graph for graph in graphs if len(graph.variables) in _SIZES]
        graphs = graphs[split == "reporting" :: 2]
        if options.graphs:
            graphs = [graph for graph in graphs if graph.name in options.graphs]
        elif guess == "embedded":
            graphs = graphs[:_MOST_GRAPHS]
        for graph in graphs:
            for seed in range(options.seeds):
                case = Case(world, guess, graph, seed, options.settings.hold)
                yield Trial(kind, case, options.round_share)


def _measure(trial: Trial) -> list[Figures]:
    threadpool_limits(1)  # there is a worker on every core already
    graph, study = trial.case.graph, trial.study()
    true = true_mask(graph)
    has_two_steps = true.sum(axis=0) @ true > 0
    first = {name: trial.f1(study, name) for name in np.array(graph.names)[has_two_steps].tolist()}
    wrong = [name for name, f1 in first.items() if f1 < GOOD_F1]
    chosen = Random(trial.case.seed).sample(wrong, min(len(wrong), _VARIABLES_A_GRAPH))
    figures = []
    for name, without in _without_focus(trial, study, chosen).items():
        focused, at_target = _with_focus(trial, name)
        figures.append(
            Figures(
                kind=trial.kind,
                guess=trial.case.guess,
                graph=graph.name,
                variable=name,
                at_first=first[name],
                without=without,
                focused=focused,
                at_target=at_target,
            )
        )
    return figures


def _without_focus(trial: Trial, study: Study, variables: Sequence[str]) -> dict[str, Effort]:
    """One study serves for all the variables."""
    lab, efforts = trial.case.lab(), dict[str, Effort]()
    while (wrong := [name for name in variables if name not in efforts]) and study.ask():
        study.run(lab, rounds=1)
        now = {name: trial.effort(study, name) for name in wrong}
        efforts |= {name: effort for name, effort in now.items() if effort.is_right}
    return {name: efforts.get(name) or trial.effort(study, name) for name in variables}


def _with_focus(trial: Trial, variable: str) -> tuple[Effort, float | None]:
    study, lab, at_target = trial.study(variable), trial.case.lab(), None
    effort = trial.effort(study, variable)
    while (at_target is None or not effort.is_right) and study.ask():
        before = study.round
        study.run(lab, rounds=1, target=GOOD_F1 if at_target is None else None)
        if study.round == before:
            at_target = trial.f1(study, variable)
        effort = effort if effort.is_right else trial.effort(study, variable)
    return effort, at_target
