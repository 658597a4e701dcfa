"""The paths beside many edges of one graph, and the fewest variables that block them.

A study can have thousands of such questions. Each is one bit of an integer, so that one search of
the graph serves them all.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Mask

_AT_ONCE = 8192
"""More questions than this go in turns, which bounds the memory."""

_Bits = int
"""A set of questions."""
_ByNode = defaultdict[int, _Bits]


class Question(NamedTuple):
    """About the paths from `start` to `target`, without the edge from `source` to `target`."""

    start: int
    source: int
    target: int


@dataclass(slots=True)
class _Arc:
    tail: int
    head: int
    endless: _Bits = 0
    """The questions for which any amount can flow."""
    room: list[_Bits] = field(default_factory=list)
    """Those for which one more unit can flow, those for which two can, and so on."""
    back: "_Arc" = field(init=False, repr=False)

    @property
    def open(self) -> _Bits:
        return self.endless | self.room[0] if self.room else self.endless

    def widen(self, questions: _Bits) -> None:
        for level, had in enumerate(self.room):
            self.room[level], questions = had | questions, had & questions
        if questions:
            self.room.append(questions)

    def narrow(self, questions: _Bits) -> None:
        for level, had in reversed(list(enumerate(self.room))):
            self.room[level], questions = had & ~questions, questions & ~had


def shortest_paths(edges: Mask, questions: Sequence[Question]) -> Iterator[tuple[int, ...]]:
    """For each question, with both ends; empty if there is none. Ties go to earlier variables."""
    for some in _turns(questions):
        arcs = [_Arc(target, source, usable) for source, target, usable in _usable(edges, some)]
        starts, _, targets = map(_by_node, zip(*some, strict=True))
        paths: list[list[int]] = [[] for _ in some]
        for arc, users in _routes(arcs, targets, starts)[0]:
            for number in _members(users):
                paths[number].append(arc.head)
        for path, question in zip(paths, some, strict=True):
            yield (*path, question.target) if path else ()


def smallest_cuts(
    edges: Mask, questions: Sequence[Question], can_hold: Mask
) -> Iterator[tuple[int, ...]]:
    """For each question, the variables to hold, by maximum flow. The source is never one.

    As few as possible are variables that cannot be held. Ties go to those nearest the start.
    """
    size = len(edges)
    for some in _turns(questions):
        starts, sources, targets = map(_by_node, zip(*some, strict=True))
        # A change enters variable v at node v and leaves at size + v. Holding breaks that link.
        starts = defaultdict(int, {size + start: bits for start, bits in starts.items()})
        links = [_Arc(v, size + v, sources[v]) for v in range(size)]
        arcs = links + [_Arc(size + s, t, usable) for s, t, usable in _usable(edges, some)]
        for arc in arcs.copy():
            arc.back = _Arc(arc.head, arc.tail)
            arc.back.back = arc
            arcs.append(arc.back)
        # One that cannot be held outweighs all that can. So its flow comes first, and whatever
        # room that leaves is more than the others can fill.
        for group in (~can_hold, can_hold):
            for arc in arcs:
                arc.endless, arc.room = arc.open, []
            for variable in np.flatnonzero(group).tolist():
                links[variable].widen((1 << len(some)) - 1)
            _fill(arcs, starts, targets)
        reached = _routes(arcs, starts, targets)[1]
        cuts: list[list[int]] = [[] for _ in some]
        for variable in range(size):
            for number in _members(reached[variable] & ~reached[size + variable]):
                cuts[number].append(variable)
        yield from map(tuple, cuts)


def _fill(arcs: Sequence[_Arc], starts: _ByNode, ends: _ByNode) -> None:
    """Send units from each question's start to its end, until no more can flow."""
    while routes := _routes(arcs, starts, ends)[0]:
        served = 0
        for arc, users in routes:
            arc.narrow(users)
            arc.back.widen(users)
            served |= users
        starts = defaultdict(int, {node: bits & served for node, bits in starts.items()})


def _routes(
    arcs: Sequence[_Arc], starts: _ByNode, ends: _ByNode
) -> tuple[list[tuple[_Arc, _Bits]], _ByNode]:
    """A shortest open route for each question, as arcs from the end back with those that use them.

    Also gives what was reached, which is all that can be for a question with no route.
    """
    exits = defaultdict(list)
    for arc in arcs:
        if open_ := arc.open:
            exits[arc.tail].append((arc, open_))
    reached, frontier, arrived, steps = starts.copy(), starts, 0, []
    while frontier:
        current, frontier = frontier, defaultdict(int)
        for node in sorted(current):
            if searching := current[node] & ~arrived:
                for arc, open_ in exits[node]:
                    if new := searching & open_ & ~reached[arc.head]:
                        reached[arc.head] |= new
                        frontier[arc.head] |= new
                        steps.append((arc, new))
        for node in frontier.keys() & ends.keys():
            arrived |= frontier[node] & ends[node]
    on_route, routes = ends.copy(), []
    for arc, first_here in reversed(steps):
        if users := first_here & on_route[arc.head]:
            on_route[arc.tail] |= users
            routes.append((arc, users))
    return routes, reached


def _usable(edges: Mask, questions: Sequence[Question]) -> Iterator[tuple[int, int, _Bits]]:
    """Each edge, with the questions that do not leave it out."""
    _, sources, targets = map(_by_node, zip(*questions, strict=True))
    for source, target in np.argwhere(edges).tolist():
        yield source, target, (1 << len(questions)) - 1 & ~(sources[source] & targets[target])


def _by_node(nodes: Sequence[int]) -> _ByNode:
    questions: _ByNode = defaultdict(int)
    for number, node in enumerate(nodes):
        questions[node] |= 1 << number
    return questions


def _members(questions: _Bits) -> Iterator[int]:
    while questions:
        yield (number := questions.bit_length() - 1)
        questions ^= 1 << number


def _turns(questions: Sequence[Question]) -> Iterator[Sequence[Question]]:
    return (questions[at : at + _AT_ONCE] for at in range(0, len(questions), _AT_ONCE))
