"""The compiled graph on its own, with a checkpointer in place of the study file."""

from typing import Any, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from pydantic import ValidationError

from igda import IgdaError, KnownGraph, Study
from igda.agents.context import Context
from igda.agents.graph import build, graph

from support import FARM, FARM_EDGES, FARM_PRIOR, KEY, on_the_farm

THREAD = {"configurable": {"thread_id": "1"}}
INPUT = {"variables": FARM, "prior": FARM_PRIOR, "settings": {"per_round": 2}, "rounds": 2}


@pytest.fixture
def machine():
    return build().compile(InMemorySaver())


def asked(output):
    return [(e["source"], e["target"]) for e in output["__interrupt__"][0].value["experiments"]]


def answering(edges, result=None):
    rows = [{"source": s, "target": t, "result": result or on_the_farm(s, t)} for s, t in edges]
    return Command(resume={"results": rows})


def to_the_end(machine, output):
    while "__interrupt__" in output:
        output = machine.invoke(answering(asked(output)[:1]), THREAD)
    return output


def test_a_thread_answered_piece_by_piece_ends_where_a_study_does(machine):
    output = to_the_end(machine, machine.invoke(INPUT, THREAD))
    study = Study.create(None, FARM, prior=FARM_PRIOR, per_round=2)
    study.run(on_the_farm, rounds=2)
    assert output == {"rounds_done": 2, "edges": study.journal.state().graph.prediction()}


def test_bad_answers_leave_the_thread_usable(machine):
    edges = asked(machine.invoke(INPUT, THREAD))
    with pytest.raises(ValidationError, match="not a result"):
        machine.invoke(answering(edges, "0.03"), THREAD)
    output = machine.invoke(answering([("rain", "snow")], "yes"), THREAD)
    assert "rain → snow is not an open experiment" in output["__interrupt__"][0].value["error"]
    assert to_the_end(machine, output)["rounds_done"] == 2


def test_a_finished_thread_goes_on_for_more_rounds_but_takes_no_second_study(machine):
    to_the_end(machine, machine.invoke(INPUT, THREAD))
    with pytest.raises(IgdaError, match="already holds a study"):
        machine.invoke(INPUT, THREAD)
    assert to_the_end(machine, machine.invoke({"rounds": 3}, THREAD))["rounds_done"] == 3


def test_a_tool_in_the_context_needs_no_checkpointer():
    output = graph.invoke({**INPUT, "rounds": None}, context=Context(KnownGraph(FARM_EDGES)))
    assert {(edge["source"], edge["target"]) for edge in output["edges"]} == FARM_EDGES


def test_an_address_from_a_client_gets_no_key(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = serve()
    graph.invoke(
        {"variables": FARM, "settings": {"model": "m", "base_url": server.url}, "rounds": 0}
    )
    assert {KEY in str(request.headers) for request in server.requests} == {False}


def test_it_runs_as_a_subgraph():
    class Parent(TypedDict):
        variables: Any
        prior: Any
        rounds: int
        edges: Any

    parent = StateGraph(Parent).add_node("discover", graph).add_edge(START, "discover")
    machine = parent.compile(InMemorySaver())
    output = machine.invoke({"variables": FARM, "prior": FARM_PRIOR, "rounds": 3}, THREAD)
    assert {(e["source"], e["target"]) for e in to_the_end(machine, output)["edges"]} == FARM_EDGES
