"""A job holds all that one run needs, so any process or machine can do it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from igda.agents.judges.embedded import EmbeddedJudge
from igda.agents.observer import Observer
from igda.agents.settings import Settings
from igda.evals.bench.folder import LIMITS, Folder, start_study
from igda.evals.bench.rows import RowSource
from igda.evals.bench.runs import Contender, Prediction, Run, Spent, reliability, score_rounds
from igda.evals.git import GitSettings, run_git
from igda.graphs.described import DescribedGraph
from igda.graphs.metrics import true_mask
from igda.graphs.priors import Prior
from igda.study import Study
from igda.tools import KnownGraph


class Job(BaseModel, ABC):
    """A new kind of contender is a subclass that gives its predictions."""

    graph: DescribedGraph
    contender: Contender
    seed: int
    judge: str
    right_from_the_start: bool = False
    rounds: int

    def __str__(self) -> str:
        return f"{self.graph.name}, {self.contender}, seed {self.seed}"

    @abstractmethod
    def predictions(self, folder: Folder) -> Iterator[Prediction]:
        """Before the first round, and after each."""

    def run(self, folder: Folder) -> Run:
        predictions = list(islice(self.predictions(folder), self.rounds + 1))
        truth = true_mask(self.graph)
        return Run(
            graph=self.graph.name,
            contender=self.contender,
            seed=self.seed,
            judge=self.judge,
            right_from_the_start=self.right_from_the_start,
            rounds=score_rounds(predictions, truth),
            reliability=reliability(predictions, truth),
        )

    def run_file(self, folder: Folder) -> Path:
        return folder.run(str(self), self.model_dump(exclude={"settings": LIMITS}))

    def saved_run(self, folder: Folder) -> Run | None:
        with suppress(OSError, ValidationError):
            return Run.model_validate_json(self.run_file(folder).read_bytes())
        return None


class StudyJob(Job):
    prior: Prior
    settings: Settings

    @property
    def chat_model(self) -> str | None:
        return (
            None if self.settings.update_model == EmbeddedJudge.name else self.settings.update_model
        )

    def predictions(self, folder: Folder) -> Iterator[Prediction]:
        settings = self.settings.model_dump(exclude=LIMITS, exclude_defaults=True)
        inputs = {"variables": self.graph.variables, "prior": self.prior, **settings}
        # Not named by the rounds, so that a longer sweep goes on from a shorter one's replies.
        path = folder.study(str(self), [inputs, self.graph.edges]) if self.chat_model else None
        with start_study(path, self.settings, **inputs) as study:
            oracle = KnownGraph(self.graph.edges, self.settings.error_rate, self.seed)
            study.run(oracle, max(self.rounds - study.round + 1, 0))
            yield from replay(study)


class Quiet(Observer):
    def notice(self, message: str) -> None:
        """Every run would say the same."""


def replay(study: Study) -> Iterator[Prediction]:
    spent = Spent()
    for state in study.round_ends():
        evidence, belief = state.evidence, state.belief
        spent = spent.plus(study.trace(round=state.rounds_done))
        yield Prediction(
            experiments=len(evidence.results),
            tested=evidence.tested,
            predicted=belief.predicted,
            chances=belief.probabilities,
            expected_f1=belief.outlook.f1 if belief.outlook else None,
            spent=spent,
        )


class GitJob(Job):
    """GIT learns from rows sampled from the true graph, and reads no names."""

    settings: GitSettings
    source: RowSource

    def predictions(self, folder: Folder) -> Iterator[Prediction]:
        """An intervention counts as testing the n − 1 pairs out of its target."""
        network = self.source.tables(self.graph, self.seed)
        size = len(self.graph.variables)
        tested = np.zeros((size, size), bool)
        sampler = network.sampler(self.seed)
        for step in run_git(network.categories, sampler, self.settings, self.seed):
            if step.target is not None:
                tested[step.target] = True
            yield Prediction(
                step.number * (size - 1), tested.copy(), step.predicted, step.probabilities
            )
