"""The graphs of a sweep, with their names shown or hidden."""

from collections.abc import Iterable
from random import Random

from igda import bundled
from igda.formats.graph_formats import read_graph
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.variables import Edge, Variable
from igda.inputs import as_file

PAPER_GRAPHS = (
    "arctic",
    "asia",
    "asphyxia",
    "alzheimers",
    "covid",
    "neuropathic",
    "sangiovese",
    "brain",
)


def load(names: Iterable[str]) -> list[DescribedGraph]:
    """Each graph is called after its file, which is how its prior and its tables are found."""
    graphs: dict[str, DescribedGraph] = {}
    for file in dict.fromkeys(bundled.graph_file(name) for name in names):
        graph = read_graph(as_file(file)).model_copy(update={"name": file.stem})
        if graph.name in bundled.names() and not bundled.holds(graph):
            raise IgdaError(f"{file} is not the bundled {graph.name}, so it needs another name.")
        if not graph.edges:
            raise IgdaError(f"{file} has no edges, so there is nothing to score a method by.")
        if graphs.setdefault(graph.name, graph) is not graph:
            raise IgdaError(f"Two graphs are called {graph.name}. Rename one of the files.")
    return list(graphs.values())


def with_names_hidden(graph: DescribedGraph) -> DescribedGraph:
    """Variables numbered by lot, since a file's order often follows the edges."""
    names = sorted(variable.name for variable in graph.variables)
    Random(0).shuffle(names)
    hidden = {name: f"X{number:0{len(str(len(names)))}}" for number, name in enumerate(names, 1)}
    return DescribedGraph(
        name=graph.name,
        variables=[Variable(name=name) for name in hidden.values()],
        edges=[Edge(hidden[source], hidden[target]) for source, target in graph.edges],
    )
