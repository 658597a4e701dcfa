"""What the constants are fitted to: studies of training graphs, each stopped at several points."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from igda import bundled
from igda.evals import cases, simulated
from igda.evals.bench import rows
from igda.evals.bench.jobs import Quiet
from igda.graphs.arrays import Floats, Mask, off_diagonal
from igda.graphs.belief import Calibrated
from igda.graphs.belief.stances import Constants
from igda.graphs.cycles import cycles
from igda.graphs.data.observations import Observations
from igda.graphs.described import DescribedGraph
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Result
from igda.graphs.judgements import Guess
from igda.graphs.metrics import true_mask
from igda.inputs import DataLike, cells_from
from igda.study import Study

STANCE_OF_JUDGE = {
    "recalled": "exact",
    "exact": "exact",
    "recorded": "informed",
    "partly known": "informed",
    "noisy": "informed",
    "incomplete": "incomplete",
    "erratic": "erratic",
    "overconfident": "overconfident",
    "embedded": "associative",
    "reversed": "reversed",
    "useless": "useless",
    "flat": "useless",
}
HOW_COMMON = {
    "recalled": 10,
    "exact": 4,
    "recorded": 28,
    "partly known": 5,
    "noisy": 2,
    "incomplete": 8,
    "erratic": 8,
    "overconfident": 12,
    "embedded": 12,
    "reversed": 4,
    "useless": 4,
    "flat": 2,
    "empty": 1,
    "data": 12,
}
"""How often each kind is taken to be met, beside the others. This is a choice, and not fitted."""
_MADE_UP_SIZES = (3, 6, 12, 20, 32)
_PATHWAY_WEIGHT, _MADE_UP_WEIGHT = 0.5, 0.2
"""Beside 1 for another published graph. The pathways are many, but all of one family."""
_STOPS = (0.02, 0.05, 0.1, 0.17, 0.27, 0.4, 0.6)
"""The shares of pairs tested, after a first stop with none."""


class Case(NamedTuple):
    kind: str
    stance: str
    truth: Mask
    evidence: Evidence
    weight: float

    def stops(self, constants: Constants) -> Iterator[tuple[Calibrated, Mask]]:
        """The belief and the truth along a study that the belief leads, and after one whole hub."""
        belief, size = Calibrated(self.evidence, constants), len(self.truth)
        rng = cases.random_for(str(self.truth.tolist()))
        luck, pairs = rng.random(size**2), off_diagonal(size)
        yield belief, self.truth
        for share in _STOPS:
            chosen = np.zeros((size, size), bool)
            best_first = np.lexsort((luck, -belief.gains.ravel()))
            count = round(share * pairs.sum()) - belief.evidence.tested.sum()
            chosen.flat[best_first[:count]] = True
            if chosen.any():
                belief = Calibrated(_told(belief.evidence, chosen, self.truth), constants)
                yield belief, self.truth
        if self.truth.any():
            row = pairs & (np.arange(size) == rng.integers(size))[:, None]
            with_hub = self.truth | (row & (rng.random(size) < rng.uniform(0, 0.9)))
            yield Calibrated(_told(self.evidence, row, with_hub), constants), with_hub


def _told(evidence: Evidence, pairs: Mask, truth: Mask) -> Evidence:
    outcomes = zip(evidence.edges(pairs), truth[pairs].tolist(), strict=True)
    first = len(evidence.results)
    return evidence.with_results([Result(n, 1, n, *each) for n, each in enumerate(outcomes, first)])


def training_cases() -> list[Case]:
    published = cases.published("training")
    shapes = [shape for shape in simulated.SHAPES if shape != "empty"]
    made_up = [cases.made_up(s, size, "training") for s in shapes for size in _MADE_UP_SIZES]
    found = [case for graph in published for case in _of_real_judges(graph)]
    for graph in [*published, *made_up]:
        for judge in simulated.JUDGES:
            found.append(case_of(judge, graph, cases.simulated_answers(judge, graph)))
    for size in _MADE_UP_SIZES:
        empty, other = (cases.made_up(shape, size, "training") for shape in ("empty", "sparse"))
        for judge in ("flat", "useless"):
            case = case_of(judge, empty, cases.simulated_answers(judge, other))
            found.append(case._replace(kind="empty", stance="empty"))
    return found


def _of_real_judges(graph: DescribedGraph) -> Iterator[Case]:
    if (said := cases.recorded(graph)) is not None:
        yield case_of("recalled" if cases.is_recalled(graph) else "recorded", graph, said)
    yield (embedded := case_of("embedded", graph, embedded_answers(graph)))
    for table in () if cycles(graph.edges) else _tables(graph):
        observed = Observations.of(cells_from(table), graph.variables)
        yield embedded._replace(kind="data", evidence=embedded.evidence.with_observations(observed))


def _tables(graph: DescribedGraph) -> Iterator[DataLike]:
    edges, rng = true_mask(graph), cases.random_for(graph.name)
    for seed in range(2):
        yield rows.RowSource(kind=rows.TABLES).data(graph, seed)
        yield rows.RowSource(kind=rows.CONTINUOUS).data(graph, seed)
        # Linear rows show strong links, and often not which way they run.
        effects = edges * rng.choice([-1, 1], edges.shape) * rng.uniform(0.4, 1.2, edges.shape)
        noise = rng.standard_normal((rows.ROW_COUNT, len(edges)))
        yield rows.as_columns(graph, noise @ np.linalg.inv(np.eye(len(edges)) - effects))


def embedded_answers(graph: DescribedGraph) -> Floats:
    with Study.create(None, graph.variables, method="static", observer=Quiet()) as study:
        return study.state.evidence.guessed


def case_of(judge: str, graph: DescribedGraph, answers: Floats) -> Case:
    guesses = Guess(answers).of(off_diagonal(len(answers)))
    evidence = Evidence().with_variables(graph.variables).with_guesses(guesses)
    weight = _PATHWAY_WEIGHT if bundled.is_pathway(graph.name) else 1
    weight = weight if graph.provenance else _MADE_UP_WEIGHT
    return Case(judge, STANCE_OF_JUDGE[judge], true_mask(graph), evidence, weight)
