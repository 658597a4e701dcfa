"""Where a study stands, and whether it is worth going on."""

import numpy as np
from pydantic import BaseModel

from igda.agents.record.calls import Usage
from igda.agents.record.state import StudyState
from igda.graphs import belief
from igda.graphs.confidence import ConfidenceGraph
from igda.reports import judges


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
    judge: str
    data: str | None
    """What was matched and left out of the table of measurements."""
    variables: int
    pairs: int
    round: int
    rounds_done: int
    open: int
    due: str | None
    """A step that is still to be finished, by the next `ask`, `tell` or `run`."""
    present: int
    absent: int
    inconclusive: int
    settled: int
    """Pairs that prior knowledge decides."""
    unjudged: int
    """Untested pairs for which the judge gave no answer."""
    edges: int
    cycles: list[list[str]]
    judge_record: JudgeRecord
    expected: belief.Outlook | None
    next_round: NextRound | None
    usage: Usage
    cost: float | None


def of(state: StudyState, usage: Usage) -> Status:
    graph = state.graph
    size = len(graph.names)
    present, absent, _ = graph.tally
    forecasts = graph.calibrated and state.has_first_guess
    return Status(
        method=state.settings.method,
        judge=judges.description(state),
        data=graph.measurements.summary() if graph.measurements else None,
        variables=size,
        pairs=size * (size - 1),
        round=state.round,
        rounds_done=state.rounds_done,
        open=len(state.open_experiments()),
        due=None if state.is_waiting() else state.next_step(),
        present=int((present > absent).sum()),
        absent=int((absent > present).sum()),
        inconclusive=int((graph.tally.any(axis=0) & (present == absent)).sum()),
        settled=size * (size - 1) - int(graph.unsettled.sum()),
        unjudged=int((graph.unknown & np.isnan(graph.judged)).sum()),
        edges=int(graph.predicted.sum()),
        cycles=graph.cycles(),
        judge_record=_judge_record(graph),
        expected=graph.outlook if forecasts else None,
        next_round=_next_round(state) if forecasts else None,
        usage=usage,
        cost=state.settings.price(usage.input_tokens, usage.output_tokens),
    )


def _judge_record(graph: ConfidenceGraph) -> JudgeRecord:
    present, absent, _ = graph.tally
    decided = present != absent
    yes, no = decided & (graph.judged >= 0), decided & (graph.judged < 0)
    return JudgeRecord(
        said_yes=int(yes.sum()),
        right_yes=int((yes & (present > absent)).sum()),
        said_no=int(no.sum()),
        right_no=int((no & (absent > present)).sum()),
    )


def _next_round(state: StudyState) -> NextRound | None:
    graph = state.graph
    if not (experiments := state.open_experiments()):
        return None
    cells = tuple(np.transpose([graph.cell(edge) for edge in experiments]))
    chances = graph.chances[cells]
    return NextRound(
        edges_found=chances.sum(),
        mistakes_mended=np.where(graph.predicted[cells], 1 - chances, chances).sum(),
        f1_gain=belief.gains(graph.coefficients, graph.evidence)[cells].sum(),
    )
