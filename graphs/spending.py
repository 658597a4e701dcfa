"""What experiments cost, added up."""

from collections import Counter
from copy import copy
from typing import Self

from igda.graphs.experiments import Experiment, Perturbation
from igda.graphs.knowledge import Costs
from igda.graphs.variables import Edge

ROUNDING = 1e-12
"""The share of a budget by which it may be passed, so that three costs of 0.1 fit in 0.3."""


class Bill:
    """Edge tests that name the same `batch` share one intervention on their source."""

    def __init__(self, costs: Costs) -> None:
        self.total = 0.0
        self._variables = costs.variables
        self._edges = {(source, target): cost for source, target, cost in costs.edges}
        self._tests: Counter[tuple[int, Edge]] = Counter()
        self._interventions: Counter[tuple[int, str]] = Counter()

    def copy(self) -> Self:
        other = copy(self)
        other._tests, other._interventions = self._tests.copy(), self._interventions.copy()
        return other

    def price(self, experiment: Experiment, batch: int | None) -> float:
        """What adding it would add to the total."""
        if isinstance(experiment, Perturbation):
            names = (experiment.variable, *experiment.held)
            return sum(self._variables.get(name, 1.0) for name in names) if self._variables else 1.0
        of_source = self._variables.get(experiment.source, 1.0)
        if batch is None:
            return self._edges.get(experiment, of_source)
        return self._edges.get(experiment, 0) + of_source * self._intervenes(experiment, batch)

    def add(self, experiment: Experiment, batch: int | None) -> float:
        """Gives its price."""
        self.total += (price := self.price(experiment, batch))
        if batch is not None and isinstance(experiment, Edge):
            self._interventions[batch, experiment.source] += self._intervenes(experiment, batch)
            self._tests[batch, experiment] += 1
        return price

    def _intervenes(self, edge: Edge, batch: int) -> bool:
        """The first test of a source needs an intervention, and so does a repeat."""
        return self._tests[batch, edge] == self._interventions[batch, edge.source]
