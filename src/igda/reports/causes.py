"""What moved an edge from the end of one round to the end of the next.

The belief is asked again with each result left out, and with that one alone. Where that would be
slow, the recorded predictions show less, and the words then claim less.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from igda.agents.record import events
from igda.agents.record.predictions import confidences_in
from igda.agents.record.state import StudyState
from igda.graphs.arrays import Floats, logit
from igda.graphs.belief import Belief
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Perturbation, Result, listed
from igda.graphs.judgements import as_chance
from igda.graphs.outcomes import word_for
from igda.graphs.variables import Edge
from igda.reports.effort import fits_within

MOST_WORK = 500_000
"""In all of one history's fits together."""
_FITS_FOR_A_ROUND, _FITS_FOR_A_RESULT = 3, 2
_LEAST_CHANGE = 0.005
_LEAST_SAMPLED_CHANGE = 0.03
"""A belief that weighs readings is sampled, and moves by less than this for no reason."""
_LEAST_SHARE = 0.1
"""Of the largest part of a change. A smaller part goes unmentioned."""
_LEAST_RECORDED_CHANCE = 0.005

Kind = Literal["own", "revision", "trust", "density", "related", "error_rate", "inputs"]
Cell = tuple[int, int]

_INPUTS = {
    "withdrawn": "a change to an earlier result",
    "configured": "the new error rate",
    "observed": "the measurements",
    "constrained": "the knowledge",
    "described": "new variables",
    "guessed": "new guesses",
}


class Cause(BaseModel):
    kind: Kind
    change: float
    """Of the edge's probability."""
    text: str
    results: list[str] = []


class _Part(NamedTuple):
    kind: Kind
    text: str
    change: float
    results: Sequence[Result] = ()


class _Shift:
    """From one belief to another: how far all pairs moved, and how far by the judge's word."""

    def __init__(self, before: Belief, after: Belief, least_chance: float = 1e-9) -> None:
        self._before, self._after, self._least = before, after, least_chance

    def change(self, cell: Cell) -> float:
        """0 for a pair that had no chance before."""
        before, after = self._before.probabilities, self._after.probabilities
        change = float(after[cell] - before[cell]) if max(cell) < len(before) else 0
        return 0 if math.isnan(change) else change

    def way(self, cell: Cell) -> tuple[Kind, str]:
        """How results for other pairs moved this one."""
        before, after = self._before.evidence, self._after.evidence
        if after.tested[cell] and after.error_rate != before.error_rate:
            return "error_rate", "by changing how often results seem to be wrong"
        shifts, words, mean, slope = self._line
        parts = {"trust": slope * words[cell], "density": mean}
        parts["related"] = shifts[cell] - sum(parts.values())
        match max(parts, key=lambda name: parts[name] * np.sign(shifts[cell])):
            case "trust":
                return "trust", f"by {'raising' if slope > 0 else 'lowering'} trust in the judge"
            case "density":
                return "density", f"by making edges seem {'commoner' if mean > 0 else 'rarer'}"
        return "related", "by bearing on related pairs"

    @cached_property
    def _line(self) -> tuple[Floats, Floats, float, float]:
        """The shifts in log-odds, and their regression on the judge's word among untested pairs."""
        evidence, size = self._after.evidence, len(self._before.probabilities)
        before, after = (
            logit(np.clip(belief.probabilities[:size, :size], self._least, 1 - self._least))
            for belief in (self._before, self._after)
        )
        shifts = after - before
        judged = logit(np.clip(as_chance(evidence.judged[:size, :size]), 0.01, 0.99))
        pairs = evidence.unknown[:size, :size] & ~np.isnan(shifts + judged)
        if not pairs.any():
            return shifts, np.zeros_like(shifts), 0, 0
        words = np.nan_to_num(judged - judged[pairs].mean())
        slope = words[pairs] @ shifts[pairs] / max(words[pairs] @ words[pairs], 1e-9)
        return shifts, words, shifts[pairs].mean(), slope


