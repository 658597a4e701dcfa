"""The one question that every experiment tool answers."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from igda.graphs.outcomes import Outcome
from igda.graphs.variables import Edge, Experiment


class ExperimentTool(Protocol):
    def __call__(self, edges: Sequence[Experiment], /) -> Mapping[Edge, Outcome]:
        """Whether each source directly affects its target; None if inconclusive.

        A tool may answer only some. Those are saved, and it is asked for the rest. Answering none
        ends the run and leaves the round open.
        """
