"""Ancestral sampling: each variable is drawn by its own mechanism, after its parents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Protocol, TypeVar

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from igda.graphs.arrays import positions
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.variables import known_edge

Value = TypeVar("Value", np.int_, np.float64)


@dataclass(frozen=True)
class Structure:
    """A graph by the positions of its variables."""

    parents: Sequence[list[int]]
    order: Sequence[int]
    """Parents come before their children."""

    @classmethod
    def of(cls, graph: DescribedGraph) -> "Structure":
        names = [variable.name for variable in graph.variables]
        position = positions(names)
        edges = [known_edge(*edge, position) for edge in graph.edges]
        dag: nx.DiGraph[int] = nx.DiGraph()
        dag.add_nodes_from(range(len(names)))
        dag.add_edges_from((position[source], position[target]) for source, target in edges)
        if not nx.is_directed_acyclic_graph(dag):
            cycle = [names[edge[0]] for edge in nx.find_cycle(dag)]
            raise IgdaError(
                f"Rows cannot be sampled from a graph with a cycle: "
                f"{' → '.join([*cycle, cycle[0]])}. Choose an acyclic graph."
            )
        return cls(
            parents=[sorted(dag.predecessors(node)) for node in range(len(names))],
            order=list(nx.lexicographical_topological_sort(dag)),
        )


class Mechanism(Protocol[Value]):
    def draw(self, causes: NDArray[Value], rng: np.random.Generator) -> NDArray[Value]:
        """A value for each row of `causes`, which has a column for each parent."""

    def force(self, count: int, rng: np.random.Generator) -> NDArray[Value]:
        """The values that an intervention sets."""


@dataclass(frozen=True)
class Network(Generic[Value]):
    structure: Structure
    mechanisms: Sequence[Mechanism[Value]]
    dtype: ClassVar[type]

    def sample(
        self, count: int, rng: np.random.Generator, intervene: int | None = None
    ) -> NDArray[Value]:
        """`count` rows, with columns in the graph's order; `intervene` is cut from its parents."""
        size = len(self.mechanisms)
        if intervene is not None and not 0 <= intervene < size:
            raise IgdaError(f"There is no variable at position {intervene}: use 0 to {size - 1}.")
        rows: NDArray[Value] = np.zeros((count, size), dtype=self.dtype)
        for node in self.structure.order:
            mechanism = self.mechanisms[node]
            if node == intervene:
                rows[:, node] = mechanism.force(count, rng)
            else:
                rows[:, node] = mechanism.draw(rows[:, self.structure.parents[node]], rng)
        return rows

    def sampler(self, seed: int) -> Callable[[int, int | None], NDArray[Value]]:
        """`sample` with a random stream for each target.

        Two learners then get the same rows for a target, in whatever order they ask.
        """
        targets = [None, *range(len(self.mechanisms))]
        streams = dict(zip(targets, np.random.default_rng(seed).spawn(len(targets)), strict=True))
        return lambda count, intervene: self.sample(count, streams[intervene], intervene)
