"""Simulated labs that answer perturbations. Nothing else holds their true graphs."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from igda.graphs.arrays import Ints, Mask
from igda.graphs.errors import IgdaError
from igda.graphs.perturbations.trials import Reading, Trial


class Paths:
    """A change spreads along a known graph's edges, each of which sometimes fails to pass it on.

    Without signs, readings are changed or unchanged. With them, a variable goes the way of the
    first change to reach it; an edge of sign 0 acts either way.
    """

    def __init__(
        self,
        edges: Mask,
        signs: Ints | None = None,
        seed: int = 0,
        *,
        passed: float = 0.9,
        missed: float = 0.05,
        invented: float = 0.01,
    ) -> None:
        self._edges, self._signs, self._seed = edges, signs, seed
        self._passed, self._missed, self._invented = passed, missed, invented
        self._times_done: Counter[tuple[int, ...]] = Counter()

    def __call__(self, variable: int, direction: int, held: Sequence[int] = ()) -> Trial:
        key = _key(variable, direction, held)
        self._times_done[key] += 1
        # An answer does not depend on which other experiments were done before it.
        rng = np.random.default_rng([self._seed, self._times_done[key], *key])
        size = len(self._edges)
        passing = self._edges & (rng.random((size, size)) < self._passed)
        passing[:, list(held)] = False
        either_way = rng.choice([-1, 1], size)
        moves = np.zeros(size, dtype=np.int8)
        moves[variable] = direction
        reached = [variable]
        for source in reached:
            for target in rng.permutation(np.flatnonzero(passing[source] & (moves == 0))):
                sign = 0 if self._signs is None else self._signs[source, target]
                moves[target] = moves[source] * sign or either_way[target]
                reached.append(target)
        wrong = rng.random(size) < np.where(moves, self._missed, self._invented)
        readings = np.where(wrong, np.where(moves, 0, either_way), moves).astype(np.int8)
        if self._signs is None:
            readings[readings != 0] = Reading.CHANGED
        readings[[variable, *held]] = Reading.NOT_READ
        return Trial(variable, direction, tuple(held), readings)

    def join(self, trials: Sequence[Trial]) -> None:
        """Take up a study as if it had given these results, so a resumed run goes the same way."""
        self._times_done = Counter(_key(t.variable, t.direction, t.held) for t in trials)


class RecordedScreen:
    """Responses recorded for every variable raised, with at most one held. Repeats agree.

    `raised[variable][held]` has one of `.+-` for each variable, in order. The key "" is for nothing
    held, and stands for any held variable that is not listed.
    """

    def __init__(self, variables: Sequence[str], raised: Mapping[str, Mapping[str, str]]) -> None:
        self._variables, self._raised = variables, raised

    def __call__(self, variable: int, direction: int, held: Sequence[int] = ()) -> Trial:
        if len(held) > 1:
            raise IgdaError(f"A recorded screen holds at most one variable, not {len(held)}.")
        responses = self._raised[self._variables[variable]]
        marks = responses.get(self._variables[held[0]] if held else "", responses[""])
        readings = np.array([direction * ("-.+".index(mark) - 1) for mark in marks], dtype=np.int8)
        readings[[variable, *held]] = Reading.NOT_READ
        return Trial(variable, direction, tuple(held), readings)


def _key(variable: int, direction: int, held: Sequence[int]) -> tuple[int, ...]:
    return variable, int(direction > 0), len(held), *sorted(held)
