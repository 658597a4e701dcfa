"""The belief after some perturbations. Reading it needs numpy alone."""

import io
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from igda.graphs.arrays import Floats, Mask

Edges = NDArray[np.void]
SAMPLED_EDGE = np.dtype(
    [
        ("graph", "<u2"),
        ("source", "<u2"),
        ("target", "<u2"),
        ("sign", "i1"),
        ("passes", "<f2"),  # The chance that it passes on a response of its source,
        ("passes_first", "<f2"),  # and a perturbation of its source. 0 if it never shows.
    ]
)
MISFIT = 0.7
"""The spread of the logarithm of a factor on a graph's errors, for what the model leaves out."""


class Scores(NamedTuple):
    """How a prediction fares against each sampled graph."""

    hits: Floats
    missed: Floats


@dataclass(frozen=True, eq=False)
class Posterior:
    probabilities: Floats
    activating: Floats
    """The chance that an edge is positive, if it exists."""
    graph_count: int
    edges: Edges
    """Those of all sampled graphs, as `SAMPLED_EDGE` records in order of graph."""
    missed: float
    """The chance that a reading misses a change."""
    invented: float
    """The chance that a reading shows a change where there is none."""

    def scores(self, predicted: Mask, part: Mask) -> Scores:
        """Edges outside `part` do not count."""
        edges = self.edges[part[self.edges["source"], self.edges["target"]]]
        graphs, found = edges["graph"], predicted[edges["source"], edges["target"]]
        hits = np.bincount(graphs[found], minlength=self.graph_count)
        missed = np.bincount(graphs[~found], minlength=self.graph_count)
        misfit = np.random.default_rng(0).lognormal(-(MISFIT**2) / 2, MISFIT, self.graph_count)
        claimed = predicted.sum()
        false = np.minimum(np.rint((claimed - hits) * misfit), claimed)
        return Scores(claimed - false, np.rint(missed * misfit))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            allow_pickle=False,
            chances=np.array([self.probabilities, self.activating], dtype=np.float32),
            numbers=[self.graph_count, self.missed, self.invented],
            # Field by field, since like values compress well.
            **{name: self.edges[name] for name in SAMPLED_EDGE.names or ()},
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        with np.load(io.BytesIO(stored)) as arrays:
            edges = np.empty(len(arrays["sign"]), dtype=SAMPLED_EDGE)
            for name in SAMPLED_EDGE.names or ():
                edges[name] = arrays[name]
            probabilities, activating = arrays["chances"].astype(float)
            count, missed, invented = arrays["numbers"].tolist()
        return cls(probabilities, activating, int(count), edges, missed, invented)
