"""Turns the options into jobs. Each comparison of the paper is one function in `_COMPARISONS`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from random import Random

from igda.agents.judges.embedded import EmbeddedJudge
from igda.agents.methods import METHODS
from igda.evals.bench.guesses import FirstGuess, Guesses, JudgeSpec
from igda.evals.bench.jobs import GitJob, Job, StudyJob
from igda.evals.bench.options import Options
from igda.evals.bench.rows import PUBLISHED, TABLES, RowSource
from igda.evals.bench.runs import GUESS_BY, HIDDEN, ROWS, UPDATES_BY, Contender
from igda.evals.git import GitSettings
from igda.graphs.belief import FaceValue
from igda.graphs.cycles import cycles
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, missing_extra, suggestion, validating
from igda.graphs.variables import Edge, Variable

LISTING = "calibrated-listing"
"""`calibrated` from a first guess of its own kind, as a user gets it, and not the shared one."""

_FOR_ANY_JUDGE = ("igda", "static", "random", "calibrated")
_FOR_A_CHAT_MODEL = ("model-selects", "global-update", LISTING)
_GIT_TARGETS = {"git": "gradient", "git-random": "random"}


@dataclass(frozen=True)
class Planner:
    options: Options
    guesses: Guesses

    @property
    def first_judge(self) -> JudgeSpec:
        return JudgeSpec(recording=self.options.prior) if self.options.prior else self.usual_updater

    @property
    def usual_updater(self) -> JudgeSpec:
        settings = self.options.settings
        return JudgeSpec(settings.model, settings.base_url) if settings.model else JudgeSpec()

    @property
    def methods(self) -> list[str]:
        chat = [m for m in _FOR_A_CHAT_MODEL if m != LISTING or not self.options.prior]
        usual = [*_FOR_ANY_JUDGE, *(chat if self.usual_updater.model else ())]
        possible = [*usual, *_GIT_TARGETS]
        if "all" in self.options.methods:
            return possible
        for method in self.options.methods:
            if method in _FOR_A_CHAT_MODEL and method not in possible:
                also = " and no --prior" if method == LISTING else ""
                raise IgdaError(f"The method {method} needs a chat model: give --model{also}.")
            if method not in possible:
                raise IgdaError(
                    f"There is no method called {method!r}.{suggestion(method, possible)} "
                    f"The methods are {', '.join(possible)}."
                )
        return list(dict.fromkeys(self.options.methods)) or usual

    def judge_named(self, text: str) -> JudgeSpec:
        return JudgeSpec.named(text, self.options.settings.base_url)

    def jobs(self, graphs: Sequence[DescribedGraph]) -> list[Job]:
        return [job for graph in graphs for part in _COMPARISONS for job in part(self, graph)]

    def studies(
        self, graph: DescribedGraph, contender: Contender, guess: FirstGuess, updater: JudgeSpec
    ) -> Iterator[Job]:
        """One job for each seed."""
        method = "calibrated" if contender.method == LISTING else contender.method
        row = METHODS[method]
        # With no chat model, the calibrated belief does its own updating.
        updates = row.update and (updater.model or issubclass(row.belief, FaceValue))
        judge = guess.judge
        if updates and updater != guess.by:
            judge += f"; updates by {updater}"
        per_round, rounds, _ = self.options.schedule(len(graph.variables))
        for seed in range(self.options.seeds):
            settings = {
                "method": method,
                "seed": seed,
                "domain": graph.domain,
                "per_round": per_round,
                "model": None,
                "update_model": (updater.model or EmbeddedJudge.name) if updates else None,
                "base_url": updater.base_url if updates else None,
            }
            yield StudyJob(
                graph=graph,
                contender=contender,
                seed=seed,
                judge=judge,
                right_from_the_start=guess.right_from_the_start,
                rounds=rounds,
                prior=guess.prior,
                settings=self.options.settings.changed(settings),
            )


def _methods(planner: Planner, graph: DescribedGraph, condition: str = "") -> Iterator[Job]:
    for method in planner.methods:
        if method == LISTING:
            form = ", ".join(filter(None, ("by list", condition)))
            guess = planner.guesses.of(graph, planner.first_judge, form, "calibrated")
        elif method in METHODS:
            guess = planner.guesses.of(graph, planner.first_judge, condition)
        else:
            continue
        contender = Contender(method, condition)
        yield from planner.studies(graph, contender, guess, planner.usual_updater)


def _names_hidden(planner: Planner, graph: DescribedGraph) -> Iterator[Job]:
    if planner.options.hide_names:
        yield from _methods(planner, with_names_hidden(graph), HIDDEN)


def with_names_hidden(graph: DescribedGraph) -> DescribedGraph:
    """Variables numbered by lot, since a file's order often follows the edges."""
    names = sorted(variable.name for variable in graph.variables)
    Random(0).shuffle(names)
    hidden = {name: f"X{number:0{len(str(len(names)))}}" for number, name in enumerate(names, 1)}
    return DescribedGraph(
        name=graph.name,
        variables=[Variable(name=name) for name in hidden.values()],
        edges=[Edge(hidden[source], hidden[target]) for source, target in graph.edges],
    )


