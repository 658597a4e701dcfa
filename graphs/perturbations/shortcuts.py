"""What the allowed experiments cannot settle: whether a likely path has a shortcut beside it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats, Mask
from igda.graphs.perturbations.trials import Lab

LIKELY = 0.5
DOUBT = 0.1
"""An edge is doubtful if its probability is further than this from 0 and from 1."""

# In the search for a cut, a variable is two ports with a link between them that holding breaks.
_Port = tuple[int, bool]
"""A variable, and whether this is where changes leave it."""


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
    children = [np.flatnonzero(row).tolist() for row in p >= LIKELY]
    doubtful = (p > DOUBT) & (p < 1 - DOUBT) & (True if among is None else among)

    def allowed(variable: int, held: tuple[int, ...]) -> bool:
        return bool(lab.can_perturb[variable] and len(held) <= hold and lab.can_hold[[*held]].all())

    found = []
    for source, target in np.argwhere(doubtful).tolist():
        others = children.copy()
        others[source] = [child for child in children[source] if child != target]
        path, held = _cut(others, source, source, target, lab.can_hold)
        if not path:
            continue
        # A source that cannot be perturbed may still be moved by one of its own causes.
        causes = [] if lab.can_perturb[source] else np.flatnonzero(p[:, source] >= LIKELY).tolist()
        can_tell = allowed(source, held) or any(
            allowed(cause, _cut(others, cause, source, target, lab.can_hold)[1])
            for cause in causes
            if cause != target and target not in children[cause]
        )
        if not (can_tell and lab.can_read[target]):
            found.append(Shortcut(source, target, path, held))
    return sorted(found, key=lambda each: -p[each.source, each.target])


def _cut(
    children: list[list[int]], start: int, spared: int, end: int, can_hold: Mask
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """A shortest path, and the fewest variables that block every path: by maximum flow."""
    size = len(children)
    flow: defaultdict[_Port, defaultdict[_Port, float]] = defaultdict(lambda: defaultdict(float))

    def exits(port: _Port) -> list[tuple[_Port, float]]:
        """Where more can flow, and how much."""
        variable, leaving = port
        back = [(other, -amount) for other, amount in flow[port].items() if amount < 0]
        if leaving:
            return [((child, False), np.inf) for child in children[variable]] + back
        room = np.inf if variable == spared else 1 if can_hold[variable] else size
        room -= flow[port].get((variable, True), 0)
        return [((variable, True), room), *back] if room > 0 else back

    shortest: tuple[int, ...] = ()
    while True:
        came_from: dict[_Port, tuple[_Port, float]] = {(start, True): ((start, True), np.inf)}
        reached = [(start, True)]
        for port in reached:
            if (end, False) in came_from:
                break
            for onward, room in exits(port):
                if onward not in came_from:
                    came_from[onward] = port, min(room, came_from[port][1])
                    reached.append(onward)
        if (end, False) not in came_from:
            held = [variable for variable, _ in reached if (variable, True) not in came_from]
            return shortest, tuple(sorted(held))
        route, amount = [(end, False)], came_from[end, False][1]
        while route[-1] != (start, True):
            before = came_from[route[-1]][0]
            flow[before][route[-1]] += amount
            flow[route[-1]][before] -= amount
            route.append(before)
        shortest = shortest or tuple(dict.fromkeys(variable for variable, _ in reversed(route)))
