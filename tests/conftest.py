import json
import os
from contextlib import ExitStack
from typing import NamedTuple

import pytest
from tenacity import wait_fixed

from igda import IgdaError, Study
from igda.cli import main
from igda.evals.mock_endpoint import MockEndpoint

from support import FARM, FARM_PRIOR, arbitrary, lacking

# No test may reach a real account.
for name in [n for n in os.environ if n.startswith(("OPENAI_", "LANGSMITH_", "LANGCHAIN_"))]:
    del os.environ[name]


@pytest.fixture
def serve():
    with ExitStack() as servers:

        def start(respond=lambda request: arbitrary(request.prompt)):
            return servers.enter_context(MockEndpoint(respond))

        yield start


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("igda.agents.calls.requests._backoff", wait_fixed(0))


@pytest.fixture
def farm(tmp_path, monkeypatch):
    """A working folder with farm.csv and prior.json."""
    monkeypatch.chdir(tmp_path)
    rows = [f"{name},{description}\n" for name, description in FARM.items()]
    (tmp_path / "farm.csv").write_text("name,description\n" + "".join(rows))
    (tmp_path / "prior.json").write_text(json.dumps(FARM_PRIOR))
    return tmp_path


@pytest.fixture(scope="session")
def embedded_model():
    try:
        Study.create(None, FARM)
    except IgdaError:
        lacking("the embedded model, from huggingface.co")


class Printed(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def igda(capsys):
    def run(*args):
        capsys.readouterr()
        code = main([str(arg) for arg in args])
        return Printed(code, *capsys.readouterr())

    return run
