"""What the allowed experiments cannot settle: whether a likely path has a shortcut beside it."""

from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Mask
from igda.graphs.perturbations.cuts import Question, shortest_paths, smallest_cuts
from igda.graphs.perturbations.trials import Lab

LIKELY = 0.5
DOUBT = 0.1
"""An edge is doubtful if its probability is further than this from 0 and from 1."""


class Shortcut(NamedTuple):
    source: int
    target: int
    path: tuple[int, ...]
    """A shortest likely path beside the edge, with both ends."""
    held: tuple[int, ...]
    """The fewest variables to hold so that perturbing the source settles it. Those that the lab
    can hold are preferred."""


def unresolved(p: Floats, hold: int, lab: Lab, among: Mask | None = None) -> list[Shortcut]:
    """The doubtful edges that a likely path hides from every allowed experiment, likeliest first.

    `p` is each edge's probability. `among` limits the pairs that are looked at.
    """
    likely = p >= LIKELY
    doubtful = (p > DOUBT) & (p < 1 - DOUBT) & (True if among is None else among)
    direct = [Question(source, source, target) for source, target in np.argwhere(doubtful).tolist()]
    paths = dict(zip(direct, shortest_paths(likely, direct), strict=True))
    direct = [question for question in direct if paths[question]]
    # A source that cannot be perturbed may still be moved by one of its own causes.
    questions = direct + [
        Question(cause, source, target)
        for _, source, target in direct
        if not lab.can_perturb[source]
        for cause in np.flatnonzero(likely[:, source] & ~likely[:, target]).tolist()
        if cause != target
    ]
    cuts = dict(zip(questions, smallest_cuts(likely, questions, lab.can_hold), strict=True))
    settled = {
        (source, target)
        for (start, source, target), held in cuts.items()
        if len(held) <= hold
        and lab.can_perturb[start]
        and lab.can_hold[[*held]].all()
        and lab.can_read[target]
    }
    found = [
        Shortcut(each.source, each.target, paths[each], cuts[each])
        for each in direct
        if (each.source, each.target) not in settled
    ]
    return sorted(found, key=lambda each: -p[each.source, each.target])
