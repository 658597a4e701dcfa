"""The one machine that the command line, `Study`, the benchmarks and a LangGraph server drive."""

from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.types import TracePolicy, omit_payload

from igda.agents import nodes
from igda.agents.context import Context
from igda.agents.state import Input, MachineState, Output

_Exit = Literal["first_guess", "select", "experiment", "local_update", "report"]


def route(state: MachineState) -> _Exit:
    """The record says what is due, so a run can begin wherever the last one stopped."""
    study = state.study
    step = study.next_step()
    if step is None or state.stalled:
        return "report"
    if (
        step == "experiment"
        and study.is_waiting()
        and study.has_reached(state.rounds, state.target)
    ):
        return "report"
    return step


def build() -> StateGraph[MachineState, Context, Input, Output]:
    """Compile this with a checkpointer of your choice."""
    builder = StateGraph(MachineState, Context, input_schema=Input, output_schema=Output)
    # The state holds n×n arrays, which would make up most of a trace.
    lean = TracePolicy(process_inputs=omit_payload, process_outputs=omit_payload)
    for node in (
        nodes.load,
        nodes.first_guess,
        nodes.select,
        nodes.experiment,
        nodes.local_update,
        nodes.aggregate,
        nodes.report,
    ):
        builder.add_node(node.__name__, node, trace_policy=lean)
    builder.add_edge(START, "load")
    builder.add_edge("local_update", "aggregate")
    builder.add_edge("report", END)
    builder.add_edge("aggregate", "select")
    for name in ("load", "first_guess", "select", "experiment"):
        builder.add_conditional_edges(name, route)
    return builder


# Every step answers or closes something, so the pairs bound a run and a step limit need not.
graph = build().compile(name="igda").with_config(recursion_limit=100_000_000)
