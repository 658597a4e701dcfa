"""Sessions against a real llama-server with SmolLM2. They test the wire, not the quality."""

import os
import shutil

import pytest

from igda import Study

from support import FARM, lacking, on_the_farm

VARIABLES = {name: FARM[name] for name in ("rain", "soil", "yield")}


@pytest.fixture(scope="module")
def model(launch):
    program = shutil.which("llama-server") or lacking("llama-server on the PATH")
    file = os.environ.get("IGDA_TEST_GGUF") or lacking("a chat model's file in IGDA_TEST_GGUF")
    arguments = [program, "-m", file, "--parallel", "2", "--ctx-size", "4096", "--threads", "1"]
    url = launch(arguments, "/health")
    return {"model": "smollm2", "base_url": f"{url}/v1", "concurrency": 2, "timeout": 300}


def test_the_papers_method(model):
    # Three samples are more than the server's two slots, so it refuses `n`.
    study = Study.create(
        None, VARIABLES, method="igda", samples=3, per_round=2, max_tokens=400, **model
    )
    study.run(on_the_farm, rounds=1)
    answered = list(study.trace(status="ok"))
    assert study.status().rounds_done == 1
    assert "first_guess" in {call.node for call in answered}
    assert list(study.trace(node="local_update"))
    assert all(call.input_tokens > 100 and call.output_tokens for call in answered)


def test_listing_and_revision_under_a_schema(model):
    study = Study.create(None, VARIABLES, samples=1, max_tokens=400, **model)
    assert study.status().unjudged == 0

    prior = {"default": -90, "confidences": []}
    study = Study.create(None, VARIABLES, prior=prior, max_tokens=400, **model)
    study.tell({("soil", "yield"): True})
    study.close_round()
    [revision] = study.trace(status="ok")
    assert (revision.node, revision.target) == ("local_update", "yield")
    assert revision.parameters["response_format"] == "json_schema"
