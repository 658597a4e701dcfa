"""Where a study stands, and whether it is worth going on."""

import numpy as np
from pydantic import BaseModel

from igda.agents import spending
from igda.agents.record.calls import Usage
from igda.agents.record.state import StudyState
from igda.agents.spending import Spending
from igda.graphs import focus
from igda.graphs.belief import Outlook
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import EdgeTest, Kind, Perturbation
from igda.graphs.focus import FocusOutlook
from igda.graphs.scales import Scale
from igda.reports import limits, surprises


class JudgeRecord(BaseModel):
    """What the judge said of the tested pairs before their tests, and how often it was right."""

    said_yes: int
    right_yes: int
    said_no: int
    right_no: int


class NextRound(BaseModel):
    """What the open experiments are expected to bring."""

    edges_found: float
    mistakes_mended: float
    f1_gain: float


class Status(BaseModel):
    method: str
    scale: Scale
    """On which people read how likely an edge is."""
    judge: str
    experiments: Kind
    """The kind that it proposes."""
    data: str | None
    """What was matched and left out of the table of measurements."""
    variables: int
    pairs: int
    round: int
    rounds_done: int
    open: int
    due: str | None
    """A step that is still to be finished, by the next `ask`, `tell` or `run`."""
    ending: str | None
    """Why nothing is proposed, where the budget or the focus is the cause."""
    spending: Spending | None
    present: int
    absent: int
    inconclusive: int
    perturbations: int
    perturbed: int
    """The variables that those perturbed."""
    settled: int
    """Pairs that prior knowledge decides."""
    unjudged: int
    """Untested pairs for which the judge gave no answer."""
    edges: int
    edges_under_half: int
    """Those of the graph that are under 50% likely."""
    cycles: list[list[str]]
    judge_record: JudgeRecord
    expected: Outlook | None
    stated_error_rate: float
    error_rate: float
    """By which edge tests are weighed. Repeats that disagree raise it from a stated 0."""
    if_fallible: surprises.IfFallible | None
    """Given where `expected` takes every edge test as right."""
    surprising: list[surprises.Surprise]
    focus: FocusOutlook | None
    next_round: NextRound | None
    unresolved: list[limits.Unresolved]
    warning: str | None
    usage: Usage
    cost: float | None


def of(state: StudyState, usage: Usage, weighed: StudyState | None = None) -> Status:
    """Given an earlier state that is already `weighed`, what is believed comes from that."""
    weighed = weighed or state
    evidence, belief = state.evidence, weighed.belief
    size = len(evidence.variables)
    done = [r.experiment for r in evidence.perturbed if r.outcome]
    outlook = belief.outlook if state.has_first_guess else None
    doubts = surprises.of(weighed)
    return Status(
        method=state.settings.method,
        scale=state.method.scale,
        judge=judges(state),
        experiments=state.settings.experiments,
        data=evidence.observations.summary() if evidence.observations else None,
        variables=size,
        pairs=size * (size - 1),
        round=state.round,
        rounds_done=state.rounds_done,
        open=len(state.open_proposals),
        due=None if state.is_waiting else state.due,
        ending=spending.ending(state),
        spending=spending.of(state),
        present=evidence.found.sum(),
        absent=evidence.refuted.sum(),
        inconclusive=((evidence.times_tested > 0) & ~evidence.decided).sum(),
        perturbations=len(done),
        perturbed=len({each.variable for each in done if isinstance(each, Perturbation)}),
        settled=(evidence.required | evidence.forbidden).sum(),
        unjudged=(evidence.unknown & np.isnan(evidence.judged)).sum(),
        edges=belief.predicted.sum(),
        edges_under_half=(belief.confidences[belief.predicted] < 0).sum(),
        cycles=belief.cycles(),
        judge_record=judge_record(evidence),
        expected=outlook,
        stated_error_rate=evidence.stated_error_rate,
        error_rate=evidence.error_rate,
        if_fallible=doubts.if_fallible if outlook else None,
        surprising=doubts.surprising,
        focus=focus.outlook(belief, weighed.settings.focus) if outlook else None,
        next_round=_next_round(weighed) if outlook else None,
        unresolved=limits.unresolved(weighed),
        warning=limits.total_effects(evidence),
        usage=usage,
        cost=state.settings.price(usage.input_tokens, usage.output_tokens),
    )


def judges(state: StudyState) -> str:
    """Says who is behind the study's confidences."""
    first, updating = state.parts.judges(state)
    guessers = [state.parts.judge(name, state) for name in state.guessed_by] or [first]
    text = ", then ".join(judge.description for judge in guessers)
    is_another = updating.name not in {judge.name for judge in guessers}
    return f"{text}; updates by {updating.description}" if is_another else text


def warning(state: StudyState) -> str | None:
    return None if state.prior else state.parts.judges(state)[0].warning


def judge_record(evidence: Evidence) -> JudgeRecord:
    yes, no = evidence.decided & (evidence.judged >= 0), evidence.decided & (evidence.judged < 0)
    return JudgeRecord(
        said_yes=yes.sum(),
        right_yes=(yes & evidence.found).sum(),
        said_no=no.sum(),
        right_no=(no & evidence.refuted).sum(),
    )


def _next_round(state: StudyState) -> NextRound | None:
    belief = state.belief
    if not (experiments := [e for e in state.open_experiments() if isinstance(e, EdgeTest)]):
        return None
    cells = tuple(np.transpose([state.evidence.cell(edge) for edge in experiments]))
    chances = belief.probabilities[cells]
    return NextRound(
        edges_found=chances.sum(),
        mistakes_mended=np.where(belief.predicted[cells], 1 - chances, chances).sum(),
        f1_gain=belief.gains[cells].sum(),
    )
