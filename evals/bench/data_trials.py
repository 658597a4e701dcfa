"""Runs that start from observational rows: igda's, and PC's followed by experiments."""

from collections.abc import Iterator
from typing import Any

from igda.agents.observer import Observer
from igda.evals.bench import data_pc
from igda.evals.bench.data_sources import Source
from igda.evals.bench.folder import Folder
from igda.evals.bench.measures import Snapshot
from igda.evals.bench.trials import Trial
from igda.graphs.judgements import as_chance
from igda.graphs.priors import Prior
from igda.reports import history
from igda.study import Study
from igda.tools import KnownGraph


class DataTrial(Trial):
    """The default method, with the source's rows or with none."""

    prior: Prior
    per_round: int
    source: Source | None

    def snapshots(self, folder: Folder) -> Iterator[Snapshot]:
        data = self.source and self.source.table(self.graph, self.seed)
        return self._studied(prior=self.prior, data=data)

    def _studied(self, **inputs: Any) -> Iterator[Snapshot]:
        inputs |= {"per_round": self.per_round, "seed": self.seed, "observer": _Quiet()}
        with Study.create(None, self.graph.variables, **inputs) as study:
            study.run(KnownGraph(self.graph.edges), self.rounds)
            for state in history.round_ends(study.journal):
                graph = state.graph
                chances = as_chance(graph.signed)
                yield Snapshot(len(graph.results), graph.tested, graph.predicted, chances)


class PcTrial(DataTrial):
    """PC chooses no experiments, so its graph becomes the first guess of the default method."""

    source: Source
    test: str

    def snapshots(self, folder: Folder) -> Iterator[Snapshot]:
        names = [variable.name for variable in self.graph.variables]
        edges = data_pc.pc_edges(self.source.columns(self.graph, self.seed), names, self.test)
        rounds = self._studied(prior=data_pc.as_prior(edges, names))
        yield next(rounds)._replace(predicted=edges)
        yield from rounds


class _Quiet(Observer):
    def notice(self, message: str) -> None:
        """Every run would say which columns it matched."""
