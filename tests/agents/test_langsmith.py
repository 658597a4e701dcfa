"""What reaches LangSmith, against a local stand-in for its API."""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from email import message_from_bytes

import pytest

from igda import Study
from igda.evals.mock_endpoint import Response

from support import FARM, FARM_PRIOR, KEY, arbitrary, in_new_process, refusal


@pytest.fixture
def langsmith(serve):
    return serve(lambda request: Response({}))


def environment(langsmith, **more):
    usual = {"LANGSMITH_ENDPOINT": langsmith.url, "LANGSMITH_API_KEY": "ls", "OPENAI_API_KEY": KEY}
    return os.environ | usual | more


def runs_at(langsmith):
    runs = defaultdict(dict)
    for request in langsmith.requests:
        if request.path.endswith("/runs/multipart"):
            head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
            for part in message_from_bytes(head + request.content).get_payload():
                _, id_, *field = part.get_param("name", header="content-disposition").split(".")
                value = json.loads(part.get_payload(decode=True))
                runs[id_] |= {field[0]: value} if field else value
    return runs


def test_calls_are_nested_by_round_and_node_with_their_edge(serve, langsmith, tmp_path):
    def respond(request):
        return (
            refusal(500, f"Oops, {KEY}") if len(model.requests) == 1 else arbitrary(request.prompt)
        )

    model, path = serve(respond), tmp_path / "s"
    flags = ["--method", "igda", "--samples", 2, "--model", "m", "--base-url", model.url]
    env = environment(langsmith, LANGSMITH_TRACING="true")
    in_new_process("run", "cancer", "--rounds", 2, "--study", path, *flags, env=env)

    runs = runs_at(langsmith)
    traced = Counter()
    for run in runs.values():
        if run["run_type"] == "llm":
            node, metadata = runs[run["parent_run_id"]], run["extra"]["metadata"]
            assert node["parent_run_id"] == run["trace_id"]
            assert "directly affect" in json.dumps(run["inputs"])
            assert run.get("error") or "<decision>" in json.dumps(run["outputs"])
            traced[runs[run["trace_id"]]["name"], node["name"], metadata["edge"]] += 1
    calls = list(Study.open(path).trace())
    assert {call.round for call in calls} == {0, 1, 2}
    assert traced == Counter((f"round {c.round}", c.node, c.subject) for c in calls)
    assert "Oops, [key]" in json.dumps(runs)
    assert KEY not in json.dumps(runs)


def test_nothing_is_sent_unless_tracing_is_on(serve, langsmith):
    model = serve()
    flags = ["--model", "m", "--base-url", model.url]
    in_new_process("run", "cancer", "--rounds", 1, *flags, env=environment(langsmith))
    assert model.requests
    assert not langsmith.requests


def test_a_step_too_long_for_one_trace_goes_on_in_another(serve, langsmith):
    script = (
        "import igda.agents.tracing as t, igda; t.RUNS_PER_TRACE = 5;"
        f"igda.Study.create(None, list('ABCD'), method='igda', model='m', base_url='{serve().url}')"
    )
    env = environment(langsmith, LANGSMITH_TRACING="true")
    subprocess.run([sys.executable, "-c", script], env=env, check=True, timeout=120)
    calls = [run for run in runs_at(langsmith).values() if run["run_type"] == "llm"]
    assert sorted(Counter(run["trace_id"] for run in calls).values()) == [2, 5, 5]


SECRETS = f"""
import asyncio, contextlib, igda
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from igda.agents.graph import build, graph

inputs = dict(variables={FARM}, prior={FARM_PRIOR | {"source": "a private source"}})
study = igda.Study.create(None, **inputs)
study.tell({{("rain", "soil"): True}}, note="a private note")
study.run(lambda source, target: False, rounds=1)

machine, thread = build().compile(InMemorySaver()), {{"configurable": {{"thread_id": "1"}}}}
machine.invoke(inputs, thread)
told = {{"results": [dict(source="rain", target="soil", result=True, note="a private note")]}}
list(machine.stream(Command(resume=told | {{"replace": True}}), thread, stream_mode="values"))
asyncio.run(machine.ainvoke({{"tell": told}}, thread))
with contextlib.suppress(ValueError):
    machine.invoke(Command(resume={{"results": [dict(notes="a private note")]}}), thread)
nested = RunnableLambda(lambda _: graph.invoke(inputs | {{"tell": told, "rounds": 0}}) and None)
nested.invoke("the parent's own input")
assert "a private note" in str(machine.get_state(thread).values)

parent = StateGraph(dict).add_node("discover", graph).add_edge(START, "discover")
parent.compile().invoke(dict(variables=list({FARM}), settings={{"model": "recorded"}}, rounds=0))
"""


def test_no_note_input_or_state_is_sent_from_a_study_a_thread_or_a_subgraph(langsmith):
    env = environment(langsmith, LANGSMITH_TRACING="true")
    subprocess.run([sys.executable, "-c", SECRETS], env=env, check=True, timeout=120)
    runs = runs_at(langsmith)
    assert {"round 1", "igda", "discover", "experiment"} <= {run["name"] for run in runs.values()}
    assert "private" not in json.dumps(runs)
    assert "stamp" not in json.dumps(runs)
    assert "the parent's own input" in json.dumps(runs)
