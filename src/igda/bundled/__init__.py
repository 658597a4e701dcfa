"""The published graphs and pathways that come with igda, and their recorded first guesses."""

import json
from pathlib import Path

from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, suggestion
from igda.tools.known_graph import KnownGraph, Pathway

_HERE = Path(__file__).parent
RECORDINGS = ("strong", "simulated", "pathways")


def graph_names() -> list[str]:
    return sorted(path.stem for path in (_HERE / "graphs").glob("*.json"))


def pathway_names() -> list[str]:
    """These have signs, and their own models' responses to perturbations."""
    return sorted(path.stem for path in (_HERE / "pathways").glob("*.json"))


def names() -> list[str]:
    return [*graph_names(), *pathway_names()]


def graph_file(name: str) -> Path:
    """The user's file of that name, if there is one; else the bundled graph."""
    if Path(name).is_file():
        return Path(name)
    if name not in names():
        raise IgdaError(
            f"{name} is neither a file nor a bundled graph.{suggestion(name, names())} "
            "`igda graphs` lists them."
        )
    return _file(name)


def graph(name: str) -> DescribedGraph:
    return DescribedGraph.model_validate_json(graph_file(name).read_bytes())


def is_pathway(name: str) -> bool:
    return name in pathway_names() and not Path(name).is_file()


def lab(name: str, truth: DescribedGraph, error_rate: float = 0, seed: int = 0) -> KnownGraph:
    """Answers for the graph that `graph_file(name)` holds."""
    if not is_pathway(name):
        return KnownGraph(truth.edges, error_rate, seed, signs=truth.signs)
    screen = json.loads((_HERE / "screens" / f"{name}.json").read_bytes())
    recorded = {"variables": screen["variables"], "raised": screen["raised"]}
    return Pathway(truth.edges, error_rate, seed, signs=truth.signs, **recorded)


def holds(described: DescribedGraph) -> bool:
    """Whether the bundled graph of that name has these edges, so that its recordings apply."""
    file = _file(described.name)
    return set(DescribedGraph.model_validate_json(file.read_bytes()).edges) == set(described.edges)


def prior_file(prior: str, graph_name: str) -> Path:
    """The user's file of that name, if there is one; else that recording for a bundled graph."""
    if prior not in RECORDINGS or Path(prior).is_file():
        return Path(prior)
    path = _HERE / "recordings" / prior / f"{graph_name}.json"
    if graph_name not in names() or not path.is_file():
        raise IgdaError(f"There is no {prior} recording for {graph_name}. See `igda graphs`.")
    return path


def recordings(graph_name: str) -> list[str]:
    return [
        kind for kind in RECORDINGS if (_HERE / "recordings" / kind / f"{graph_name}.json").exists()
    ]


def _file(name: str) -> Path:
    return _HERE / ("pathways" if name in pathway_names() else "graphs") / f"{name}.json"
