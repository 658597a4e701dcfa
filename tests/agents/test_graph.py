"""The compiled graph on its own, with a checkpointer in place of the study file."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from pydantic import ValidationError

from igda import IgdaError, KnownGraph, Study
from igda.agents import run
from igda.agents.context import Context
from igda.agents.graph import build, graph

from support import (
    FARM,
    FARM_EDGES,
    FARM_PRIOR,
    KEY,
    ROOT,
    arbitrary,
    on_the_farm,
    refusal,
)

THREAD = {"configurable": {"thread_id": "1"}}
INPUT = {"variables": FARM, "prior": FARM_PRIOR, "settings": {"per_round": 2}, "rounds": 2}
RAIN_SOIL = {"source": "rain", "target": "soil"}


@pytest.fixture(params=["one process", "a new process for each node"])
def machine(request, monkeypatch):
    if request.param != "one process":
        monkeypatch.setattr(run, "_MOST_THREADS_CACHED", 0)
    return build().compile(InMemorySaver())


def asked(output):
    return [(e["source"], e["target"]) for e in output["__interrupt__"][0].value["experiments"]]


def answering(edges, result=None, **more):
    rows = [{"source": s, "target": t, "result": result or on_the_farm(s, t)} for s, t in edges]
    return Command(resume={"results": rows, **more})


def to_the_end(machine, output):
    while "__interrupt__" in output:
        output = machine.invoke(answering(asked(output)[:1]), THREAD)
    return output


def edges_of(output):
    return {(edge["source"], edge["target"]) for edge in output["edges"]}


def saved(machine, path=None):
    return Study.from_thread(machine.get_state(THREAD).values, path)


def test_studio_shows_the_loop_that_the_manual_draws():
    [drawing] = re.findall(r"```mermaid\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.S)
    chains = [re.split(r" --(?:>| .*? -->) ", line.strip()) for line in drawing.splitlines()[1:]]
    drawn = {pair for chain in chains for pair in pairwise(chain)}
    wired = {(edge.source, edge.target) for edge in graph.get_graph().edges}
    assert wired == drawn | {("__start__", "load"), ("report", "__end__")}


def test_a_thread_answered_piece_by_piece_ends_where_a_study_does(machine):
    output = to_the_end(machine, machine.invoke(INPUT, THREAD))
    study = Study.create(None, FARM, prior=FARM_PRIOR, per_round=2)
    study.run(on_the_farm, rounds=2)
    f1 = study.status().expected.f1
    assert output == {
        "rounds_done": 2,
        "edges": [{"source": s, "target": t, **more} for s, t, more in study.graph().edges.data()],
        "expected_f1": f1.mean,
        "expected_f1_interval": [f1.low, f1.high],
        **dict.fromkeys(("spending", "focus_outlook", "ending")),
    }
    assert saved(machine).history() == study.history()


@pytest.mark.parametrize("on_a_file", [False, True])
def test_streams_carry_each_nodes_content_and_the_progress(on_a_file, serve, tmp_path):
    settings = {"method": "igda", "model": "m", "base_url": serve().url, "samples": 1}
    given, journal = {"variables": FARM, "settings": settings}, None
    if on_a_file:
        given, journal = {}, Study.create(tmp_path / "s", FARM, **settings).journal
    modes, context = ["updates", "values", "custom"], Context(on_the_farm, journal=journal)
    parts = {mode: [] for mode in modes}
    for mode, part in graph.stream({**given, "rounds": 2}, context=context, stream_mode=modes):
        parts[mode].append((part, json.dumps(part)))

    assert all(json.dumps(part) == then for each in parts.values() for part, then in each)
    assert {part.get("rounds_done") for part, _ in parts["values"]} >= {1, 2}
    first = {node: content for part, _ in parts["updates"][::-1] for node, content in part.items()}
    assert len(first["select"]["experiments"]) == 5
    assert (
        first["experiment"]["results"][0]["source"] == first["select"]["experiments"][0]["source"]
    )
    assert first["local_update"]["revisions"]
    assert (first["aggregate"]["rounds_done"], first["report"]["rounds_done"]) == (1, 2)
    assert first["report"]["edges"]
    progress = [part for part, _ in parts["custom"] if part["step"] == "local update of round 1"]
    assert progress[-1]["done"] == progress[-1]["total"] > 0


def test_bad_answers_leave_the_thread_usable(machine):
    edges = asked(machine.invoke(INPUT, THREAD))
    with pytest.raises(ValidationError, match="not a result"):
        machine.invoke(answering(edges, "0.03"), THREAD)
    output = machine.invoke(answering([("rain", "snow")], "yes"), THREAD)
    assert "rain → snow is not an open experiment" in output["__interrupt__"][0].value["error"]
    output = machine.invoke(answering([("rain", "snow")], "yes", replace=True), THREAD)
    assert "no variable called 'snow'" in output["__interrupt__"][0].value["error"]
    assert to_the_end(machine, output)["rounds_done"] == 2


def test_a_finished_thread_goes_on_for_more_rounds_but_takes_no_second_study(machine):
    to_the_end(machine, machine.invoke(INPUT, THREAD))
    for again in (INPUT, {"prior": FARM_PRIOR}):
        with pytest.raises(IgdaError, match="already holds a study"):
            machine.invoke(again, THREAD)
    assert to_the_end(machine, machine.invoke({"rounds": 3}, THREAD))["rounds_done"] == 3
    assert to_the_end(machine, machine.invoke({"target": 1.0}, THREAD))["rounds_done"] > 3


def test_a_thread_takes_notes_corrections_and_withdrawals(machine):
    (source, target), other = asked(machine.invoke(INPUT, THREAD))
    edge = {"source": source, "target": target}
    machine.invoke(Command(resume={"results": [{**edge, "result": True, "note": "A"}]}), THREAD)
    assert [(r.present, r.note) for r in saved(machine).results] == [(True, "A")]

    correction = {"results": [{**edge, "result": "absent", "note": "B"}]}
    with pytest.raises(IgdaError, match="replace"):
        machine.invoke({"tell": correction}, THREAD)
    assert asked(machine.invoke({"tell": {**correction, "replace": True}}, THREAD)) == [other]
    assert [(r.present, r.note) for r in saved(machine).results] == [(False, "B")]

    assert len(asked(machine.invoke(Command(resume={"withdraw": [edge]}), THREAD))) == 2
    assert saved(machine).results == []


def test_each_input_is_applied_or_the_run_is_refused_whole(machine):
    rain, noise = np.random.default_rng(0).normal(size=(2, 200))
    data = {"rain": rain.tolist(), "soil": (rain + noise / 3).tolist()}
    machine.invoke({**INPUT, "data": data, "rounds": 0}, THREAD)
    assert "200 rows" in saved(machine).status().data

    later = {"knowledge": {"required": [["yield", "rain"]]}, "settings": {"per_round": 1}}
    with pytest.raises(IgdaError, match="snow"):
        machine.invoke({**later, "costs": {"variables": {"snow": 2}}}, THREAD)
    assert saved(machine).settings.per_round == 2
    assert ("yield", "rain") in edges_of(machine.invoke(later, THREAD))
    assert len(saved(machine).ask()) == 1
    for file in ("data", "knowledge", "costs"):
        with pytest.raises(IgdaError, match=file):
            machine.invoke({file: "a/file/on/the/server.csv"}, THREAD)


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        ({"rounds": -1}, "negative"),
        ({"knowlege": {}}, "Did you mean 'knowledge'"),
        ({"results": []}, "no input called 'results'"),
        (Command(resume={"results": []}, update={"knowledge": {}}), "only resume"),
    ],
)
def test_after_a_refused_input_the_open_experiments_can_be_answered(machine, refused, message):
    edges = asked(machine.invoke(INPUT, THREAD))
    with pytest.raises(IgdaError, match=message):
        machine.invoke(refused, THREAD)
    assert machine.invoke(answering(edges), THREAD)["rounds_done"] == 1


def test_an_answer_to_an_open_repeat_is_no_correction_even_beside_one(machine):
    settings = {"error_rate": 0.2, "per_round": 12}
    output = machine.invoke({**INPUT, "settings": settings}, THREAD, context={"user": "another's"})
    for _ in range(2):
        output = machine.invoke(answering(asked(output), replace=True), THREAD)
    assert (output["rounds_done"], saved(machine).state.evidence.withdrawn) == (2, ())


@pytest.mark.parametrize("again", [None, {}])
def test_a_thread_keeps_every_reply_through_an_outage_and_saves_as_a_study(
    machine, serve, tmp_path, igda, again
):
    server = serve(
        lambda r: arbitrary(r.prompt) if len(server.requests) != 5 else refusal(401, "No.")
    )
    settings = {"model": "m", "base_url": server.url, "concurrency": 1}
    with pytest.raises(IgdaError, match="refused the key"):
        machine.invoke({"variables": FARM, "settings": settings, "rounds": 1}, THREAD)
    assert [call.status for call in saved(machine).trace()] == ["ok"] * 4 + ["failed"]
    to_the_end(machine, machine.invoke(again, THREAD))
    assert len({request.prompt for request in server.requests}) == len(server.requests) - 1

    (tmp_path / "thread.json").write_text(json.dumps({"values": machine.get_state(THREAD).values}))
    command = "save-thread", tmp_path / "thread.json", tmp_path / "lab.igda"
    assert igda(*command, "--json").json["rounds_done"] == 1
    prompts = [call["prompt"] for call in igda("trace", tmp_path / "lab.igda", "--json").json]
    assert prompts == [request.prompt for request in server.requests]
    assert "left as it is" in igda(*command).err


@pytest.mark.parametrize("values", [{}, {"values": []}, {"record": [{"table": "x"}]}])
def test_what_is_no_thread_makes_no_file(values, tmp_path):
    with pytest.raises(IgdaError, match="thread"):
        Study.from_thread(values, tmp_path / "s")
    assert not list(tmp_path.iterdir())


def test_a_fork_of_a_thread_sees_nothing_of_the_other_branch(machine):
    machine.invoke(INPUT, THREAD)
    fork = machine.get_state(THREAD).config
    machine.invoke({"tell": {"results": [{**RAIN_SOIL, "result": True}]}}, THREAD)
    machine.invoke({"tell": {"results": [{**RAIN_SOIL, "result": False}]}}, fork)
    assert [result.present for result in saved(machine).results] == [False]


def test_a_tool_in_the_context_needs_no_checkpointer():
    output = graph.invoke({**INPUT, "rounds": None}, context=Context(KnownGraph(FARM_EDGES)))
    assert edges_of(output) == FARM_EDGES


def test_an_address_from_a_client_gets_no_key(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = serve()
    graph.invoke(
        {"variables": FARM, "settings": {"model": "m", "base_url": server.url}, "rounds": 0}
    )
    assert {KEY in str(request.headers) for request in server.requests} == {False}


class Parent(TypedDict, total=False):
    variables: Any
    prior: Any
    rounds: int
    edges: Any


@dataclass
class ParentContext:
    tool: Any
    model: str = "another's"


def parent_of(node):
    return StateGraph(Parent).add_node("discover", node).add_edge(START, "discover")


def test_it_runs_as_a_subgraph():
    machine = parent_of(graph).compile(InMemorySaver())
    output = machine.invoke({"variables": FARM, "prior": FARM_PRIOR, "rounds": 3}, THREAD)
    assert edges_of(to_the_end(machine, output)) == FARM_EDGES


@pytest.mark.parametrize("context", [{"tool": on_the_farm}, ParentContext(on_the_farm)])
def test_a_subgraph_takes_the_tool_from_any_kind_of_context(context):
    output = parent_of(graph).compile().invoke({**INPUT, "rounds": 3}, context=context)
    assert edges_of(output) == FARM_EDGES


def test_a_study_runs_inside_a_checkpointed_node_that_has_been_interrupted(tmp_path):
    def discover(state):
        study = Study.create(tmp_path / "s", FARM, prior=FARM_PRIOR, per_round=2)
        interrupt("Go on?")
        study.run(on_the_farm, rounds=2)
        return {"rounds": study.status().rounds_done}

    machine = parent_of(discover).compile(InMemorySaver())
    machine.invoke({}, THREAD)
    assert machine.invoke(Command(resume="yes"), THREAD)["rounds"] == 2


def test_a_tool_that_interrupts_a_studys_run_is_refused():
    with pytest.raises(IgdaError, match="subgraph"):
        Study.create(None, FARM, prior=FARM_PRIOR).run(lambda source, target: interrupt(source))
