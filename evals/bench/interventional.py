"""The error rates of the tool that answers from interventional rows."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import networkx as nx
import numpy as np
from pydantic import BaseModel
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda.agents.observer import Observer
from igda.cli.terminal import table
from igda.evals.bench.options import Options
from igda.evals.bench.rows import CONTINUOUS, REAL, TABLES, RowSource, as_columns
from igda.evals.sampling import Network
from igda.evals.sampling.network import Mechanism
from igda.graphs.arrays import Floats
from igda.graphs.cycles import cycles
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.outcomes import WORDS, word_for
from igda.graphs.variables import Edge
from igda.tools.interventions import Interventions

CONTROL_ROWS, PERTURBED_ROWS = 1_000, 200
KNOCKDOWN = 1.5
"""In standard deviations."""
EDGE, DOWNSTREAM, OTHER = "edge", "downstream", "other"

_SIZES = range(10, 21)


class ErrorRates(BaseModel):
    rows: str
    runs: int
    answers: dict[str, dict[str, int]]
    """By what the pair truly is, and then by the answer."""
    false_discovery_rate: float
    """The mean over the batches, each of all pairs with one source."""


@dataclass(frozen=True)
class _Case:
    graph: DescribedGraph
    source: RowSource
    seed: int
    knockdown: bool = False

    def label(self) -> str:
        return f"{self.source}, {'knocked down' if self.knockdown else 'forced'}"


@dataclass(frozen=True)
class _KnockedDown:
    """The variable still follows its causes, but lower."""

    usual: Mechanism[np.float64]

    def draw(self, causes: Floats, rng: np.random.Generator) -> Floats:
        return self.usual.draw(causes, rng) - KNOCKDOWN

    def force(self, count: int, rng: np.random.Generator) -> Floats:
        return self.usual.force(count, rng)


Batch = Counter[tuple[str, str]]


def run(
    options: Options, files: Sequence[str], executor: Executor, observer: Observer
) -> list[ErrorRates]:
    given = [RowSource.given(file) for file in files]
    if any(source.kind == REAL for _, source in given):
        raise IgdaError("--interventions samples its rows, so it takes only BIF files.")
    graphs = [g for g in options.graphs_or_bundled(_SIZES) if options.graphs or not cycles(g.edges)]
    kinds = ((TABLES, False), (CONTINUOUS, False), (CONTINUOUS, True))
    seeds = range(options.seeds)
    cases = [_Case(graph, source, seed) for graph, source in given for seed in seeds] + [
        _Case(graph, RowSource(kind=kind), seed, knockdown)
        for kind, knockdown in kinds
        for graph in graphs
        for seed in seeds
    ]
    futures = [(case, executor.submit(_batches, case)) for case in cases]
    runs: dict[str, list[list[Batch]]] = {}
    for done, (case, future) in enumerate(futures, 1):
        runs.setdefault(case.label(), []).append(future.result())
        observer.progress("runs", done, len(cases))
    return [_error_rates(label, own) for label, own in runs.items()]


def as_text(errors: Sequence[ErrorRates]) -> str:
    def shares(counts: dict[str, int]) -> str:
        total = sum(counts.values())
        return " / ".join(f"{100 * count / max(total, 1):.1f}" for count in counts.values())

    rows = [
        [row.rows, row.runs, *map(shares, row.answers.values()), f"{row.false_discovery_rate:.1%}"]
        for row in errors
    ]
    title = "The percentages answered present / absent / inconclusive, by what a pair truly is:"
    header = ["Rows", "Runs", "Edges", "Downstream", "Other pairs", "False discoveries"]
    return f"{title}\n\n{table(header, rows)}"


def _batches(case: _Case) -> list[Batch]:
    threadpool_limits(1)
    graph, rng = case.graph, np.random.default_rng(case.seed)
    names = [variable.name for variable in graph.variables]
    network = case.source.network(graph, case.seed)
    rows = [network.sample(CONTROL_ROWS, rng)]
    rows += [_perturbed(network, node, case.knockdown, rng) for node in range(len(names))]
    labels = [""] * CONTROL_ROWS + np.repeat(names, PERTURBED_ROWS).tolist()
    columns = as_columns(graph, np.vstack(rows)) | {"perturbed": labels}
    tool = Interventions(columns, graph.variables, column="perturbed")
    truth = nx.DiGraph(graph.edges)
    truth.add_nodes_from(names)

    def kind(edge: Edge) -> str:
        if truth.has_edge(*edge):
            return EDGE
        return DOWNSTREAM if nx.has_path(truth, *edge) else OTHER

    answers = (tool([Edge(s, target) for target in names if target != s]) for s in names)
    return [Counter((kind(edge), word_for(said)) for edge, said in a.items()) for a in answers]


def _perturbed(network: Network[Any], node: int, knockdown: bool, rng: np.random.Generator) -> Any:
    if not knockdown:
        return network.sample(PERTURBED_ROWS, rng, node)
    mechanisms = list(network.mechanisms)
    mechanisms[node] = _KnockedDown(mechanisms[node])
    return replace(network, mechanisms=mechanisms).sample(PERTURBED_ROWS, rng)


def _error_rates(label: str, runs: Sequence[Sequence[Batch]]) -> ErrorRates:
    def falsely_found(batch: Batch) -> float:
        wrong = batch[DOWNSTREAM, word_for(True)] + batch[OTHER, word_for(True)]
        return wrong / max(wrong + batch[EDGE, word_for(True)], 1)

    batches = [batch for run in runs for batch in run]
    total: Batch = sum(batches, Counter())
    words = list(map(word_for, WORDS))
    return ErrorRates(
        rows=label,
        runs=len(runs),
        answers={kind: {w: total[kind, w] for w in words} for kind in (EDGE, DOWNSTREAM, OTHER)},
        false_discovery_rate=fmean(map(falsely_found, batches)),
    )
