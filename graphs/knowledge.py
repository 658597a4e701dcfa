"""What the scientist knows beforehand: edges that are settled, and what experiments cost."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat

from igda.graphs.arrays import Floats, Mask, positions
from igda.graphs.errors import IgdaError
from igda.graphs.variables import Edge, Name, known_edge, known_name


class Tier(BaseModel):
    """Variables at one point in time. A later tier cannot affect an earlier one."""

    model_config = ConfigDict(extra="forbid")

    variables: list[str]
    forbid_within: bool = False


class Knowledge(BaseModel):
    model_config = ConfigDict(extra="forbid")

    required: list[Edge] = []
    forbidden: list[Edge] = []
    tiers: list[Tier] = []

    def masks(self, names: Sequence[str]) -> tuple[Mask, Mask]:
        """The required and the forbidden pairs. Refuses unknown names and contradictions."""
        index = positions(names)
        required = _mask(self.required, index)
        forbidden = _mask(self.forbidden, index) | self._against_time(index)
        for source, target in np.argwhere(required & forbidden):
            raise IgdaError(f"{Edge(names[source], names[target])} is both required and forbidden.")
        return required, forbidden

    def _against_time(self, index: Mapping[str, int]) -> Mask:
        time = np.full(len(index), np.nan)
        closed = np.zeros(len(index), bool)
        for level, tier in enumerate(self.tiers):
            for name in tier.variables:
                at = index[known_name(name, index)]
                if time[at] < level:
                    raise IgdaError(f"{name!r} is in two tiers.")
                time[at], closed[at] = level, tier.forbid_within
        forbidden: Mask = (time[:, None] > time) | ((time[:, None] == time) & closed)
        np.fill_diagonal(forbidden, False)
        return forbidden


class Costs(BaseModel):
    """An edge costs what is listed for it, else what is listed for its source, else 1."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    variables: dict[Name, PositiveFloat] = {}
    edges: list[tuple[Name, Name, PositiveFloat]] = []

    def matrix(self, names: Sequence[str]) -> Floats:
        index = positions(names)
        costs = np.ones((len(names), len(names)))
        for name, cost in self.variables.items():
            costs[index[known_name(name, index)]] = cost
        for source, target, cost in self.edges:
            edge = known_edge(source, target, index)
            costs[index[edge.source], index[edge.target]] = cost
        return costs

    def by_source(self, names: Sequence[str], tested: Mask) -> Floats:
        """One intervention is paid for once, with the listed costs of the edges that it tests."""
        index = positions(names)
        costs = np.array([self.variables.get(name, 1.0) for name in names])
        for source, target, cost in self.edges:
            costs[index[source]] += cost * tested[index[source], index[target]]
        return costs


def _mask(edges: Sequence[Edge], index: Mapping[str, int]) -> Mask:
    mask = np.zeros((len(index), len(index)), bool)
    for edge in edges:
        source, target = known_edge(*edge, index)
        mask[index[source], index[target]] = True
    return mask
