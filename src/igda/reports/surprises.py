"""The results that are likeliest to be wrong, and what to expect if some are."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from igda.agents.record.state import StudyState
from igda.graphs.arrays import Floats, logit, sigmoid
from igda.graphs.belief import Belief, WholeGraph
from igda.graphs.errors import some
from igda.graphs.experiments import Perturbation, fields_of
from igda.graphs.judgements import as_signed
from igda.graphs.outcomes import contradicts
from igda.graphs.perturbations.misfits import Misfits, misfits
from igda.graphs.scales import Scale, as_opinion, percent
from igda.reports.effort import fits_within

MOST_LISTED = 10
USUAL_ERROR_RATE = 0.05
"""Supposed, where the study takes every result as right."""
_UNLIKELY_RESULT = 0.25
_DOUBT_WORTH_A_REPEAT = 0.25
_FEWEST_RUNS_TO_OUTVOTE = 3
_MOST_WORK = 30_000
"""Of the fits that leave out one pair's tests. Little, since `status` must be quick."""


class Surprise(BaseModel):
    """An experiment that is worth repeating."""

    experiment: dict[str, Any]
    """`source` and `target`, or `variable`, `direction` and `held`."""
    name: str
    probability: float | None
    """Of what was found, by all the other evidence. None for repeats that are tied."""
    finding: str
    command: str
    """That records the repeat."""

    def __str__(self) -> str:
        return f"{self.name}: {self.finding}"


class IfFallible(BaseModel):
    """What to expect of the same graph, if edge tests are wrong at this rate after all."""

    error_rate: float
    f1: float
    missed: float
    false: float


class Doubts(NamedTuple):
    surprising: list[Surprise]
    """The most surprising first."""
    if_fallible: IfFallible | None


def of(state: StudyState) -> Doubts:
    tests = _Tests(state)
    found = [*tests.surprises(state.method.scale), *_of_readings(state.belief)]
    found.sort(key=lambda each: each.probability or 0)
    return Doubts(found[:MOST_LISTED], tests.if_fallible())


def on_disagreement(error_rate: float) -> str:
    return (
        "Repeats disagree, so results can be wrong. The error rate of edge tests is now taken as "
        f"{percent(error_rate)}. If you know the rate, set it with --error-rate."
    )


def unlikely_readings(belief: Belief) -> list[tuple[int, int, float]]:
    """They are cached with the belief's fits."""
    if not isinstance(belief, WholeGraph) or not belief.trials:
        return []
    return belief.fitted(Misfits, lambda: misfits(belief.posterior, belief.trials)).readings


class _Tests:
    """Each tested pair's verdict: how likely it was apart from its tests, and that it is wrong."""

    def __init__(self, state: StudyState) -> None:
        self._belief, evidence = state.belief, state.evidence
        self._pairs = evidence.tested & evidence.unsettled
        self._edges, self._lead = evidence.edges(self._pairs), evidence.lead[self._pairs]
        self._present = self._belief.apart_from_results[self._pairs] if self._edges else np.zeros(0)
        # In a small study, one surprise sways the whole fit, which then finds it less surprising.
        fits, chances = fits_within(_MOST_WORK, evidence), self._chances()
        for at in np.argsort(chances, kind="stable")[: min(fits, (chances < 0.5).sum())]:
            edge = self._edges[at]
            rest = evidence.without([r.id for r in evidence.results if r.experiment == edge])
            self._present[at] = state.method.belief(rest).apart_from_results[evidence.cell(edge)]
        rate = evidence.error_rate or USUAL_ERROR_RATE
        support = abs(self._lead) * np.log((1 - rate) / rate)
        self._doubts = sigmoid(-logit(self._chances()) - support)

    def _chances(self) -> Floats:
        present = np.clip(np.nan_to_num(self._present, nan=0.5), 1e-6, 1 - 1e-6)
        return np.select([self._lead > 0, self._lead < 0], [present, 1 - present], 0.5)

    def if_fallible(self) -> IfFallible | None:
        belief = self._belief
        if belief.evidence.error_rate or not self._edges or not (outlook := belief.outlook):
            return None
        is_in = belief.predicted[self._pairs]
        false = outlook.false.mean + self._doubts[is_in].sum()
        missed = outlook.missed.mean + self._doubts[~is_in].sum()
        # The expected F1 is not that of the expected counts, so it falls in step with that.
        size = belief.predicted.sum()
        as_told = _f1(size, outlook.false.mean, outlook.missed.mean)
        f1 = as_told and outlook.f1.mean * _f1(size, false, missed) / as_told
        return IfFallible(error_rate=USUAL_ERROR_RATE, f1=f1, missed=missed, false=false)

    def surprises(self, scale: Scale) -> Iterator[Surprise]:
        evidence, chances, is_tied = self._belief.evidence, self._chances(), self._lead == 0
        is_odd = (chances < _UNLIKELY_RESULT) & (self._doubts >= _DOUBT_WORTH_A_REPEAT)
        ranked = np.argsort(chances * ~is_tied, kind="stable")
        for at in ranked[(is_tied | is_odd)[ranked]][:MOST_LISTED]:
            edge = self._edges[at]
            present, absent = evidence.tally[:2, *evidence.cell(edge)]
            finding = f"{present} present and {absent} absent"
            if present + absent == 1:
                finding = "present" if present else "absent"
            if is_tied[at]:
                finding = f"its results disagree ({finding})"
            else:
                apart = as_opinion(as_signed(self._present[at]), scale)
                finding += f", though all else puts the edge at {apart}"
            ends = ["--", *edge] if any(name.startswith("-") for name in edge) else edge
            yield Surprise(
                experiment=fields_of(edge),
                name=str(edge),
                probability=None if is_tied[at] else chances[at],
                finding=finding,
                command=_command("--repeat", *ends, "RESULT"),
            )


def _f1(predicted: int, false: float, missed: float) -> float:
    hits = predicted - false
    return 2 * hits / (2 * hits + missed + false) if hits > 0 else 0


def _of_readings(belief: Belief) -> Iterator[Surprise]:
    """Less those that another run bears out, or that the other runs outvote."""
    results = [result for result in belief.evidence.perturbed if result.outcome]
    runs, odd = defaultdict(list), defaultdict(list)
    for result in results:
        runs[result.experiment].append(result.readings)
    outvoted = set()
    for trial, variable, chance in unlikely_readings(belief):
        result, name = results[trial], belief.evidence.names[variable]
        reading = result.readings[name]
        read = [run[name] for run in runs[result.experiment] if name in run]
        if sum(not contradicts(reading, other) for other in read) > 1:
            continue
        if len(read) >= _FEWEST_RUNS_TO_OUTVOTE:
            outvoted.add(trial)  # its other odd readings may be odd only beside that one
        elif trial not in outvoted:
            odd[result.experiment].append((chance, f"{name} {reading} ({percent(chance)} likely)"))
    for done, readings in odd.items():
        assert isinstance(done, Perturbation)
        way = "lower" if done.direction == "down" else "raise"
        named = [f"--{way}={done.variable}", *(f"--held={name}" for name in done.held)]
        yield Surprise(
            experiment=fields_of(done),
            name=str(done),
            probability=readings[0][0],
            finding=some([said for _, said in readings], most=3),
            command=_command("--repeat", *named, "NAME=READING"),
        )


def _command(*words: str) -> str:
    return shlex.join(["igda", "tell", "STUDY", *words])
