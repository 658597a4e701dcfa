"""The graphs and judges on which the belief is fitted and checked, in two separate splits.

`python -m igda.evals.cases` writes the bundled `simulated` recordings.
"""

import zlib
from typing import Literal

import numpy as np

from igda import bundled
from igda.evals import simulated
from igda.evals.bench.runs import GOOD_F1
from igda.graphs.arrays import Floats, off_diagonal
from igda.graphs.described import DescribedGraph
from igda.graphs.metrics import score_masks, true_mask
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge, Variable

Split = Literal["training", "reporting"]
TRAINING = {
    *("alarm", "alzheimers_loops", "apoptosis", "asia", "aurora_kinase"),
    *("b_cell", "brain", "cancer", "egf_tnf", "ferry_delays"),
    *("flt3", "fungal_iron", "heart_fields", "hepar2", "lung_cancer"),
    *("mapk", "neuropathic", "neuropathic_full", "oxidative_stress", "sex_determination"),
    *("t_cell_receptor", "tf_network", "tlr5", "tooth_loss", "wind_tunnel"),
    *("yeast_cycle",),
}
"""Every other one by name: among graphs and among pathways, those recalled and the rest."""
MOST_VARIABLES = 50
SIMULATED = "simulated from the true graph with noise; no language model"


def split_of(name: str) -> Split:
    return "training" if name in TRAINING else "reporting"


def published(split: Split) -> list[DescribedGraph]:
    graphs = (bundled.graph(name) for name in bundled.names() if split_of(name) == split)
    return [graph for graph in graphs if len(graph.variables) <= MOST_VARIABLES]


def made_up(shape: str, size: int, seed: str) -> DescribedGraph:
    name = f"{shape} {size} {seed}"
    edges = simulated.SHAPES[shape](size, random_for(name))
    variables = [Variable(name=f"v{at}") for at in range(size)]
    named = [Edge(f"v{source}", f"v{target}") for source, target in np.argwhere(edges)]
    return DescribedGraph(name=name, variables=variables, edges=named)


def recording(graph: DescribedGraph) -> Prior | None:
    """A frontier model's first guess, if there is one."""
    for kind in {"strong", "pathways"}.intersection(bundled.recordings(graph.name)):
        return Prior.model_validate_json(bundled.prior_file(kind, graph.name).read_bytes())
    return None


def recorded(graph: DescribedGraph) -> Floats | None:
    prior = recording(graph)
    return prior.guess(graph.names).confidences if prior else None


def is_recalled(graph: DescribedGraph) -> bool:
    said = recorded(graph)
    return said is not None and score_masks(said >= 0, true_mask(graph)).f1 >= GOOD_F1


def simulated_answers(judge: str, graph: DescribedGraph, seed: int = 0) -> Floats:
    rng = random_for(f"{judge} {graph.name} {seed}")
    return simulated.JUDGES[judge](true_mask(graph), rng)


def as_prior(answers: Floats, graph: DescribedGraph, source: str = SIMULATED) -> Prior:
    names, given = graph.names, ~np.isnan(answers) & off_diagonal(len(answers))
    rows = [(names[s], names[t], float(answers[s, t])) for s, t in np.argwhere(given)]
    return Prior(source=source, confidences=rows)


def random_for(text: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(text.encode()))


def write_simulated_recordings() -> None:
    for name in bundled.graph_names():
        if "simulated" in bundled.recordings(name):
            graph = bundled.graph(name)
            prior = as_prior(simulated_answers("overconfident", graph), graph)
            bundled.prior_file("simulated", name).write_text(prior.model_dump_json() + "\n")


if __name__ == "__main__":
    write_simulated_recordings()
