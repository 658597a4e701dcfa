"""A client drives the machine on a real `langgraph dev`, with the project's langgraph.json."""

import os
import shutil

import pytest
from langgraph_sdk import get_sync_client

from igda import Study

from support import FARM, FARM_EDGES, ROOT, lacking, on_the_farm


@pytest.fixture(scope="module")
def client(launch, tmp_path_factory):
    program = shutil.which("langgraph") or lacking("the langgraph command")
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(ROOT / "langgraph.json", folder)
    offline = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    arguments = [program, "dev", "--no-browser", "--no-reload"]
    return get_sync_client(url=launch(arguments, "/ok", cwd=folder, env=os.environ | offline))


def test_from_plain_json_through_the_interrupts_to_the_end(client, serve, tmp_path):
    server = serve()
    settings = {"model": "m", "base_url": server.url, "per_round": 6}
    thread = client.threads.create()["thread_id"]
    output = client.runs.wait(thread, "igda", input={"variables": FARM, "settings": settings})
    assert client.threads.get_state(thread)["next"] == ["experiment"]
    for _ in range(2):
        experiments = output["__interrupt__"][0]["value"]["experiments"]
        assert all(experiment["reason"] for experiment in experiments)
        edges = [(experiment["source"], experiment["target"]) for experiment in experiments]
        results = [{"source": s, "target": t, "result": on_the_farm(s, t)} for s, t in edges]
        output = client.runs.wait(thread, "igda", command={"resume": {"results": results}})

    assert len(server.requests) >= 12
    assert (output["rounds_done"], output["expected_f1"]) == (2, 1)
    saved = Study.from_thread(client.threads.get_state(thread), tmp_path / "lab.igda")
    assert (len(saved.results), len(list(saved.trace()))) == (12, len(server.requests))
    assert {(edge["source"], edge["target"]) for edge in output["edges"]} == FARM_EDGES


def test_studio_gets_a_form_for_the_input(client):
    [assistant] = client.assistants.search()
    schemas = client.assistants.get_schemas(assistant["assistant_id"])
    assert {"variables", "settings", "rounds"} <= schemas["input_schema"]["properties"].keys()


def test_a_client_is_told_what_is_wrong(client):
    thread = client.threads.create()["thread_id"]
    with pytest.raises(Exception, match="at least two variables"):
        client.runs.wait(thread, "igda", input={"variables": ["rain"]})