class _Round:
    """All that came between two predictions."""

    def __init__(self, before: Belief) -> None:
        self.before = self.after = before
        self.told: list[Result] = []
        self.inputs: dict[str, None] = {}
        self.unrevised: Evidence | None = None
        """The evidence just before the judge revised anything, if it did."""

    @cached_property
    def results(self) -> list[Result]:
        gone = {result.id for result in self.after.evidence.withdrawn}
        return [each for each in self.told if each.outcome is not None and each.id not in gone]

    def takes_back_its_own(self, event: events.Event) -> bool:
        """A result that is filled in or corrected within its round has moved nothing yet."""
        own = (result.id for result in self.told)
        return isinstance(event, events.Withdrawn) and not set(event.ids).difference(own)

    @cached_property
    def recorded(self) -> _Shift:
        return _Shift(self.before, self.after, _LEAST_RECORDED_CHANCE)

    def as_recorded(self, edge: Edge) -> Iterator[_Part]:
        """The whole change as one part, which names only the results that bear on it directly."""
        evidence, others = self.after.evidence, list(self.inputs)
        change = self.recorded.change(cell := evidence.cell(edge))
        if abs(change) < (_LEAST_SAMPLED_CHANGE if evidence.perturbed else _LEAST_CHANGE):
            return
        revision = ["the judge's revision"] if self.unrevised else []
        if own := [result for result in self.results if _bears_on(result, edge)]:
            lead = listed(["the round's results", *revision, *others])
            yield _Part("own", f"{lead}; these bear on it directly", change, own)
        elif revision and evidence.judged[cell] != self.before.evidence.judged[cell]:
            rest = ["other results"] * bool(self.results) + others
            yield _Part("revision", listed([*revision, *rest]), change)
        elif self.results:
            kind, way = self.recorded.way(cell)
            yield _Part(kind, f"{listed(['other results', *revision, *others])}, {way}", change)
        elif revision or others:
            yield _Part("inputs", listed([*revision, *others]), change)


class _Refitted:
    """A round's change in parts that add up to it: the inputs, each result, and the revision."""

    def __init__(self, round_: _Round, believe: Callable[[Evidence], Belief]) -> None:
        self._round, told = round_, round_.unrevised or round_.after.evidence
        ids, with_all = [result.id for result in round_.results], believe(told)

        def lacking(gone: Collection[int]) -> Belief:
            return believe(told.without(gone)) if gone else with_all

        with_none = lacking(ids)
        self._inputs = _Shift(round_.before, with_none)
        self._together = _Shift(with_none, with_all)
        # Results that teach the same lesson each add little as the last one, and much as the first.
        self._each = [
            (_Shift(with_none, lacking(set(ids) - {id_})), _Shift(lacking({id_}), with_all))
            for id_ in ids
        ]
        revised = believe(round_.after.evidence) if round_.unrevised else with_all
        self._revision = _Shift(with_all, revised)

    def parts(self, edge: Edge) -> Iterator[_Part]:
        round_ = self._round
        cell = round_.after.evidence.cell(edge)
        if round_.inputs:
            yield _Part("inputs", listed(list(round_.inputs)), self._inputs.change(cell))
        if unrevised := round_.unrevised:
            words = unrevised.judged[cell], round_.after.evidence.judged[cell]
            of_what = " of other pairs" if np.allclose(*words, equal_nan=True) else ""
            yield _Part("revision", f"the judge's revision{of_what}", self._revision.change(cell))
        whole = self._together.change(cell)
        shares = np.array(
            [(first.change(cell) + last.change(cell)) / 2 for first, last in self._each]
        )
        if abs(whole) + abs(shares).sum() < _LEAST_CHANGE:
            return
        # The rest goes to those that pushed the way of the whole, by how hard.
        if (pushes := np.maximum(shares * whole, 0)).any():
            shares += (whole - shares.sum()) * pushes / pushes.sum()
        for shifts, result, share in zip(self._each, round_.results, shares, strict=True):
            if abs(share) < _LEAST_SHARE * abs(shares).max():
                continue
            if result.experiment == edge:
                yield _Part("own", "its own result", share, [result])
            else:
                kind, way = max(shifts, key=lambda shift: abs(shift.change(cell))).way(cell)
                yield _Part(kind, f"other results, {way}", share, [result])


