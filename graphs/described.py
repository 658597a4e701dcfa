"""A whole graph with its variables: a benchmark, a user's file or a study's prediction."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from igda.graphs.variables import Edge, Variable

if TYPE_CHECKING:
    import networkx as nx


class DescribedGraph(BaseModel):
    name: str = ""
    domain: str = ""
    variables: list[Variable]
    edges: list[Edge]
    signs: list[Literal[-1, 0, 1]] = Field([], exclude_if=lambda signs: not signs)
    """One for each edge, or none at all. 0 is unknown, or either way."""
    provenance: dict[str, str] = {}
    """Credit for the structure and the descriptions. It can give edges away: no judge sees it."""

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def isolated(self) -> list[str]:
        joined = {name for edge in self.edges for name in edge}
        return [name for name in self.names if name not in joined]

    def to_networkx(self) -> "nx.DiGraph[str]":
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from((v.name, {"description": v.description}) for v in self.variables)
        graph.add_edges_from(self.edges)
        return graph
