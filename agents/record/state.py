"""Where a study stands: the fold of its events, as an immutable value. Folding calls no model."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from igda.agents.record import events
from igda.agents.settings import Settings
from igda.graphs.belief import Belief
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import EdgeTest, Experiment, Proposed
from igda.graphs.knowledge import Costs
from igda.graphs.metrics import Score
from igda.graphs.spending import ROUNDING, Bill
from igda.graphs.variables import Edge

if TYPE_CHECKING:
    from igda.agents.methods import Method
    from igda.agents.parts import Parts

Due = Literal["first_guess", "select", "experiment", "local_update"]

_SHAPE_A_ROUND = ("experiments", "hold", "per_round", "batch", "budget", "focus", "error_rate")


@dataclass(frozen=True, eq=False)
class StudyState:
    parts: "Parts"
    """The methods and judges that the settings can name."""
    position: int = 0
    """How many events it holds."""
    settings: Settings = field(default_factory=Settings)
    prior: str | None = None
    fingerprint: str = ""
    belief: Belief = field(default_factory=lambda: Belief(Evidence()))
    """Made anew when the evidence changes. It works nothing out until it is asked."""
    costs: Costs = field(default_factory=Costs)
    guessed_by: tuple[str, ...] = ()
    guessed_with: Settings = field(default_factory=Settings)
    """The settings of the first guess."""
    round: int = 1
    """The round that a result told now would join."""
    rounds_done: int = 0
    """Rounds that are closed and updated."""
    proposed: Mapping[int, list[events.Proposal]] = field(default_factory=dict)
    """By round. The current one is missing until its experiments are selected."""
    batches: Mapping[int, str] = field(default_factory=dict)
    """The setting `batch` as each round was proposed, which decides what its results cost."""
    predictions: tuple[events.Predicted, ...] = ()
    scores: Mapping[int, Score] = field(default_factory=dict)
    last_experiment_id: int = 0
    last_result_id: int = 0

    @property
    def evidence(self) -> Evidence:
        return self.belief.evidence

    @property
    def method(self) -> "Method":
        return self.parts.method(self.settings.method)

    @property
    def has_first_guess(self) -> bool:
        """Knowledge that settles every pair leaves nothing to guess."""
        return bool(self.guessed_by) or not self.evidence.unasked.any()

    @property
    def has_results_this_round(self) -> bool:
        return bool(self.evidence.results_of(self.round))

    @cached_property
    def open_proposals(self) -> list[events.Proposal]:
        evidence = self.evidence
        answered = {result.experiment_id for result in evidence.results_of(self.round)}
        return self.affordable(
            proposal
            for proposal in self.proposed.get(self.round, [])
            if proposal.id not in answered and self.can_do(proposal.experiment)
        )

    @cached_property
    def bill(self) -> Bill:
        """For the results that stand, at today's costs. Add only to a copy."""
        bill = Bill(self.costs)
        for result in self.evidence.results:
            bill.add(result.experiment, self.batch_of(result.asked_in or result.round))
        return bill

    @property
    def budget_left(self) -> float:
        budget = self.settings.budget
        return math.inf if budget is None else max(budget * (1 + ROUNDING) - self.bill.total, 0)

    @property
    def can_spend(self) -> bool:
        return self.settings.budget is None or self.bill.total < self.settings.budget

    def batch_of(self, round_: int) -> int | None:
        """The round itself, if its edge tests share their sources' interventions."""
        is_open = round_ == self.round and round_ not in self.proposed
        batch = self.settings.batch if is_open else self.batches.get(round_)
        return round_ if batch == "source" else None

    def affordable(self, proposals: Iterable[events.Proposal]) -> list[events.Proposal]:
        """Those that what is left can pay for, taken in their order."""
        if self.settings.budget is None:
            return list(proposals)
        bill, batch, left = self.bill.copy(), self.batch_of(self.round), self.budget_left
        kept = []
        for proposal in proposals:
            if bill.price(proposal.experiment, batch) <= left:
                left -= bill.add(proposal.experiment, batch)
                kept.append(proposal)
        return kept

    def can_do(self, experiment: Experiment) -> bool:
        held = () if isinstance(experiment, Edge) else experiment.held
        return len(held) <= self.settings.hold and self.evidence.is_possible(experiment)

    def open_experiments(self) -> list[Proposed]:
        return list(map(self._as_proposed, self.open_proposals))

    @cached_property
    def due(self) -> Due | None:
        """The first step that the record lacks; None when nothing is left to ask."""
        if self.evidence.unasked.any() or not self.predictions:
            return "first_guess"
        if len(self.predictions) < self.round:
            return "local_update"
        if self.round not in self.proposed:
            return "select"
        return "experiment" if self.proposed[self.round] or self.has_results_this_round else None

    @property
    def is_waiting(self) -> bool:
        """Whether the machine has nothing to do until someone tells it a result."""
        return self.due is None or (self.due == "experiment" and bool(self.open_proposals))

    def after(self, event: events.Event) -> Self:
        changed, evidence = self._changed_by(event), self._evidence_after(event)
        if evidence is not self.evidence:
            method = self.parts.method(changed.get("settings", self.settings).method)
            changed["belief"] = method.belief(evidence)
            if isinstance(event, events.Noted):
                changed["belief"].fits = self.belief.fits  # a note changes no fit
        if self._calls_for_a_new_selection(event):
            changed["proposed"] = {n: each for n, each in self.proposed.items() if n != self.round}
        return replace(self, position=self.position + 1, **changed)

    def _as_proposed(self, proposal: events.Proposal) -> Proposed:
        _, experiment, confidence, reason, mediators, expected = proposal
        if isinstance(experiment, Edge):
            return EdgeTest.of(experiment, confidence, reason, mediators)
        fixed = {experiment.variable, *experiment.held}
        read = tuple(v.name for v in self.evidence.variables if v.can_read and v.name not in fixed)
        return replace(experiment, reason=reason, expected=expected or {}, read=read)

    def _evidence_after(self, event: events.Event) -> Evidence:
        evidence = self.evidence
        match event:
            case events.Started():
                return Evidence(event.settings.error_rate)
            case events.Configured():
                return evidence.with_error_rate(event.settings.error_rate)
            case events.Described():
                return evidence.with_variables(event.variables)
            case events.Constrained():
                return evidence.with_knowledge(event.knowledge)
            case events.Observed():
                return evidence.with_observations(event.observations)
            case events.Guessed():
                return evidence.with_guesses(event.guesses)
            case events.Told():
                return evidence.with_results(event.results)
            case events.Noted():
                return evidence.with_note(event.id, event.note)
            case events.Withdrawn():
                return evidence.without(event.ids)
            case events.Updated():
                return evidence.with_revisions(event.revisions)
        return evidence

    def _changed_by(self, event: events.Event) -> dict[str, Any]:
        match event:
            case events.Started(settings=new, prior=prior, fingerprint=digest):
                return {"settings": new, "guessed_with": new, "prior": prior, "fingerprint": digest}
            case events.Configured(settings=new):
                guessed_with = self.guessed_with if self.guessed_by else new
                return {"settings": new, "guessed_with": guessed_with}
            case events.Costed():
                return {"costs": event.costs}
            case events.Guessed():
                return {"guessed_by": tuple(dict.fromkeys((*self.guessed_by, event.judge)))}
            case events.Proposed(proposals=new):
                last = max([self.last_experiment_id, *(proposal.id for proposal in new)])
                return {
                    "proposed": {**self.proposed, self.round: new},
                    "batches": {**self.batches, self.round: self.settings.batch},
                    "last_experiment_id": last,
                }
            case events.Told(results=new):
                last = max(self.last_experiment_id, *(result.experiment_id for result in new))
                return {"last_result_id": new[-1].id, "last_experiment_id": last}
            case events.Closed():
                return {"round": self.round + 1}
            case events.Updated():
                return {"rounds_done": self.rounds_done + 1}
            case events.Predicted():
                return {"predictions": (*self.predictions, event)}
            case events.Scored():
                return {"scores": {**self.scores, event.round: event.score}}
        return {}

    def _calls_for_a_new_selection(self, event: events.Event) -> bool:
        match event:
            case events.Configured(settings=new):
                old = self.settings
                differs = any(getattr(new, name) != getattr(old, name) for name in _SHAPE_A_ROUND)
                is_empty = not self.proposed.get(self.round)
                return differs and (is_empty or not self.has_results_this_round)
            case events.Costed() | events.Observed():
                return not self.has_results_this_round
            case events.Described() | events.Constrained() if self.settings.experiments != "edge":
                return not (self.has_results_this_round and self.proposed.get(self.round))
            case events.Described() | events.Constrained() | events.Withdrawn():
                # A study that had nothing left to ask may have something now.
                return not self.proposed.get(self.round)
        return False
