"""What a study's experiments cannot show, and results that look misread."""

from collections.abc import Iterator, Mapping

import numpy as np
from pydantic import BaseModel

from igda.agents.record.state import StudyState
from igda.graphs.arrays import Mask
from igda.graphs.belief.base import Hidden
from igda.graphs.errors import some
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import listed
from igda.graphs.outcomes import contradicts, word_for
from igda.graphs.variables import Variable

_FEWEST_SHORTCUTS = 5


class Unresolved(BaseModel):
    """A doubtful edge that no allowed perturbation can tell from a path."""

    source: str
    target: str
    probability: float
    path: list[str]
    experiment: str
    """The one that would settle it."""
    obstacle: str

    def __str__(self) -> str:
        return (
            f"A direct effect of {self.source} on {self.target} ({self.probability:.0%} likely) "
            f"cannot be told from one through {listed(self.path[1:-1])}, since {self.obstacle}. "
            "To settle it, "
            f"{self.experiment}, and read {self.target}."
        )


def unresolved(state: StudyState, among: Mask | None = None) -> list[Unresolved]:
    if state.settings.experiments != "perturbation" or not state.predictions:
        return []
    variables = {variable.name: variable for variable in state.evidence.variables}
    hold = state.settings.hold
    return [
        Unresolved(
            **each.edge._asdict(),
            probability=state.belief.probabilities[state.evidence.cell(each.edge)],
            path=each.path,
            experiment=str(each.experiment),
            obstacle=_obstacle(each, variables, hold),
        )
        for each in state.belief.hidden(hold, among)
    ]


def _obstacle(hidden: Hidden, variables: Mapping[str, Variable], hold: int) -> str:
    (source, target), held = hidden.edge, hidden.experiment.held
    if not variables[source].can_perturb:
        return f"{source} cannot be perturbed"
    if not variables[target].can_read:
        return f"{target} cannot be read"
    if loose := [name for name in held if not variables[name].can_hold]:
        return f"{listed(loose)} cannot be held"
    return f"at most {hold} may be held" if hold else "nothing may be held"


def total_effects(evidence: Evidence) -> str | None:
    """If A moves B and B moves C, then A moves C. So total effects are mostly shortcuts."""
    ends = np.flatnonzero((evidence.found | evidence.found.T).any(axis=0))
    found, decided = (pairs[np.ix_(ends, ends)] for pairs in (evidence.found, evidence.decided))
    has_path = found.astype(np.float32) @ found.astype(np.float32) > 0
    shortcuts = int((found & has_path).sum())
    if shortcuts < _FEWEST_SHORTCUTS or 2 * shortcuts <= max(
        found.sum(), (decided & has_path).sum()
    ):
        return None
    return (
        f"{shortcuts} of the {found.sum()} confirmed edges are shortcuts of confirmed paths, so "
        "these results look like total effects. An edge test asks whether an effect is direct, "
        "with the other variables held fixed. If you perturbed a variable and saw what moved, "
        "withdraw those results and tell them as perturbations: `igda tell STUDY --lower A B=down "
        "others=unchanged`. `igda set STUDY --experiments perturbation` proposes more of that kind."
    )


def news(before: StudyState, after: StudyState, *, of_a_sheet: bool, repeats: int) -> Iterator[str]:
    """What to say of the results that were just told, of which so many were told as repeats."""
    old, now = before.evidence, after.evidence
    told = {result.experiment_id: result.outcome for result in now.results_of(after.round)}
    for gone in now.withdrawn[len(old.withdrawn) :] if of_a_sheet else ():
        if gone.outcome is None or contradicts(gone.outcome, told.get(gone.experiment_id)):
            yield f"Replaced {gone.experiment}, which was {word_for(gone.outcome)}."
    done = {result.experiment: result.experiment_id for result in old.perturbed}
    again = [
        f"'{new.experiment}'"
        for new in now.perturbed
        if new.id > before.last_result_id
        and done.get(new.experiment, new.experiment_id) != new.experiment_id
        and not (of_a_sheet and new.asked_in)
    ]
    if repeats > after.last_result_id - before.last_result_id:
        yield (
            "A row that the study already holds for its round was not counted again. If it is a "
            "further run, tell it with its round left blank."
        )
    if again and not repeats:
        yield (
            f"Told before, so this counts as a repeat: {some(again)}. If you meant a correction, "
            "withdraw it, and tell it with --replace."
        )
    if (warning := total_effects(now)) and not total_effects(old):
        yield warning
