"""The part of the graph that drives some variables: their causes, and their causes' causes."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats, Ints, Mask, off_diagonal
from igda.graphs.belief import Belief, Outlook

LIKELY_CAUSE = 0.2
"""A variable that is this likely to be a cause has its own causes counted in the outlook."""


class FocusOutlook(BaseModel):
    variables: list[str]
    causes: list[str]
    """Those that are predicted or likely, whose own causes belong to the part."""
    expected: Outlook
    """For the edges into the variables, and into those causes."""
    expected_direct: Outlook
    """For the edges into the variables alone."""

    def reaches(self, target: float) -> bool:
        """The causes of a cause that is still unknown are in no count, so both must be good."""
        return self.expected.f1.reaches(target) and self.expected_direct.f1.reaches(target)


def stakes(belief: Belief, focus: Sequence[str] | None) -> Floats | float:
    """How many of the part's edges hang on each pair, on average."""
    if not focus:
        return 1
    p, at = np.nan_to_num(belief.probabilities), _positions(belief, focus)
    weights = np.tile(_chance_of_cause(p, at), (len(p), 1))
    # A cause that is missed or false takes its own causes with it.
    brings = p.sum(axis=0)
    brings[at] = 0
    weights[:, at] = 1 + brings[:, None]
    return weights


def outlook(belief: Belief, focus: Sequence[str] | None) -> FocusOutlook | None:
    if not focus:
        return None
    names, at = belief.evidence.names, _positions(belief, focus)
    is_cause = _chance_of_cause(np.nan_to_num(belief.probabilities), at) >= LIKELY_CAUSE
    causes = np.flatnonzero(is_cause | belief.predicted[:, at].any(axis=1))
    direct = _into(at, len(names))
    expected, expected_direct = map(
        belief.outlook_within, (direct | _into(causes, len(names)), direct)
    )
    if not (expected and expected_direct):
        return None
    return FocusOutlook(
        variables=list(focus),
        causes=[names[cause] for cause in causes],
        expected=expected,
        expected_direct=expected_direct,
    )


def drivers(edges: Mask, at: Ints) -> Mask:
    """Those of the edges that lead to these variables in one step or two."""
    causes = np.flatnonzero(edges[:, at].any(axis=1))
    return edges & _into(np.union1d(at, causes), len(edges))


def _positions(belief: Belief, names: Sequence[str]) -> Ints:
    return np.array([belief.evidence.index[name] for name in names])


def _chance_of_cause(p: Floats, at: Ints) -> Floats:
    return np.asarray(1 - np.prod(1 - p[:, at], axis=1))


def _into(targets: Ints, size: int) -> Mask:
    return np.asarray(off_diagonal(size) & np.isin(np.arange(size), targets))
