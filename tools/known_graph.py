"""A true graph that answers its own experiments. Nothing else ever holds its edges."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from random import Random

from igda.graphs.errors import IgdaError, suggestion
from igda.graphs.experiments import Outcome
from igda.graphs.metrics import Score, score
from igda.graphs.variables import Edge, tidy_name


class KnownGraph:
    def __init__(
        self, edges: Iterable[tuple[str, str]], error_rate: float = 0, seed: int = 0
    ) -> None:
        if not 0 <= error_rate <= 1:
            raise IgdaError(f"The error rate must be between 0 and 1, not {error_rate}.")
        self._edges = frozenset(Edge(*map(tidy_name, map(str, edge))) for edge in edges)
        self._error_rate = error_rate
        self._seed = seed
        self._times_tested: Counter[Edge] = Counter()

    def __call__(self, edges: Sequence[Edge]) -> dict[Edge, Outcome]:
        return {edge: (edge in self._edges) != self._errs(edge) for edge in edges}

    def join(self, names: Collection[str], tested: Iterable[Edge]) -> None:
        """Take up a study as if it had given these results, so a resumed run meets the same errors.

        A misspelt name would make true edges absent, so each must be one of the study's.
        """
        for name in sorted({name for edge in self._edges for name in edge}):
            if name not in names:
                raise IgdaError(
                    f"The known graph has an edge at {name!r}, which is not a variable of the "
                    f"study.{suggestion(name, names)}"
                )
        self._times_tested = Counter(tested)

    def score(self, predicted: Iterable[Edge]) -> Score:
        return score(set(predicted), self._edges)

    def _errs(self, edge: Edge) -> bool:
        if not self._error_rate:
            return False
        self._times_tested[edge] += 1
        return Random(f"{self._seed} {edge} {self._times_tested[edge]}").random() < self._error_rate
