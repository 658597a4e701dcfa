"""What is kept of one run: one method on one graph with one seed."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

Item = TypeVar("Item")
Key = TypeVar("Key")

GOOD_F1 = 0.9

HIDDEN = "names hidden"
UPDATES_BY = "updates by"
GUESS_BY = "guess by"
ROWS = "rows"


class Contender(NamedTuple):
    """A method, as it is or under some condition."""

    method: str
    condition: str = ""
    detail: str = ""

    def __str__(self) -> str:
        condition = f"{self.condition} {self.detail}".strip()
        return f"{self.method} ({condition})" if condition else self.method


class Spent(BaseModel):
    calls: int = 0
    unanswered: int = 0
    """Prompts that were given up on, and so count as no verdict."""
    input_tokens: int = 0
    output_tokens: int = 0


class Point(BaseModel):
    """The state after a round. These fields are the columns of results.csv."""

    round: int
    experiments: int
    share_tested: float
    f1: float
    precision: float
    recall: float
    shd: int
    untested_f1: float | None
    """None once no true edge is left untested."""
    untested_f1_at_start: float | None
    """The run's first prediction on the same pairs, so the difference is the updates' doing."""
    mended_by_experiments: int
    mended_by_updates: int
    broken_by_updates: int
    net_gain: int
    changed: int
    f1_gain_from_experiments: float
    f1_gain_from_updates: float
    brier: float | None
    """Over the untested pairs."""
    expected_f1: float | None
    expected_f1_low: float | None
    expected_f1_high: float | None
    calls: int
    """So far, like the next three, and without the first guess, which the runs share."""
    unanswered: int
    input_tokens: int
    output_tokens: int


class Reliability(BaseModel):
    """The untested pairs of every round, in bins by the chance that they were given."""

    pairs: list[int]
    expected: list[float]
    found: list[float]


class Run(BaseModel):
    graph: str
    contender: Contender
    seed: int
    judge: str
    right_from_the_start: bool
    """Whether the first guess alone had a good F1, as it would if the judge knew the graph."""
    points: list[Point]
    reliability: Reliability


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_graph(runs: Iterable[Run]) -> dict[str, list[Run]]:
    return grouped(runs, lambda run: run.graph)


def by_contender(runs: Iterable[Run]) -> dict[Contender, list[Run]]:
    return grouped(runs, lambda run: run.contender)
