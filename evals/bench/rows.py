"""Where a benchmark's rows of measurements come from."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from igda.evals.bench.options import load_graphs
from igda.evals.sampling import (
    CategoricalNetwork,
    Network,
    from_bif,
    random_mechanisms,
    random_tables,
)
from igda.formats.files import load
from igda.graphs.data.columns import read_columns
from igda.graphs.described import DescribedGraph
from igda.inputs import DataLike, as_path, cells_from

ROW_COUNT = 1_000

PUBLISHED = "published tables"
TABLES = "random tables"
CONTINUOUS = "continuous"
NOISE = "noise"
MISLABELLED = "mislabelled"
"""Continuous rows under shuffled headings: a clear graph, and the wrong one."""
REAL = "real"


class RowSource(BaseModel):
    kind: str
    path: Path | None = None
    digest: str = ""
    """So that results from an earlier version of the file are not taken for this one's."""

    @classmethod
    def of_file(cls, kind: str, path: Path) -> Self:
        digest = hashlib.sha256(load(path, limit=2**31).content).hexdigest()
        return cls(kind=kind, path=path.absolute(), digest=digest)

    @classmethod
    def given(cls, text: str) -> tuple[DescribedGraph, Self]:
        """GRAPH=FILE, or a FILE that is named after its graph. A bad one fails before any run."""
        name, _, file = ("", "", text) if Path(text).exists() else text.rpartition("=")
        path = as_path(file).absolute()
        source = cls.of_file(PUBLISHED if path.suffix == ".bif" else REAL, path)
        (graph,) = load_graphs([name or path.stem])
        source.columns(graph, seed=0)
        return graph, source

    def __str__(self) -> str:
        return self.path.name if self.path and self.kind == REAL else self.kind

    @property
    def is_categorical(self) -> bool:
        return self.kind in (PUBLISHED, TABLES)

    def tables(self, graph: DescribedGraph, seed: int) -> CategoricalNetwork:
        return from_bif(self.path, graph) if self.path else random_tables(graph, seed)

    def network(self, graph: DescribedGraph, seed: int) -> Network[Any]:
        return self.tables(graph, seed) if self.is_categorical else random_mechanisms(graph, seed)

    def data(self, graph: DescribedGraph, seed: int) -> DataLike:
        if self.path and self.kind == REAL:
            return self.path
        rng, shape = np.random.default_rng(seed), (ROW_COUNT, len(graph.variables))
        if self.kind == NOISE:
            noise = rng.integers(3, size=shape) if seed % 2 else rng.standard_normal(shape)
            return as_columns(graph, noise)
        # The first draw of this sampler is also what GIT starts from.
        rows = self.network(graph, seed).sampler(seed)(ROW_COUNT, None)
        if self.kind == MISLABELLED:
            rows = rng.permutation(rows, axis=1)
        return as_columns(graph, rows)

    def columns(self, graph: DescribedGraph, seed: int) -> dict[str, NDArray[Any]]:
        """The table as igda reads it, for a contender that takes numbers."""
        columns, _ = read_columns(cells_from(self.data(graph, seed)), graph.variables)
        return {name: column.values for name, column in columns.items()}


def as_columns(graph: DescribedGraph, rows: NDArray[Any]) -> dict[str, Sequence[Any]]:
    return dict(zip((variable.name for variable in graph.variables), rows.T.tolist(), strict=True))