def _another_updater(planner: Planner, graph: DescribedGraph) -> Iterator[Job]:
    if planner.options.update_model:
        updater = planner.judge_named(planner.options.update_model)
        if updater.recording:
            raise IgdaError(f"{updater} is a recording, which cannot update. Name a model.")
        guess = planner.guesses.of(graph, planner.first_judge)
        contender = Contender("igda", UPDATES_BY, str(updater))
        yield from planner.studies(graph, contender, guess, updater)


def _static_by_judge(planner: Planner, graph: DescribedGraph) -> Iterator[Job]:
    judges = dict.fromkeys(map(planner.judge_named, planner.options.judges))
    if len(set(map(str, judges))) < len(judges):
        raise IgdaError("Two of the --judges have one name, so no figure could tell them apart.")
    for judge in judges:
        contender = Contender("static", GUESS_BY, str(judge))
        yield from planner.studies(graph, contender, planner.guesses.of(graph, judge), JudgeSpec())


def _git(planner: Planner, graph: DescribedGraph) -> Iterator[Job]:
    options = planner.options
    changes = {
        Contender(method): {"targets": targets}
        for method, targets in _GIT_TARGETS.items()
        if method in planner.methods or (method == "git" and options.git_rows)
    }
    for rows in options.git_rows:
        sizes = zip(("observational_rows", "interventional_rows"), rows.split("x"), strict=True)
        changes[Contender("git", ROWS, rows)] = dict(sizes)
    if changes and not find_spec("jax"):
        raise missing_extra("The GIT baseline", "git")
    if not changes or cycles(graph.edges):
        return
    shared = dict(change.partition("=")[::2] for change in options.git_settings)
    source = _git_rows(options.bif, graph)
    size = len(graph.variables)
    for contender, own in changes.items():
        with validating("--git-settings"):
            settings = GitSettings.model_validate(shared | own)
        rows = f"{settings.observational_rows}x{settings.interventional_rows}"
        for seed in range(options.seeds):
            yield GitJob(
                graph=graph,
                contender=contender,
                seed=seed,
                judge=f"none ({rows} rows from {'BIF' if source.path else 'random'} tables)",
                rounds=math.ceil(round(options.schedule(size)[2] * size, 9)),
                settings=settings,
                source=source,
            )


def _git_rows(bif: str | None, graph: DescribedGraph) -> RowSource:
    """A graph that has no file in the folder gets random tables."""
    if bif and not Path(bif).exists():
        raise IgdaError(f"There is no BIF file or folder at {bif}.")
    path = bif and (Path(bif, f"{graph.name}.bif") if Path(bif).is_dir() else Path(bif))
    if not path or not path.exists():
        return RowSource(kind=TABLES)
    source = RowSource.of_file(PUBLISHED, path)
    source.tables(graph, seed=0)  # a file that does not fit stops the sweep before anything is paid
    return source


_COMPARISONS = (_methods, _git, _another_updater, _static_by_judge, _names_hidden)
