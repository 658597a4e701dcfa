"""The default belief, over whole signed graphs.

What moves after a perturbation depends on many edges at once. So the calibrated belief about each
pair, which holds all the other evidence, is the prior of a sampler that weighs the readings.
"""

import base64
from functools import cached_property, partial

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats, Mask
from igda.graphs.belief.base import PROGRESS, Belief, Hidden, Outlook, best_prediction
from igda.graphs.belief.calibrated import Calibrated
from igda.graphs.belief.outlook import outlook_of
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Perturbation, Result
from igda.graphs.perturbations.posterior import Posterior
from igda.graphs.perturbations.shortcuts import unresolved
from igda.graphs.perturbations.trials import Lab, Reading, Trial
from igda.graphs.variables import Edge

WAYS = {"up": 1, "down": -1}
FEWEST_SIGNS_FOR_A_HABIT = 8


class Samples(BaseModel):
    packed: str


class WholeGraph(Belief):
    has_outlook = True
    weighs_observations = True
    weighs_perturbations = True

    @cached_property
    def by_pair(self) -> Calibrated:
        belief = Calibrated(self.evidence)
        belief.fits = self.fits
        return belief

    @cached_property
    def trials(self) -> list[Trial]:
        return [
            _trial(result, self.evidence) for result in self.evidence.perturbed if result.outcome
        ]

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior.from_bytes(base64.b64decode(self.fitted(Samples, self._sample).packed))

    @cached_property
    def probabilities(self) -> Floats:
        return self.posterior.probabilities if self.trials else self.by_pair.probabilities

    @cached_property
    def apart_from_results(self) -> Floats:
        return self.by_pair.apart_from_results

    @cached_property
    def activating(self) -> Floats:
        """A sign follows the others' only once enough have been seen. Until then, that is noise."""
        seen = self._moved_together(Reading.UP, Reading.DOWN)
        if not seen.any():
            return self.by_pair.activating
        is_habit = (seen & (self.probabilities > 0.5)).sum() >= FEWEST_SIGNS_FOR_A_HABIT
        return np.where(seen | is_habit, self.posterior.activating, self.by_pair.activating)

    @cached_property
    def predicted(self) -> Mask:
        moved = self._moved_together(Reading.UP, Reading.DOWN, Reading.CHANGED)
        p = self.probabilities
        return best_prediction(p, self.by_pair.may_be_predicted(p) | moved)

    def outlook_within(self, part: Mask) -> Outlook | None:
        if not self.trials:
            return self.by_pair.outlook_within(part)
        scores = self.posterior.scores(self.predicted & part, part)
        return outlook_of(self.probabilities[part], self.predicted[part], *scores)

    def hidden(self, hold: int, among: Mask | None = None) -> list[Hidden]:
        names, variables = self.evidence.names, self.evidence.variables
        shortcuts = unresolved(self.probabilities, hold, self.lab(), among)
        return [
            Hidden(
                Edge(names[source], names[target]),
                [names[at] for at in path],
                Perturbation(
                    names[source], variables[source].direction, tuple(names[at] for at in held)
                ),
            )
            for source, target, path, held in shortcuts
        ]

    def lab(self, costs: dict[str, float] | None = None) -> Lab:
        variables = self.evidence.variables
        return Lab(
            can_perturb=np.array([each.can_perturb for each in variables]),
            can_hold=np.array([each.can_hold for each in variables]),
            can_read=np.array([each.can_read for each in variables]),
            directions=np.array([WAYS[each.direction] for each in variables]),
            costs=np.array([costs.get(each.name, 1.0) for each in variables]) if costs else None,
        )

    def _moved_together(self, *readings: Reading) -> Mask:
        """Pairs whose target read so in a trial where the source did too, or was perturbed."""
        pairs = np.zeros_like(self.evidence.asked)
        for trial in self.trials:
            moved = np.isin(trial.readings, readings)
            pairs[trial.variable] |= moved
            pairs |= np.outer(moved, moved)
        return pairs

    def _sample(self) -> Samples:
        from igda.graphs.perturbations.inference import infer  # numba is slow to load

        before, progress = self.by_pair, partial(PROGRESS.get(), "weighing the readings")
        tested = before.result_log_odds if self.evidence.error_rate else None
        posterior = infer(before.probabilities, before.activating, self.trials, 0, progress, tested)
        return Samples(packed=base64.b64encode(posterior.to_bytes()).decode())


def _trial(result: Result, evidence: Evidence) -> Trial:
    experiment, index = result.experiment, evidence.index
    assert isinstance(experiment, Perturbation)
    readings = np.full(len(index), Reading.NOT_READ, np.int8)
    for name, reading in result.readings.items():
        readings[index[name]] = Reading[reading.upper()]
    held = tuple(index[name] for name in experiment.held)
    return Trial(index[experiment.variable], WAYS[experiment.direction], held, readings)
