import pytest

from igda import Study
from igda.server.app import STUDY_HEADER

from support import FARM, FARM_PRIOR

RESULT = {"row": {"source": "rain", "target": "soil", "result": "present"}, "seen": 0}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Host": "other.example:8000", "Origin": "http://other.example:8000"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_other_sites_and_hosts_neither_read_nor_change(lab, connect, headers):
    client = connect(lab)
    for path in ("/", "/api/overview", "/download/graph.csv"):
        assert client.get(path, headers=headers).status_code == 403
    assert client.post("/api/tell", json=RESULT, headers=headers).status_code == 403
    assert not lab.results


def test_a_tunnel_may_arrive_by_another_port(lab, connect):
    headers = {"Host": "localhost:9999", "Origin": "http://localhost:9999"}
    assert connect(lab).post("/api/tell", json=RESULT, headers=headers).json() == {"new": 1}


def test_a_link_from_elsewhere_opens_the_page_and_nothing_else(lab, connect):
    client = connect(lab)
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    page = client.get("/", headers=link)
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert client.get("/download/graph.csv", headers=link).status_code == 403


def test_a_change_must_name_the_study_that_is_served(lab, connect, tmp_path):
    client = connect(lab)
    other = connect(Study.create(tmp_path / "other.igda", FARM, prior=FARM_PRIOR))
    client.headers[STUDY_HEADER] = other.headers[STUDY_HEADER]
    assert "Reload" in client.post("/api/tell", json=RESULT).json()["error"]
    del client.headers[STUDY_HEADER]
    assert client.post("/api/tell", json=RESULT).status_code == 403
    assert not lab.results
