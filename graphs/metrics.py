"""How near a predicted edge set is to the true one."""

from collections.abc import Set
from typing import NamedTuple

from igda.graphs.variables import Edge


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float
    shd: int
    """Structural Hamming distance: the unordered pairs that differ, so a reversal counts once."""


def score(predicted: Set[Edge], truth: Set[Edge]) -> Score:
    found = len(predicted & truth)
    return Score(
        f1=_share(2 * found, len(predicted) + len(truth)),
        precision=_share(found, len(predicted)),
        recall=_share(found, len(truth)),
        shd=len({frozenset(edge) for edge in predicted ^ truth}),
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0
