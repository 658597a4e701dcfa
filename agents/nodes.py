"""The steps of Algorithm 1. Each commits what happened, and returns what changed."""

from typing import Any

from langgraph.runtime import Runtime

from igda.agents.context import Context
from igda.agents.methods import Method, method_named
from igda.agents.opening import check_limits, opening_events
from igda.agents.record import changes, events, telling
from igda.agents.record.state import StudyState
from igda.agents.state import MachineState
from igda.graphs.errors import IgdaError
from igda.graphs.judgements import Confidences
from igda.graphs.outcomes import as_answers
from igda.inputs import variables_from
from igda.tools import as_tool

Update = dict[str, Any]


def load(state: MachineState, runtime: Runtime[Context]) -> Update:
    """Take the study from the record or the thread, or make one from the input."""
    context = _context(runtime)
    if context.journal:
        study = context.journal.state()
    elif not state.study.graph.variables:
        described = variables_from(state.variables or [])
        extras = state.prior, state.knowledge, state.costs
        opening = opening_events(described, state.settings or {}, *extras)
        study = context.commit(state.study, lambda _: opening)
    elif state.variables is None:
        study = context.commit(
            state.study, lambda now: changes.configure(now, state.settings or {})
        )
    else:
        raise IgdaError("This thread already holds a study. Start the new one on a new thread.")
    check_limits(study.settings.method, state.rounds, state.target)
    return {"study": study, "stalled": False}


def first_guess(state: MachineState, runtime: Runtime[Context]) -> Update:
    context, study = _context(runtime), state.study
    wanted = study.graph.unasked
    guesses = context.judge(study, "first_guess").guess(study.graph, wanted)
    event = events.Guessed(
        judge=study.first_judge, guesses=Confidences.from_matrix(guesses, wanted)
    )
    return {"study": context.commit(study, lambda _: [event])}


def select(state: MachineState, runtime: Runtime[Context]) -> Update:
    context, study = _context(runtime), state.study
    proposals = _method(study).select(study, context.caller(study, "select"))
    return {"study": context.commit(study, lambda _: [events.Proposed(proposals=proposals)])}


def experiment(state: MachineState, runtime: Runtime[Context]) -> Update:
    """Ask the tool once. The node runs again for what is left, so each answer is saved first."""
    context, study = _context(runtime), state.study
    if experiments := study.open_experiments():
        answers = as_answers(as_tool(context.tool)(experiments))
        study = context.commit(study, lambda now: telling.tell(now, answers))
        if left := study.open_experiments():
            return {"study": study, "stalled": left == experiments}
    closing = context.commit(study, lambda now: [] if now.is_waiting() else changes.close(now))
    return {"study": closing}


def local_update(state: MachineState, runtime: Runtime[Context]) -> Update:
    study = state.study
    reviews = _method(study).update(study)
    judge = _context(runtime).judge(study, "local_update")
    return {"revisions": judge.revise(study.graph, reviews) if reviews else []}


def aggregate(state: MachineState, runtime: Runtime[Context]) -> Update:
    def conclude(now: StudyState) -> list[events.Event]:
        # Another process may have corrected a result while the judge was at work.
        standing = {result.id for result in now.graph.results} if state.revisions else set()
        revisions = [revision for revision in state.revisions if standing >= set(revision.cites)]
        return [_method(now).aggregate(now, revisions)]

    return {"study": _context(runtime).commit(state.study, conclude), "revisions": []}


def report(state: MachineState, runtime: Runtime[Context]) -> Update:
    """The outcome as plain JSON, for a client that has no record to read it from."""
    edges = [] if _context(runtime).journal else state.study.graph.prediction()
    return {"edges": edges, "rounds_done": state.study.rounds_done}


def _context(runtime: Runtime[Context]) -> Context:
    # As a subgraph, the machine is handed its parent's context, which may be of any kind.
    return runtime.context if isinstance(runtime.context, Context) else Context()


def _method(study: StudyState) -> Method:
    return method_named(study.settings.method)
