"""The confidence graph: what the judge said of each pair, and what the experiments showed."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, PlainValidator, WithJsonSchema

from igda.graphs import belief
from igda.graphs.arrays import Floats, Ints, Mask, off_diagonal, positions
from igda.graphs.cycles import cycles
from igda.graphs.data.observations import Observations
from igda.graphs.evidence import Evidence
from igda.graphs.judgements import CERTAIN, Confidences, Revision, as_signed, revised
from igda.graphs.knowledge import Knowledge
from igda.graphs.outcomes import Outcome
from igda.graphs.variables import Edge, Variable

_MATRIX = WithJsonSchema({"type": "array", "items": {"type": "array"}})
_OUTCOMES = (True, False, None)


class Result(NamedTuple):
    id: int
    round: int
    source: str
    target: str
    present: Outcome
    note: str = ""
    asked_in: int | None = None
    """The round that proposed it, if known. It tells one repeat from another."""

    @property
    def edge(self) -> Edge:
        return Edge(self.source, self.target)


class ConfidenceGraph(BaseModel):
    """The fields are what was said and shown. All else is derived from them, on first use."""

    calibrated: bool = False
    """Whether the judge's word is weighed against the results, or taken at face value."""
    error_rate: float = 0
    variables: list[Variable] = []
    knowledge: Knowledge = Knowledge()
    measurements: Observations | None = None
    guessed: Annotated[Floats, PlainValidator(lambda rows: np.asarray(rows, float)), _MATRIX] = (
        Field(default_factory=lambda: np.zeros((0, 0)))
    )
    asked: Annotated[Mask, PlainValidator(lambda rows: np.asarray(rows, bool)), _MATRIX] = Field(
        default_factory=lambda: np.zeros((0, 0), bool)
    )
    revisions: list[list[Revision]] = []
    """One list for each round that had any."""
    results: list[Result] = []
    """The results that stand, oldest first."""
    withdrawn: list[Result] = []
    fit: belief.Fit | None = None
    """The belief's coefficients at the end of the last round, unless a change has outdated them."""

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def index(self) -> dict[str, int]:
        return positions(self.names)

    def cell(self, edge: Edge) -> tuple[int, int]:
        return self.index[edge.source], self.index[edge.target]

    def edges(self, mask: Mask) -> list[Edge]:
        names = self.names
        return [Edge(names[source], names[target]) for source, target in np.argwhere(mask).tolist()]

    @cached_property
    def judged(self) -> Floats:
        """The judge's latest word on each pair; NaN where it has given none."""
        judged = self.guessed
        for revisions in self.revisions:
            judged = revised(judged, revisions)
        return judged

    @cached_property
    def constraints(self) -> tuple[Mask, Mask]:
        return self.knowledge.masks(self.names)

    @cached_property
    def unsettled(self) -> Mask:
        required, forbidden = self.constraints
        return off_diagonal(len(self.names)) & ~required & ~forbidden

    @cached_property
    def tally(self) -> Ints:
        """Three n×n counts of results: present, absent and inconclusive."""
        tally = np.zeros((len(_OUTCOMES), *self.guessed.shape), int)
        self._count(tally, self.results, 1)
        return tally

    @cached_property
    def tested(self) -> Mask:
        tested: Mask = self.tally[0] + self.tally[1] > 0
        return tested

    @property
    def inconclusive(self) -> Mask:
        inconclusive: Mask = self.tally[2] > 0
        return inconclusive

    @property
    def unknown(self) -> Mask:
        """Pairs that neither knowledge nor a result has decided."""
        return self.unsettled & ~self.tested

    @property
    def unasked(self) -> Mask:
        return self.unknown & ~self.asked

    @cached_property
    def measured(self) -> Floats | None:
        return self.measurements.features(self.names) if self.measurements else None

    @cached_property
    def evidence(self) -> Evidence:
        cited = self._cited(revision for revisions in self.revisions for revision in revisions)
        present, absent = self.tally[:2] * self.unsettled
        return Evidence(
            self.variables,
            self.judged,
            present,
            absent,
            *self.constraints,
            cited,
            self.error_rate,
            self.measured,
        )

    def fit_after(self, revisions: Sequence[Revision]) -> belief.Fit:
        cited = self.evidence.cited | self._cited(revisions)
        return belief.fit(
            replace(self.evidence, judged=revised(self.judged, revisions), cited=cited)
        )

    @cached_property
    def coefficients(self) -> belief.Fit:
        return self.fit or belief.fit(self.evidence)

    @cached_property
    def chances(self) -> Floats:
        """Each edge's probability under the calibrated belief."""
        return belief.probabilities(self.coefficients, self.evidence)

    @cached_property
    def signed(self) -> Floats:
        """Each pair's confidence from -100 to 100; NaN for a pair that has none."""
        if self.calibrated:
            signed = as_signed(self.chances)
        else:
            required, forbidden = self.constraints
            signed = np.select(
                [required, forbidden, self.tally[0] > 0, self.tally[1] > 0],
                [CERTAIN, -CERTAIN, CERTAIN, -CERTAIN],
                self.judged,
            )
        np.fill_diagonal(signed, np.nan)
        return signed

    def confidences(self, edges: Collection[Edge]) -> list[float]:
        """Entries of `signed`. A few are quicker to work out alone than with all the others."""
        cells = map(self.cell, edges)
        if not self.calibrated or len(edges) > 5:
            return [float(self.signed[cell]) for cell in cells]
        chances = (belief.probability(self.coefficients, self.evidence, *cell) for cell in cells)
        return [as_signed(chance) for chance in chances]

    @cached_property
    def predicted(self) -> Mask:
        if self.calibrated:
            return belief.prediction(self.chances, self.evidence)[0]
        return self.signed >= 0

    def standing(self, edge: Edge) -> str:
        """One word on how the edge is known."""
        cell = self.cell(edge)
        required, forbidden = self.constraints
        if required[cell] or forbidden[cell]:
            return "required" if required[cell] else "forbidden"
        present, absent, inconclusive = self.tally[:, cell[0], cell[1]]
        if self.predicted[cell]:
            return "confirmed" if present > absent else "predicted"
        if absent > present:
            return "refuted"
        return "inconclusive" if inconclusive or present else "untested"

    def cycles(self) -> list[list[str]]:
        return cycles(self.edges(self.predicted))

    def prediction(self) -> list[dict[str, str | float]]:
        """The predicted edges as plain data."""
        return [
            {
                **edge._asdict(),
                "confidence": round(float(self.signed[self.cell(edge)]), 2),
                "status": self.standing(edge),
            }
            for edge in self.edges(self.predicted)
        ]

    @cached_property
    def outlook(self) -> belief.Outlook:
        """How good the prediction is expected to be, by a fixed seed so that it reads the same."""
        return belief.outlook(self.coefficients, self.evidence, np.random.default_rng(0))

    def describe(self, variables: Sequence[Variable]) -> None:
        """Add the new variables and correct the known ones, whose pairs must be asked again."""
        by_name = {variable.name: variable for variable in self.variables}
        reworded = [
            self.index[new.name]
            for new in variables
            if new.description != by_name.get(new.name, new).description
        ]
        by_name |= {variable.name: variable for variable in variables}
        added = len(by_name) - len(self.variables)
        self.variables = list(by_name.values())
        self.guessed = np.pad(self.guessed, (0, added), constant_values=np.nan)
        self.asked = np.pad(self.asked, (0, added))
        self.asked[reworded, :] = self.asked[:, reworded] = False
        self._outdate()

    def constrain(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._outdate()

    def measure(self, measurements: Observations) -> None:
        self.measurements = measurements
        self._outdate()

    def guess(self, guesses: Confidences) -> None:
        """A new first guess for these pairs replaces all that the judge said of them before."""
        sources, targets, _ = guesses.arrays()
        self.asked[sources, targets] = True
        fresh = revised(np.full_like(self.guessed, np.nan), [guesses])
        answered = ~np.isnan(fresh)
        self.guessed = np.where(answered, fresh, self.guessed)
        self.revisions = [[r.without(answered) for r in round_] for round_ in self.revisions]
        self._outdate()

    def add_results(self, results: Sequence[Result]) -> None:
        self._count(self.tally, results, 1)
        self.results.extend(results)
        self._forget_belief()

    def annotate(self, id_: int, note: str) -> None:
        at = bisect_left(self.results, id_, key=lambda result: result.id)
        self.results[at] = self.results[at]._replace(note=note)

    def withdraw(self, ids: Collection[int], *, fitted: bool) -> None:
        """Drop these results, and the revisions whose prompts cited them."""
        gone = set(ids)
        dropped = [result for result in self.results if result.id in gone]
        self._count(self.tally, dropped, -1)
        self.withdrawn.extend(dropped)
        self.results = [result for result in self.results if result.id not in gone]
        if fitted:
            self.revisions = [
                [revision for revision in revisions if gone.isdisjoint(revision.cites)]
                for revisions in self.revisions
            ]
            self._outdate()
        self._forget_belief()

    def update(self, revisions: Sequence[Revision], fit: belief.Fit | None) -> None:
        if revisions:
            self.judged = revised(self.judged, revisions)
            self.revisions.append(list(revisions))
        self.fit = fit
        self._forget_belief("coefficients")

    def _count(self, tally: Ints, results: Iterable[Result], change: int) -> None:
        index = self.index
        for _, _, source, target, present, _, _ in results:
            tally[_OUTCOMES.index(present), index[source], index[target]] += change

    def _cited(self, revisions: Iterable[Revision]) -> Mask:
        cited = np.zeros_like(self.asked)
        if ids := {cite for revision in revisions for cite in revision.cites}:
            for result in self.results:
                if result.id in ids:
                    cited[self.cell(result.edge)] = True
        return cited

    def _forget_belief(self, *others: str) -> None:
        if self.fit is None:
            others = (*others, "coefficients")
        for name in ("tested", "evidence", "chances", "signed", "predicted", "outlook", *others):
            self.__dict__.pop(name, None)

    def _outdate(self) -> None:
        self.fit = None
        self._forget_belief(
            "names", "index", "judged", "constraints", "unsettled", "tally", "measured"
        )
