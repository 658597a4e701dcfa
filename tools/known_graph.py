"""A true graph that answers its own experiments. Nothing else ever holds its edges."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from igda.graphs.errors import IgdaError, suggestion
from igda.graphs.experiments import Experiment, Perturbation
from igda.graphs.metrics import Score, score
from igda.graphs.outcomes import READING_OF_WAY, SIGNS, Outcome, Readings
from igda.graphs.variables import Edge, tidy_name


class Noise(NamedTuple):
    """The chances in one perturbation."""

    passed: float
    """That an edge passes a change on."""
    missed: float
    invented: float


class KnownGraph:
    """A perturbation spreads along the edges, and goes the way of the first change to arrive.

    `signs` has one for each edge. Past an edge of sign 0, a reading is only `changed`.
    """

    def __init__(
        self,
        edges: Iterable[tuple[str, str]],
        error_rate: float = 0,
        seed: int = 0,
        *,
        signs: Sequence[int] = (),
        noise: Noise | None = None,
    ) -> None:
        if not 0 <= error_rate <= 1:
            raise IgdaError(f"The error rate must be between 0 and 1, not {error_rate}.")
        pairs = [Edge(*map(tidy_name, map(str, edge))) for edge in edges]
        if signs and (
            len(signs) != len(pairs) or any(sign not in READING_OF_WAY for sign in signs)
        ):
            raise IgdaError("Give one sign for each edge: 1, -1, or 0 if it is unknown.")
        self._signs = dict(zip(pairs, signs or [0] * len(pairs), strict=True))
        self._effects = defaultdict(list)
        for edge in sorted(self._signs):
            self._effects[edge.source].append(edge)
        self._error_rate, self._seed = error_rate, seed
        self._noise = noise or Noise(passed=1, missed=error_rate, invented=error_rate)
        self._times_done: Counter[Experiment] = Counter()

    def __call__(self, experiments: Sequence[Experiment]) -> dict[Experiment, Outcome]:
        return {each: self._answer(each) for each in experiments}

    def join(self, names: Collection[str], done: Iterable[Experiment]) -> None:
        """Take up a study as if it had given these results, so a resumed run meets the same errors.

        A misspelt name would make true edges absent, so each must be one of the study's.
        """
        for name in self._names():
            if name not in names:
                raise IgdaError(
                    f"The known graph has an edge at {name!r}, which is not a variable of the "
                    f"study.{suggestion(name, names)}"
                )
        self._times_done = Counter(done)

    def score(self, predicted: Iterable[Edge]) -> Score:
        return score(set(predicted), self._signs.keys())

    def _answer(self, experiment: Experiment) -> Outcome:
        self._times_done[experiment] += 1
        rng = Random(f"{self._seed} {experiment} {self._times_done[experiment]}")
        if isinstance(experiment, Perturbation):
            return self._read(experiment, rng)
        if (experiment in self._signs) == (rng.random() < self._error_rate):
            return False
        return next(
            (word for word, sign in SIGNS.items() if sign == self._signs.get(experiment)), True
        )

    def _read(self, experiment: Perturbation, rng: Random) -> Readings:
        moved = self._spread(experiment, rng)
        is_signed = any(self._signs.values())
        readings: Readings = {}
        for name in sorted(experiment.read or self._names()):
            if name in moved:
                is_missed = rng.random() < self._noise.missed
                readings[name] = "unchanged" if is_missed else READING_OF_WAY[moved[name]]
            else:
                invented = READING_OF_WAY[rng.choice((1, -1)) * is_signed]
                readings[name] = invented if rng.random() < self._noise.invented else "unchanged"
        return readings

    def _spread(self, experiment: Perturbation, rng: Random) -> dict[str, int]:
        """The variables that move, each with its direction."""
        moved = {experiment.variable: 1 if experiment.direction == "up" else -1}
        for source in (reached := [experiment.variable]):
            for edge in self._effects.get(source, []):
                is_free = edge.target not in moved and edge.target not in experiment.held
                if is_free and rng.random() < self._noise.passed:
                    moved[edge.target] = moved[source] * self._signs[edge]
                    reached.append(edge.target)
        return moved

    def _names(self) -> list[str]:
        return sorted({name for edge in self._signs for name in edge})


class Pathway(KnownGraph):
    """A known graph whose responses were recorded from its own model, with at most one held.

    `raised[variable][held]` has one of `+-.` for each of `variables`. The key "" is for nothing
    held, and stands for any held variable that is not listed.
    """

    def __init__(
        self,
        edges: Iterable[tuple[str, str]],
        error_rate: float = 0,
        seed: int = 0,
        *,
        signs: Sequence[int],
        variables: Sequence[str],
        raised: Mapping[str, Mapping[str, str]],
    ) -> None:
        super().__init__(edges, error_rate, seed, signs=signs)
        self._variables, self._raised = variables, raised

    def _spread(self, experiment: Perturbation, rng: Random) -> dict[str, int]:
        if len(experiment.held) > 1:
            raise IgdaError("A pathway was recorded with one variable held at most. Use --hold 1.")
        responses = self._raised.get(experiment.variable, {"": ""})
        marks = responses.get("".join(experiment.held), responses[""])
        way = 1 if experiment.direction == "up" else -1
        marked = zip(self._variables, marks, strict=False)
        return {name: way if mark == "+" else -way for name, mark in marked if mark != "."}
