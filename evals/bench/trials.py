"""A trial holds all that one run needs, so any process or machine can do it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from igda.agents.settings import EMBEDDED, Settings
from igda.evals.bench import measures, studies
from igda.evals.bench.folder import Folder
from igda.evals.bench.measures import Snapshot
from igda.evals.bench.runs import Contender, Run, Spent
from igda.graphs.described import DescribedGraph
from igda.graphs.judgements import as_chance
from igda.graphs.priors import Prior
from igda.reports import history
from igda.study import Study
from igda.tools import KnownGraph


class Trial(BaseModel, ABC):
    """A new kind of contender is a subclass that gives its snapshots."""

    graph: DescribedGraph
    contender: Contender
    seed: int
    judge: str
    right_from_the_start: bool = False
    rounds: int

    def __str__(self) -> str:
        return f"{self.graph.name}, {self.contender}, seed {self.seed}"

    @abstractmethod
    def snapshots(self, folder: Folder) -> Iterator[Snapshot]:
        """Before the first round, and after each."""

    def run(self, folder: Folder) -> Run:
        snapshots = list(islice(self.snapshots(folder), self.rounds + 1))
        return Run(
            graph=self.graph.name,
            contender=self.contender,
            seed=self.seed,
            judge=self.judge,
            right_from_the_start=self.right_from_the_start,
            points=measures.points(snapshots, self.graph),
            reliability=measures.reliability(snapshots, self.graph),
        )

    def result_file(self, folder: Folder) -> Path:
        return folder.run(str(self), self.model_dump(exclude={"settings": studies.LIMITS}))


class StudyTrial(Trial):
    prior: Prior
    settings: Settings

    @property
    def chat_model(self) -> str | None:
        return None if self.settings.update_model == EMBEDDED else self.settings.update_model

    def snapshots(self, folder: Folder) -> Iterator[Snapshot]:
        settings = self.settings.model_dump(exclude=studies.LIMITS, exclude_defaults=True)
        inputs = {"variables": self.graph.variables, "prior": self.prior, **settings}
        # Not named by the rounds, so that a longer sweep goes on from a shorter one's replies.
        path = folder.study(str(self), [inputs, self.graph.edges]) if self.chat_model else None
        with studies.start(path, self.settings, **inputs) as study:
            oracle = KnownGraph(self.graph.edges, self.settings.error_rate, self.seed)
            study.run(oracle, max(self.rounds - study.round + 1, 0))
            yield from _replay(study)


def _replay(study: Study) -> Iterator[Snapshot]:
    spent = Spent()
    for state in history.round_ends(study.journal):
        graph = state.graph
        spent = measures.spent(study.trace(round=state.rounds_done), spent)
        yield Snapshot(
            experiments=len(graph.results),
            tested=graph.tested,
            predicted=graph.predicted,
            chances=as_chance(graph.signed),
            expected_f1=graph.outlook.f1 if graph.calibrated else None,
            spent=spent,
        )
