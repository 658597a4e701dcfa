"""Where a benchmark's observational rows come from."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from igda.evals.bench import problems
from igda.evals.sampling import Network, from_bif, random_mechanisms, random_tables
from igda.formats.files import load
from igda.graphs.data.columns import read_columns
from igda.graphs.described import DescribedGraph
from igda.inputs import DataLike, as_path, cells_from

ROWS = 1_000

PUBLISHED = "published tables"
TABLES = "random tables"
CONTINUOUS = "continuous"
NOISE = "noise"
MISLABELLED = "mislabelled"
"""Continuous rows under shuffled headings: a clear graph, and the wrong one."""
REAL = "real"


class Source(BaseModel):
    kind: str
    path: Path | None = None
    digest: str = ""
    """So that results from an earlier version of the file are not taken for this one's."""

    @classmethod
    def given(cls, text: str) -> tuple[DescribedGraph, Self]:
        """GRAPH=FILE, or a FILE that is named after its graph. A bad one fails before any run."""
        name, _, file = ("", "", text) if Path(text).exists() else text.rpartition("=")
        path = as_path(file).absolute()
        digest = hashlib.sha256(load(path, limit=2**31).content).hexdigest()
        (graph,) = problems.load([name or path.stem])
        source = cls(kind=PUBLISHED if path.suffix == ".bif" else REAL, path=path, digest=digest)
        source.columns(graph, seed=0)
        return graph, source

    def __str__(self) -> str:
        return self.path.name if self.path and self.kind == REAL else self.kind

    def network(self, graph: DescribedGraph, seed: int) -> Network[Any]:
        if self.path:
            return from_bif(self.path, graph)
        return (random_tables if self.kind == TABLES else random_mechanisms)(graph, seed)

    def table(self, graph: DescribedGraph, seed: int) -> DataLike:
        if self.path and self.kind == REAL:
            return self.path
        return as_table(graph, self._rows(graph, seed))

    def columns(self, graph: DescribedGraph, seed: int) -> dict[str, NDArray[Any]]:
        """The table as igda reads it, for a contender that takes numbers."""
        columns, _ = read_columns(cells_from(self.table(graph, seed)), graph.variables)
        return {name: column.values for name, column in columns.items()}

    def _rows(self, graph: DescribedGraph, seed: int) -> NDArray[Any]:
        rng, shape = np.random.default_rng(seed), (ROWS, len(graph.variables))
        if self.kind == NOISE:
            return rng.integers(3, size=shape) if seed % 2 else rng.standard_normal(shape)
        # The first draw of this sampler is also what GIT starts from.
        rows = self.network(graph, seed).sampler(seed)(ROWS, None)
        return rng.permutation(rows, axis=1) if self.kind == MISLABELLED else rows


def as_table(graph: DescribedGraph, rows: NDArray[Any]) -> dict[str, Sequence[Any]]:
    return dict(zip((variable.name for variable in graph.variables), rows.T.tolist(), strict=True))
