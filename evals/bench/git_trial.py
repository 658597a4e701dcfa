"""GIT as a contender: it learns from rows sampled from the true graph, and reads no names."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel

from igda.evals.bench.folder import Folder
from igda.evals.bench.measures import Snapshot
from igda.evals.bench.trials import Trial
from igda.evals.git import GitSettings, run_git
from igda.evals.sampling import from_bif, random_tables
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError


class Tables(BaseModel):
    path: Path
    digest: str
    """So that results from an earlier version of the file are not taken for this one's."""

    @classmethod
    def find(cls, place: str | None, graph: DescribedGraph) -> Self | None:
        """None for a graph that has no file in the folder, and so gets random tables."""
        if place is None:
            return None
        if not Path(place).exists():
            raise IgdaError(f"There is no BIF file or folder at {place}.")
        path = Path(place, f"{graph.name}.bif") if Path(place).is_dir() else Path(place)
        if not path.exists():
            return None
        from_bif(path, graph)  # a file that does not fit stops the sweep before anything is paid
        return cls(path=path.absolute(), digest=hashlib.sha256(path.read_bytes()).hexdigest())


class GitTrial(Trial):
    settings: GitSettings
    tables: Tables | None

    def snapshots(self, folder: Folder) -> Iterator[Snapshot]:
        """An intervention counts as testing the n − 1 pairs out of its target."""
        if self.tables:
            network = from_bif(self.tables.path, self.graph)
        else:
            network = random_tables(self.graph, self.seed)
        size = len(self.graph.variables)
        tested = np.zeros((size, size), bool)
        sampler = network.sampler(self.seed)
        for step in run_git(network.categories, sampler, self.settings, self.seed):
            if step.target is not None:
                tested[step.target] = True
            yield Snapshot(
                step.number * (size - 1), tested.copy(), step.predicted, step.probabilities
            )
