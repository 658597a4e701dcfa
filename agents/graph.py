"""Algorithm 1 as a LangGraph machine, which every interface drives.

Each node commits what it did to the record, and does nothing if the record has it already. So a
run can start wherever the last one stopped, and several processes can share one study.
"""

from typing import Any, Literal

from langgraph.graph import END, START, StateGraph

from igda.agents import client, spending
from igda.agents.entrance import GuardedGraph
from igda.agents.record import changes, events, telling
from igda.agents.record.predictions import prediction_of
from igda.agents.run import Run, as_node
from igda.agents.state import Input, Output, Position, State
from igda.agents.tracing import NO_PAYLOADS
from igda.graphs import focus
from igda.graphs.experiments import as_answers
from igda.graphs.judgements import Revision
from igda.tools import Person, as_tool


def load(run: Run) -> State:
    """Apply the run's input to the study."""
    return client.apply_input(run)


def first_guess(run: Run) -> State:
    """Step 1. The judge gives its confidence in each pair that it has not been asked about."""
    step = run.step("first_guess")
    evidence = step.study.evidence
    if (wanted := evidence.unasked).any():
        guesses = step.judge.guess(evidence, wanted, step).of(wanted)
        run.journal.commit(lambda _: [events.Guessed(judge=step.judge.name, guesses=guesses)])
    return _predict(run)


def select(run: Run) -> State:
    """Step 2. The method's selector proposes the round's experiments."""
    if run.study.due == "first_guess":  # a change since the run began has opened new pairs
        first_guess(run)
    step = run.step("select")
    if step.study.due == "select":
        selector = step.study.method.selector(step.settings.experiments)
        chosen = selector(step.study.belief, step) if step.study.can_spend else []
        run.journal.commit(lambda now: changes.propose(now, chosen))
    return {"experiments": spending.priced(run.study)}


def experiment(run: Run) -> State:
    """Step 3. Ask the tool once. The node runs again for the rest, once those are saved."""
    before, tool = run.study, run.context.tool
    stalled = False
    if before.is_waiting and not run.is_finished:
        experiments = before.open_experiments()
        if isinstance(tool, Person):
            stalled = not client.interview(run, experiments)
        else:
            answers = as_answers(as_tool(tool)(experiments))
            now = run.journal.commit(lambda now: telling.tell(now, answers))
            stalled = now.open_proposals == before.open_proposals
    study = run.journal.commit(lambda now: [] if now.is_waiting else changes.close(now))
    told = [r for r in study.evidence.results_of(before.round) if r.id > before.last_result_id]
    update: State = {
        "results": [result.as_row() for result in told],
        "experiments": spending.priced(study),
    }
    return {**update, "finished": True} if stalled and study.is_waiting else update


def local_update(run: Run) -> State:
    """Step 4. The judge looks again at the pairs that the round's results bear on."""
    step = run.step("local_update")
    study, evidence = step.study, step.study.evidence
    if step.round == study.round:  # not closed yet
        return {}
    reviews = study.method.update(evidence, step) if study.method.update else []
    revisions = step.judge.revise(evidence, reviews, step) if reviews else []
    return {"revisions": [each.model_dump() for each in revisions], "revised_round": step.round}


def aggregate(run: Run) -> State:
    """Step 5. Each pair takes the mean of its revisions, and the belief predicts a graph."""
    revisions = [Revision.model_validate(each) for each in run.state.get("revisions", [])]
    run.journal.commit(lambda now: changes.update(now, run.state.get("revised_round"), revisions))
    return _predict(run)


def report(run: Run) -> State:
    """The prediction as it stands, as plain JSON."""
    study = run.study
    f1 = (outlook := study.belief.outlook) and outlook.f1
    spent, part = spending.of(study), focus.outlook(study.belief, study.settings.focus)
    return {
        "edges": [{**edge._asdict(), **about} for edge, about in study.belief.edges().items()],
        "rounds_done": study.rounds_done,
        "expected_f1": f1.mean if f1 else None,
        "expected_f1_interval": [f1.low, f1.high] if f1 else None,
        "spending": spent.model_dump() if spent else None,
        "focus_outlook": part.model_dump() if part else None,
        "ending": spending.ending(study),
    }


def _predict(run: Run) -> State:
    study = run.study
    if len(study.predictions) == study.rounds_done:
        prediction = prediction_of(study.belief)  # before the commit, which results would wait for
        run.journal.commit(lambda _: [prediction])
    return report(run)


def enter(position: Position) -> Literal["first_guess", "select", "local_update"]:
    due = position["due"]
    return due if due == "first_guess" or due == "local_update" else "select"


def after_select(position: Position) -> Literal["experiment", "report"]:
    return "report" if position["finished"] else "experiment"


def after_experiment(position: Position) -> Literal["experiment", "local_update", "report"]:
    if position["finished"]:
        return "report"
    return "experiment" if position["due"] == "experiment" else "local_update"


def build() -> StateGraph[State, Any, Input, Output]:
    """Compile this with a checkpointer of your choice."""
    builder = GuardedGraph(State, input_schema=Input, output_schema=Output)
    for node in (load, first_guess, select, experiment, local_update, aggregate, report):
        builder.add_node(node.__name__, as_node(node), trace_policy=NO_PAYLOADS)
    builder.add_edge(START, "load")
    builder.add_conditional_edges("load", enter)
    builder.add_edge("first_guess", "select")
    builder.add_conditional_edges("select", after_select)
    builder.add_conditional_edges("experiment", after_experiment)
    builder.add_edge("local_update", "aggregate")
    builder.add_edge("aggregate", "select")
    builder.add_edge("report", END)
    return builder


# Every step answers or closes something, so the pairs bound a run and a step limit need not.
graph = build().compile(name="igda").with_config(recursion_limit=100_000_000)
