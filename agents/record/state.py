"""Where a study stands: the fold of its events. Folding calls no model."""

from itertools import takewhile
from typing import Literal

from pydantic import BaseModel, Field

from igda.agents.record import events
from igda.agents.settings import EMBEDDED, RECORDED, Settings
from igda.graphs.confidence import ConfidenceGraph, Result
from igda.graphs.knowledge import Costs
from igda.graphs.variables import Edge, Experiment

Step = Literal["first_guess", "select", "experiment", "local_update"]

_TRIAL_RESULTS = 25


class StudyState(BaseModel):
    settings: Settings = Settings()
    prior: str | None = None
    fingerprint: str = ""
    graph: ConfidenceGraph = Field(default_factory=ConfidenceGraph)
    costs: Costs = Costs()
    guessed_by: list[str] = []
    guessed_with: Settings = Settings()
    """The settings of the first guess."""
    round: int = 1
    """The round that a result told now would join."""
    rounds_done: int = 0
    """Rounds that are closed and updated."""
    proposals: list[events.Proposal] | None = None
    """None until this round's experiments are selected."""
    results_told: int = 0
    results_fitted: int = 0
    """How many of them the last update knew of."""

    @property
    def first_judge(self) -> str:
        return self.settings.model or (RECORDED if self.prior else EMBEDDED)

    @property
    def update_judge(self) -> str:
        return self.settings.update_model or self.first_judge

    @property
    def has_first_guess(self) -> bool:
        """Knowledge that settles every pair leaves nothing to guess."""
        return bool(self.guessed_by) or not self.graph.unasked.any()

    def results_of(self, round_: int) -> list[Result]:
        recent = takewhile(lambda result: result.round >= round_, reversed(self.graph.results))
        return [result for result in recent if result.round == round_][::-1]

    def open_experiments(self) -> list[Experiment]:
        answered = {(result.source, result.target) for result in self.results_of(self.round)}
        index, unsettled = self.graph.index, self.graph.unsettled
        return [
            Experiment.of(Edge(source, target), confidence, reason)
            for source, target, confidence, reason in self.proposals or []
            if (source, target) not in answered and unsettled[index[source], index[target]]
        ]

    def next_step(self) -> Step | None:
        if self.graph.unasked.any():
            return "first_guess"
        if self.rounds_done + 1 < self.round:
            return "local_update"
        if self.proposals is None:
            return "select"
        return "experiment" if self.proposals or self.results_of(self.round) else None

    def is_waiting(self) -> bool:
        """Whether the machine has nothing to do until someone tells it a result."""
        step = self.next_step()
        return step is None or (step == "experiment" and bool(self.open_experiments()))

    def has_reached(self, rounds: int | None, target: float | None) -> bool:
        if rounds is not None and self.rounds_done >= rounds:
            return True
        if target is None or self.results_of(self.round):
            return False
        # Until some results have tried it, a confident judge looks like a good one.
        enough = min(_TRIAL_RESULTS, self.graph.unsettled.sum() / 10)
        return bool(self.graph.tested.sum() >= enough) and self.graph.outlook.f1.mean >= target

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self.settings, self.prior = event.settings, event.prior
                self.guessed_with, self.fingerprint = event.settings, event.fingerprint
                self.graph.calibrated = event.calibrated
                self.graph.error_rate = event.settings.error_rate
            case events.Configured(settings=new):
                if (new.per_round, new.batch) != (self.settings.per_round, self.settings.batch):
                    self._reselect_unless_begun()
                self.settings = new
                if not self.guessed_by:
                    self.guessed_with = new
            case events.Described():
                self.graph.describe(event.variables)
            case events.Constrained():
                self.graph.constrain(event.knowledge)
            case events.Costed():
                self.costs = event.costs
                self._reselect_unless_begun()
            case events.Measured():
                self.graph.measure(event.measurements)
                self._reselect_unless_begun()
            case events.Guessed():
                self.graph.guess(event.guesses)
                self.guessed_by = list(dict.fromkeys([*self.guessed_by, event.judge]))
            case events.Proposed():
                self.proposals = event.proposals
            case events.Told():
                numbered = enumerate(event.results, self.results_told + 1)
                self.graph.add_results([Result(id_, self.round, *row) for id_, row in numbered])
                self.results_told += len(event.results)
            case events.Noted():
                self.graph.annotate(event.id, event.note)
            case events.Withdrawn():
                self.graph.withdraw(event.ids, fitted=min(event.ids) <= self.results_fitted)
            case events.Closed():
                self.round += 1
                self.proposals = None
            case events.Updated():
                self.graph.update(event.revisions, event.fit)
                self.rounds_done += 1
                self.results_fitted = self.results_told
        if isinstance(event, events.Described | events.Constrained | events.Withdrawn):
            # A study that had nothing left to ask may have something now.
            self.proposals = self.proposals or None

    def _reselect_unless_begun(self) -> None:
        if not self.results_of(self.round):
            self.proposals = None
