"""All that a belief may rest on, as one immutable value. The true graph is not part of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain
from typing import Self

import numpy as np

from igda.graphs.arrays import Floats, Ints, Mask, off_diagonal, positions
from igda.graphs.data.observations import Observations
from igda.graphs.experiments import Experiment, Perturbation, Result
from igda.graphs.judgements import Guesses, Revision, revised
from igda.graphs.knowledge import Knowledge
from igda.graphs.outcomes import SIGNS
from igda.graphs.variables import Edge, Variable

_LAYERS = {True: 0, "activates": 0, "inhibits": 0, False: 1, None: 2}
_SIGN_LAYER = 3
_PRESUMED_RIGHT = 18
"""Added to the results, so that a study's first two give an error rate of 5% if they disagree."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each `with_…` gives new evidence, which shares with the old whatever did not change."""

    stated_error_rate: float = 0
    variables: tuple[Variable, ...] = ()
    observations: Observations | None = None

    knowledge: Knowledge = field(default_factory=Knowledge)
    required: Mask = field(default_factory=lambda: off_diagonal(0))
    forbidden: Mask = field(default_factory=lambda: off_diagonal(0))

    asked: Mask = field(default_factory=lambda: off_diagonal(0))
    guessed: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """The judge's first confidences, from -100 to 100; NaN where it gave none."""
    guessed_signs: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """From -1 to 1; 0 where it gave none."""
    revisions: tuple[tuple[Revision, ...], ...] = ()
    """Those of each round that had any."""
    judged: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """The judge's latest confidences. A tested pair keeps the one from before its test."""

    by_round: tuple[tuple[Result, ...], ...] = ()
    """The results that stand. Kept by round, so that one more does not copy them all."""
    perturbed: tuple[Result, ...] = ()
    """Those of them that are of perturbations."""
    withdrawn: tuple[Result, ...] = ()
    tally: Ints = field(default_factory=lambda: np.zeros((4, 0, 0), np.int16))
    """For each pair: how many tests say present, absent and inconclusive, and their signs' sum."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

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
    def results(self) -> tuple[Result, ...]:
        """Oldest first."""
        return tuple(chain.from_iterable(self.by_round))

    def results_of(self, round_: int) -> tuple[Result, ...]:
        return self.by_round[round_] if round_ < len(self.by_round) else ()

    @cached_property
    def times_tested(self) -> Ints:
        return np.asarray(self.tally[:_SIGN_LAYER].sum(axis=0))

    @property
    def told_signs(self) -> Ints:
        """By how many results activates leads inhibits."""
        return np.asarray(self.tally[_SIGN_LAYER])

    @cached_property
    def lead(self) -> Ints:
        """By how many results present leads absent."""
        return np.asarray(self.tally[0] - self.tally[1])

    @property
    def found(self) -> Mask:
        return self.lead > 0

    @property
    def refuted(self) -> Mask:
        return self.lead < 0

    @property
    def decided(self) -> Mask:
        return self.found | self.refuted

    @cached_property
    def tested(self) -> Mask:
        """Pairs with a conclusive result, even if their repeats are tied."""
        return np.asarray(self.tally[:2].any(axis=0))

    @property
    def tied(self) -> Mask:
        """Pairs that as many results call present as absent."""
        return np.asarray(self.tested & (self.lead == 0))

    @cached_property
    def error_rate(self) -> float:
        """The chance that a result is wrong.

        Repeats that disagree disprove a stated 0. It is then the share that must be wrong.
        """
        if self.stated_error_rate or not (outvoted := np.minimum(*self.tally[:2]).sum()):
            return self.stated_error_rate
        return float(outvoted / (self.tally[:2].sum() + _PRESUMED_RIGHT))

    @cached_property
    def certain(self) -> Mask:
        """Pairs that are settled by the knowledge, or by results that cannot be wrong."""
        return np.asarray(~self.unsettled | (self.decided & (self.error_rate == 0)))

    @property
    def inconclusive(self) -> Mask:
        return np.asarray(self.tally[2] > 0)

    @cached_property
    def unsettled(self) -> Mask:
        """Pairs that the knowledge leaves open."""
        return off_diagonal(len(self.variables)) & ~self.required & ~self.forbidden

    @cached_property
    def unknown(self) -> Mask:
        return self.unsettled & ~self.tested

    @property
    def unasked(self) -> Mask:
        return self.unknown & ~self.asked

    def is_possible(self, experiment: Experiment) -> bool:
        """Whether the lab can do it, and it is not settled by the knowledge."""

        def variable(name: str) -> Variable:
            return self.variables[self.index[name]]

        if isinstance(experiment, Edge):
            return bool(self.testable[self.cell(experiment)])
        perturbed, fixed = variable(experiment.variable), {experiment.variable, *experiment.held}
        return (
            perturbed.can_perturb
            and perturbed.direction == experiment.direction
            and all(variable(name).can_hold for name in experiment.held)
            and any(each.can_read and each.name not in fixed for each in self.variables)
        )

    @cached_property
    def testable(self) -> Mask:
        sources = [variable.can_perturb for variable in self.variables]
        targets = [variable.can_read for variable in self.variables]
        return np.asarray(self.unsettled & np.outer(sources, targets))

    @cached_property
    def cited(self) -> Mask:
        """Pairs whose result the judge has seen, and has worked into its other answers."""
        cited = np.zeros(self.asked.shape, bool)
        if ids := {id_ for revision in chain(*self.revisions) for id_ in revision.cites}:
            for result in self.results:
                if result.id in ids:
                    cited[self.cell(result.edge)] = True
        return cited

    @cached_property
    def observed(self) -> Floats | None:
        """What the observations say of each pair: k×n×n, NaN where they say nothing."""
        return self.observations.features(self.names) if self.observations else None

    def with_variables(self, variables: Sequence[Variable]) -> Self:
        """Adds the new ones and corrects the known ones, whose pairs must then be asked again."""
        by_name = {variable.name: variable for variable in (*self.variables, *variables)}
        grow = (0, len(by_name) - len(self.variables))
        reworded = [old.description != by_name[old.name].description for old in self.variables]
        return replace(
            self,
            variables=tuple(by_name.values()),
            asked=np.pad(self.asked & ~np.logical_or.outer(reworded, reworded), grow),
            guessed=np.pad(self.guessed, grow, constant_values=np.nan),
            guessed_signs=np.pad(self.guessed_signs, grow),
            judged=np.pad(self.judged, grow, constant_values=np.nan),
            tally=np.pad(self.tally, ((0, 0), grow, grow)),
        ).with_knowledge(self.knowledge)

    def with_error_rate(self, stated: float) -> Self:
        return self if stated == self.stated_error_rate else replace(self, stated_error_rate=stated)

    def with_knowledge(self, knowledge: Knowledge) -> Self:
        required, forbidden = knowledge.masks(self.names)
        return replace(self, knowledge=knowledge, required=required, forbidden=forbidden)

    def with_observations(self, observations: Observations) -> Self:
        return replace(self, observations=observations)

    def with_guesses(self, guesses: Guesses) -> Self:
        """A new first guess for a pair replaces all that the judge said of it before."""
        sources, targets, _ = guesses.arrays()
        asked = self.asked.copy()
        asked[sources, targets] = True
        fresh = revised(np.full_like(self.guessed, np.nan), [guesses])
        answered = ~np.isnan(fresh)
        signs = self.guessed_signs.copy()
        signs[sources, targets] = guesses.signs or 0
        return replace(
            self,
            asked=asked,
            guessed=np.where(answered, fresh, self.guessed),
            guessed_signs=np.where(answered, signs, self.guessed_signs),
            revisions=tuple(tuple(r.without(answered) for r in each) for each in self.revisions),
            judged=np.where(answered, fresh, self.judged),
        )

    def with_revisions(self, revisions: Sequence[Revision]) -> Self:
        if not revisions:
            return self
        judged = revised(self.judged, revisions)
        return replace(self, revisions=(*self.revisions, tuple(revisions)), judged=judged)

    def with_results(self, results: Sequence[Result]) -> Self:
        """All of them are of one round, and no result so far is of a later one."""
        round_ = results[0].round
        earlier = (*self.by_round, *[()] * (round_ - len(self.by_round)))[:round_]
        by_round = (*earlier, (*self.results_of(round_), *results))
        perturbed = (
            *self.perturbed,
            *(r for r in results if isinstance(r.experiment, Perturbation)),
        )
        return replace(
            self, by_round=by_round, perturbed=perturbed, tally=self._counted(results, 1)
        )

    def with_note(self, id_: int, note: str) -> Self:
        perturbed = tuple(r._replace(note=note) if r.id == id_ else r for r in self.perturbed)
        by_round = self._edited({id_}, lambda old: [old._replace(note=note)])
        return replace(self, by_round=by_round, perturbed=perturbed)

    def without(self, ids: Collection[int]) -> Self:
        """Drops these results, and the revisions whose prompts cited them."""
        gone = set(ids)
        dropped = [result for result in self.results if result.id in gone]
        kept = tuple(tuple(r for r in each if gone.isdisjoint(r.cites)) for each in self.revisions)
        return replace(
            self,
            by_round=self._edited(gone, lambda _: []),
            perturbed=tuple(result for result in self.perturbed if result.id not in gone),
            withdrawn=(*self.withdrawn, *dropped),
            tally=self._counted(dropped, -1),
            revisions=kept,
            judged=self.judged if kept == self.revisions else reduce(revised, kept, self.guessed),
        )

    def _edited(
        self, ids: Collection[int], edit: Callable[[Result], list[Result]]
    ) -> tuple[tuple[Result, ...], ...]:
        first, last = min(ids), max(ids)
        return tuple(
            tuple(new for old in results for new in (edit(old) if old.id in ids else [old]))
            if results and results[0].id <= last and first <= results[-1].id
            else results
            for results in self.by_round
        )

    def _counted(self, results: Sequence[Result], change: int) -> Ints:
        index, tally = self.index, self.tally.copy()
        tests = [
            (index[edge[0]], index[edge[1]], _LAYERS[outcome], SIGNS.get(outcome, 0))
            for _, _, _, edge, outcome, _, _ in results
            if isinstance(edge, Edge) and not isinstance(outcome, dict)
        ]
        sources, targets, layers, signs = np.array(tests, np.int16).reshape(-1, 4).T
        np.add.at(tally, (layers, sources, targets), change)
        np.add.at(tally[_SIGN_LAYER], (sources, targets), change * signs)
        return tally
