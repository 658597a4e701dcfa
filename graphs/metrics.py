"""How near a predicted edge set is to the true one."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Mask, positions
from igda.graphs.described import DescribedGraph
from igda.graphs.variables import Edge


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float
    shd: int
    """Structural Hamming distance: the unordered pairs that differ, so a reversal counts once."""


def score(predicted: Set[Edge], truth: Set[Edge]) -> Score:
    shd = len({frozenset(edge) for edge in predicted ^ truth})
    return _from_counts(len(predicted & truth), len(predicted), len(truth), shd)


def score_masks(predicted: Mask, truth: Mask) -> Score:
    wrong = predicted != truth
    counted = (predicted & truth, predicted, truth, np.triu(wrong | wrong.T))
    return _from_counts(*(int(mask.sum()) for mask in counted))


def true_mask(graph: DescribedGraph) -> Mask:
    index = positions([variable.name for variable in graph.variables])
    truth = np.zeros((len(index), len(index)), bool)
    for source, target in graph.edges:
        truth[index[source], index[target]] = True
    return truth


def _from_counts(found: int, predicted: int, true: int, shd: int) -> Score:
    f1 = _share(2 * found, predicted + true)
    return Score(f1, _share(found, predicted), _share(found, true), shd)


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0