class Tracer:
    """Follows a replay of the study, and explains each round as it ends."""

    def __init__(self, now: StudyState, edges: Sequence[Edge]) -> None:
        self._believe, self._worth_fits = now.method.belief, _worth_fits(now, edges)
        self._evidence = Evidence()
        self._round = _Round(Belief(self._evidence))

    @property
    def has_news(self) -> bool:
        return self._evidence is not self._round.before.evidence

    def see(self, event: events.Event, evidence: Evidence) -> None:
        """`evidence` is that from just after the event."""
        if evidence is self._evidence:
            return
        if isinstance(event, events.Told):
            self._round.told += event.results
        elif isinstance(event, events.Updated):
            self._round.unrevised = self._evidence
        elif event.kind in _INPUTS and not self._round.takes_back_its_own(event):
            self._round.inputs[_INPUTS[event.kind]] = None
        self._evidence = evidence

    def end_round(self, belief: Belief, number: int) -> Callable[[Edge], list[Cause]]:
        ended, self._round = self._round, _Round(belief)
        ended.after = belief
        is_refitted = number in self._worth_fits and not belief.evidence.perturbed
        parts = _Refitted(ended, self._believe).parts if is_refitted else ended.as_recorded
        return lambda edge: _joined(list(parts(edge)), edge)


def _worth_fits(now: StudyState, edges: Sequence[Edge]) -> set[int]:
    """The rounds in which the edge moved most, as far as the bound on the work allows.

    Many edges move most in different rounds, so a request for many gets none.
    """
    evidence = now.evidence
    fits = fits_within(MOST_WORK, evidence)
    if fits <= _FITS_FOR_A_ROUND or not now.predictions or len(edges) != 1:
        return set()
    cell = evidence.cell(edges[0])
    past = (confidences_in(each, len(evidence.names))[cell] for each in now.predictions)
    ends = [*past, now.belief.confidences[cell]]
    moves = np.nan_to_num(abs(np.diff(as_chance(np.array(ends)))))
    chosen = set()
    for move, number in sorted(zip(moves, range(1, len(ends)), strict=True), reverse=True):
        needed = _FITS_FOR_A_ROUND + _FITS_FOR_A_RESULT * len(evidence.results_of(number))
        if move >= _LEAST_CHANGE and needed <= fits:
            chosen.add(number)
            fits -= needed
    return chosen


def _joined(parts: Sequence[_Part], edge: Edge) -> list[Cause]:
    """Results that moved it the same way, in the same direction, are one cause."""
    groups = defaultdict(list)
    for part in sorted(parts, key=lambda part: -abs(part.change)):
        groups[part.kind, part.text, part.change > 0].append(part)
    causes = [
        Cause(
            kind=kind,
            text=text,
            change=round(sum(part.change for part in group), 4),
            results=[in_words(result, edge) for part in group for result in part.results],
        )
        for (kind, text, _), group in groups.items()
    ]
    causes.sort(key=lambda cause: -abs(cause.change))
    return [cause for cause in causes if abs(cause.change) >= _LEAST_CHANGE]


def _bears_on(result: Result, edge: Edge) -> bool:
    """An edge can show in readings only if its source moved and its target was read."""
    if not isinstance(done := result.experiment, Perturbation):
        return done == edge
    readings = result.readings
    has_moved = (
        done.variable == edge.source or readings.get(edge.source, "unchanged") != "unchanged"
    )
    return has_moved and edge.target in readings


def in_words(result: Result, edge: Edge) -> str:
    if isinstance(result.experiment, Edge):
        return f"{result.experiment} is {word_for(result.outcome)}"
    seen = (f"{name} {result.readings[name]}" for name in edge if name in result.readings)
    return f"{result.experiment}: {', '.join(seen)}"
