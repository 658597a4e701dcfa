import pytest
from starlette.testclient import TestClient

from igda import Study
from igda.server.app import STUDY_HEADER, application

from support import FARM, FARM_PRIOR


@pytest.fixture
def lab(tmp_path):
    return Study.create(tmp_path / "lab.igda", FARM, prior=FARM_PRIOR, per_round=3)


@pytest.fixture
def connect():
    """A client that asks as the page does. It opens no socket."""

    def client_for(study, **settings):
        client = TestClient(application(study.path, settings), base_url="http://127.0.0.1:8000")
        client.headers[STUDY_HEADER] = client.get("/api/pulse").json()["study"]
        return client

    return client_for
