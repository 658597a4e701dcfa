"""The published graphs that come with igda, and the first guesses recorded for them."""

from pathlib import Path

from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, suggestion

_HERE = Path(__file__).parent
RECORDINGS = ("strong", "simulated")


def names() -> list[str]:
    return sorted(path.stem for path in (_HERE / "graphs").glob("*.json"))


def graph_file(name: str) -> Path:
    """The user's file of that name, if there is one; else the bundled graph."""
    if Path(name).is_file():
        return Path(name)
    if name not in names():
        raise IgdaError(
            f"{name} is neither a file nor a bundled graph.{suggestion(name, names())} "
            "`igda graphs` lists them."
        )
    return _HERE / "graphs" / f"{name}.json"


def graph(name: str) -> DescribedGraph:
    return DescribedGraph.model_validate_json(graph_file(name).read_bytes())


def holds(described: DescribedGraph) -> bool:
    """Whether the bundled graph of that name has these edges, so that its recordings apply."""
    file = _HERE / "graphs" / f"{described.name}.json"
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
