"""Everything that a belief may rest on. The true graph is not part of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.variables import Variable


@dataclass(frozen=True)
class Evidence:
    variables: Sequence[Variable]
    judged: Floats
    """The judge's signed confidence, -100 to 100; NaN where it gave none, and on the diagonal.
    A tested pair keeps what the judge said before the test."""
    present: Ints
    """How many standing results found the edge."""
    absent: Ints
    """How many standing results did not."""
    required: Mask
    forbidden: Mask
    cited: Mask
    """Pairs whose result the judge has seen and has already worked into its other answers about
    the same target."""
    error_rate: float = 0.0
    """The stated chance that a result is wrong."""
    measured: Floats | None = None
    """What a table of measurements says of each pair: k×n×n, NaN where it says nothing."""
