"""A sweep as LangSmith experiments, against a local stand-in for its API."""

import re
from collections import defaultdict
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from langsmith.utils import get_env_var

from igda import IgdaError
from igda.evals.bench import curves, langsmith_log
from igda.evals.mock_endpoint import Response

from support import FARM


@pytest.fixture
def point_at(serve, monkeypatch):
    def start(respond):
        server = serve(respond)
        monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
        monkeypatch.setenv("LANGSMITH_API_KEY", "ls")
        # The client remembers what it read from the environment.
        monkeypatch.setattr("langsmith.utils.get_env_var", get_env_var.__wrapped__)
        return server

    return start


def stand_in(stored):
    common = {"created_at": "2027-01-01T00:00:00", "tenant_id": str(uuid4())}

    def respond(request):
        kind = urlsplit(request.path).path.removeprefix("/v1/")
        if kind == "info":
            return Response({"instance_flags": {"dataset_examples_multipart_enabled": True}})
        if not request.content:
            return Response(stored[kind])
        if kind.endswith("/examples"):
            ids = re.findall(r'name="([\w-]+)\.inputs"', request.content.decode())
            example = {"dataset_id": stored["datasets"][0]["id"], "inputs": {"graph": "farm"}}
            stored["examples"] += [{"id": id_, **example, **common} for id_ in ids]
            return Response({"count": len(ids), "example_ids": ids})
        stored[kind].append(
            {"id": str(uuid4()), "reference_dataset_id": None} | common | request.body
        )
        return Response(stored[kind][-1])

    return respond


def test_each_method_is_an_experiment_on_one_dataset_of_graphs(swept, point_at):
    stored = defaultdict(list)
    server = point_at(stand_in(stored))
    runs = swept(prior="prior.json", methods=["static", "random"], seeds=2).runs
    names = langsmith_log.log(runs, "my sweep")

    [dataset], [example] = stored["datasets"], stored["examples"]
    assert [(s["name"], s["reference_dataset_id"]) for s in stored["sessions"]] == [
        (name, dataset["id"]) for name in names
    ]
    areas = {f["run_id"]: f["score"] for f in stored["feedback"] if f["key"] == "area"}
    for run, sent in zip(runs, stored["runs"], strict=True):
        assert sent["session_name"].startswith(run.contender.method)
        assert sent["reference_example_id"] == example["id"]
        assert sent["inputs"] == {"graph": "farm", "seed": run.seed}
        assert areas[sent["id"]] == pytest.approx(curves.area(run), abs=1e-4)
    assert FARM["rain"].encode() not in b"".join(request.content for request in server.requests)

    langsmith_log.log(runs[:1], "my sweep")
    assert [len(stored[kind]) for kind in ("datasets", "examples", "sessions")] == [1, 1, 3]


def test_a_refusal_is_explained(swept, point_at):
    point_at(lambda request: Response({"detail": "Invalid token"}, 401))
    with pytest.raises(IgdaError, match="Check LANGSMITH_API_KEY"):
        langsmith_log.log(swept(prior="prior.json", methods=["static"]).runs, "my sweep")
