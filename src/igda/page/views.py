"""All that the page shows, as plain data. Safe to call from many threads; calls no model."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from igda.agents import spending
from igda.agents.record.state import StudyState
from igda.graphs.arrays import Floats
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import MAX_PERTURBED_VARIABLES
from igda.graphs.judgements import CERTAIN
from igda.graphs.scales import WHY_UNDER_HALF, readable
from igda.page.placement import placement
from igda.page.traces import Traces
from igda.page.wording import for_the_page
from igda.reports import status

if TYPE_CHECKING:
    from igda.study import Study

_FEWEST_ROUNDS_KEPT = 24
_CELLS_KEPT = 1_000_000


class Views:
    def __init__(self, study: "Study") -> None:
        self._study = study
        self.traces = Traces(study.calls)
        self._placed: tuple[object, dict[str, Any]] = None, {}
        self._charted: dict[int, dict[str, Any]] = {}

    def overview(self, weighed: StudyState | None = None) -> dict[str, Any]:
        """The record as it stands. What is believed comes from `weighed`, which may lag behind."""
        weighed = weighed or self._study.weighed()
        state = self._study.state
        if weighed.belief is state.belief:
            weighed = state
        is_small = len(state.evidence.variables) <= MAX_PERTURBED_VARIABLES
        report = status.of(state, self._study.calls.usage(), weighed)
        report.warning = report.warning and for_the_page(report.warning)
        return {
            "title": self._study.name,
            "position": state.position,
            "domain": state.settings.domain,
            "warning": status.warning(state),
            "variables": [variable.model_dump() for variable in state.evidence.variables],
            "status": report.model_dump(),
            "why_under_half": WHY_UNDER_HALF,
            "weighing": weighed is not state,
            "takes_perturbations": state.belief.weighs_perturbations and is_small,
            "experiments": spending.priced(state),
            "results": [result.as_row() for result in state.evidence.results],
            "results_told": state.last_result_id,
            "rounds": list(range(len(state.predictions))),
            "frame": frame(weighed, round_ended=False),
            "placement": self._steady_placement(weighed),
        }

    def frame(self, round_: int) -> dict[str, Any]:
        for state in self._study.round_ends():
            if state.rounds_done == round_:
                return frame(state, round_ended=True)
        raise IgdaError(f"Round {round_} has not ended.")

    def progress(self) -> list[dict[str, Any]]:
        """How the study stood at the end of each round. That never changes, so it is kept."""
        state = self._study.state
        wanted = kept_rounds(state)
        if missing := wanted - self._charted.keys():
            past = (each for each in self._study.round_ends() if each.rounds_done in missing)
            self._charted = self._charted | {each.rounds_done: _figures(each) for each in past}
        scores = {number: score._asdict() for number, score in state.scores.items()}
        return [
            {"round": number, **self._charted[number], "score": scores.get(number)}
            for number in sorted(wanted & self._charted.keys())
        ]

    def _steady_placement(self, state: StudyState) -> dict[str, Any]:
        """Variables stay where they are while a round's results come in."""
        occasion = (len(state.evidence.variables), state.rounds_done, state.round in state.proposed)
        if (placed := self._placed)[0] != occasion:
            self._placed = placed = occasion, placement(state)
        return placed[1]


def frame(state: StudyState, *, round_ended: bool) -> dict[str, Any]:
    """The whole graph at one moment.

    Pair (i, j) is cell i * size + j. A cell that `standings` lacks is untested. `signs` is None
    where no pair has one, and for a round that has ended, whose signs are not recorded.
    """
    evidence, belief = state.evidence, state.belief
    marked = belief.predicted | (evidence.times_tested > 0) | evidence.required | evidence.forbidden
    recent = evidence.results_of(state.rounds_done) if round_ended else ()
    has_signs = not round_ended and belief.signs.any()
    confidences = _as_read(state).ravel().tolist()
    return {
        "round": state.rounds_done if round_ended else None,
        "size": len(evidence.variables),
        "confidences": [None if math.isnan(c) else round(c) for c in confidences],
        "signs": belief.signs.ravel().tolist() if has_signs else None,
        "standings": dict(
            zip(map(str, np.flatnonzero(marked)), belief.standings(marked), strict=True)
        ),
        "tested": [result.as_row() for result in recent],
    }


def _as_read(state: StudyState) -> Floats:
    """Confidences that, as whole numbers, read as the unrounded ones do. 99 reads as >99%."""
    confidences = readable(state.belief.confidences, state.evidence, state.method.scale)
    if state.method.scale == "confidence":
        return confidences
    ends = np.sign(confidences) * np.where(abs(confidences) == CERTAIN, CERTAIN, 99)
    return np.where(abs(confidences) > 98, ends, 2 * np.rint(confidences / 2))


def kept_rounds(state: StudyState) -> set[int]:
    """Every round, or evenly spaced ones where a long study of a large graph would be slow."""
    most = max(_FEWEST_ROUNDS_KEPT, min(400, _CELLS_KEPT // state.evidence.asked.size))
    # The step only ever doubles, so that rounds worked out earlier stay in use.
    step = 1 << (state.rounds_done // (most + 1)).bit_length()
    return {*range(0, state.rounds_done, step), state.rounds_done}


def _figures(state: StudyState) -> dict[str, Any]:
    evidence, outlook = state.evidence, state.belief.outlook
    return {
        "present": int(evidence.found.sum()),
        "absent": int(evidence.refuted.sum()),
        "perturbations": sum(bool(result.outcome) for result in evidence.perturbed),
        "edges": int(state.belief.predicted.sum()),
        "expected": outlook and outlook.model_dump(),
        "judge_record": status.judge_record(evidence).model_dump(),
    }
