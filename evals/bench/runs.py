"""A run is one method on one graph with one seed. Here it is scored, round by round."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel

from igda.agents.record.calls import UNPAID, Call
from igda.graphs.arrays import Floats, Mask, off_diagonal
from igda.graphs.belief import Interval
from igda.graphs.metrics import score_masks

Item = TypeVar("Item")
Key = TypeVar("Key")

GOOD_F1 = 0.9
_BINS = 10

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


class Spent(NamedTuple):
    calls: int = 0
    unanswered: int = 0
    """Prompts that were given up on, and so count as no verdict."""
    input_tokens: int = 0
    output_tokens: int = 0

    def plus(self, calls: Iterable[Call]) -> "Spent":
        total = self
        for call in calls:
            total = Spent(
                total.calls + (call.status not in UNPAID),
                total.unanswered + (call.status in ("missing", "blocked")),
                total.input_tokens + call.input_tokens,
                total.output_tokens + call.output_tokens,
            )
        return total


class Prediction(NamedTuple):
    """What any contender predicts after a round, and what that has taken."""

    experiments: int
    tested: Mask
    predicted: Mask
    chances: Floats
    """NaN for a pair that has none."""
    expected_f1: Interval | None = None
    spent: Spent = Spent()

    @property
    def in_doubt(self) -> Mask:
        """The pairs that are still a matter of chance."""
        return off_diagonal(len(self.tested)) & ~self.tested & ~np.isnan(self.chances)


class RoundScore(BaseModel):
    """These fields are the columns of results.csv."""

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

    @property
    def untested_f1_gain(self) -> float | None:
        now, at_start = self.untested_f1, self.untested_f1_at_start
        return None if now is None or at_start is None else now - at_start


class Reliability(NamedTuple):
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
    rounds: list[RoundScore]
    reliability: Reliability

    @property
    def last(self) -> RoundScore:
        return self.rounds[-1]


def score_rounds(predictions: Sequence[Prediction], truth: Mask) -> list[RoundScore]:
    first = predictions[0]
    steps = enumerate(zip([first, *predictions], predictions, strict=False))
    return [_score(number, first, before, now, truth) for number, (before, now) in steps]


def reliability(predictions: Sequence[Prediction], truth: Mask) -> Reliability:
    chances = np.concatenate([now.chances[now.in_doubt] for now in predictions])
    present = np.concatenate([truth[now.in_doubt] for now in predictions])
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(int)
    return Reliability(
        pairs=np.bincount(bins, minlength=_BINS).tolist(),
        expected=np.bincount(bins, chances, _BINS).tolist(),
        found=np.bincount(bins, present, _BINS).tolist(),
    )


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_graph(runs: Iterable[Run]) -> dict[str, list[Run]]:
    return grouped(runs, lambda run: run.graph)


def by_contender(runs: Iterable[Run]) -> dict[Contender, list[Run]]:
    return grouped(runs, lambda run: run.contender)


def judges_of(runs: Iterable[Run]) -> list[str]:
    return list(dict.fromkeys(run.judge for run in runs))


def _score(
    number: int, first: Prediction, before: Prediction, now: Prediction, truth: Mask
) -> RoundScore:
    def f1(predicted: Mask, among: Mask | bool = True) -> float:
        return score_masks(predicted & among, truth & among).f1

    # A change to a tested pair is the experiments' doing, and any other is the updates'.
    changed = now.predicted != before.predicted
    mended = changed & (now.predicted == truth)
    without_updates = f1(np.where(now.tested, now.predicted, before.predicted))
    untested = ~now.tested
    edges_left = (truth & untested).any()
    expected = now.expected_f1
    return RoundScore(
        round=number,
        experiments=now.experiments,
        share_tested=now.experiments / off_diagonal(len(truth)).sum(),
        **score_masks(now.predicted, truth)._asdict(),
        untested_f1=f1(now.predicted, untested) if edges_left else None,
        untested_f1_at_start=f1(first.predicted, untested) if edges_left else None,
        mended_by_experiments=(mended & now.tested).sum(),
        mended_by_updates=(mended & untested).sum(),
        broken_by_updates=(changed & ~mended & untested).sum(),
        net_gain=mended.sum() - (changed & ~mended).sum(),
        changed=changed.sum(),
        f1_gain_from_experiments=without_updates - f1(before.predicted),
        f1_gain_from_updates=f1(now.predicted) - without_updates,
        brier=np.mean((now.chances - truth)[now.in_doubt] ** 2) if now.in_doubt.any() else None,
        expected_f1=expected.mean if expected else None,
        expected_f1_low=expected.low if expected else None,
        expected_f1_high=expected.high if expected else None,
        **now.spent._asdict(),
    )
