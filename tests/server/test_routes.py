import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from igda import IgdaError, Study
from igda.server import changing
from igda.server.app import STUDY_HEADER
from igda.server.worker import Worker

from support import FARM, arbitrary, refusal


def tell(client, edge, result, **more):
    row = {**edge._asdict(), "result": result}
    return client.post("/api/tell", json={"row": row, "seen": 0, **more})


@pytest.fixture
def stalled(tmp_path, serve):
    """A study whose update a model outage cut short, and its endpoint, which works again."""
    endpoint = serve()
    settings = {"model": "m", "base_url": endpoint.url, "method": "igda", "samples": 1}
    study = Study.create(tmp_path / "lab.igda", FARM, per_round=1, **settings)
    endpoint.respond = lambda request: refusal(401, "No.")
    with pytest.raises(IgdaError):
        study.tell({study.ask()[0]: True})
    endpoint.respond = lambda request: arbitrary(request.prompt)
    return study, endpoint


def test_no_get_changes_the_study_even_with_work_due(stalled, connect):
    study, _ = stalled
    before = study.path.read_bytes()
    client = connect(study)
    overview = client.get("/api/overview").json()
    assert overview["status"]["due"] == "local_update"
    offered = overview["downloads"]
    views = ["frame?number=0", "edge?source=rain&target=soil", "progress", "steps", "calls"]
    for path in [
        "/",
        *(f"/api/{view}" for view in [*views, "call?number=1"]),
        *(f"/download/{n}" for n in [offered["report"], *offered["sheets"], *offered["graphs"]]),
    ]:
        response = client.get(path)
        assert (response.status_code, bool(response.content)) == (200, True), path
    for action in ("tell", "withdraw", "close", "advance", "sheet"):
        assert client.get(f"/api/{action}").status_code == 405
    assert study.path.read_bytes() == before


def test_a_study_without_a_first_guess_can_be_read_and_finished(tmp_path, serve, connect):
    endpoint = serve(lambda request: refusal(401, "No."))
    with pytest.raises(IgdaError):
        Study.create(tmp_path / "lab.igda", FARM, model="m", base_url=endpoint.url)
    study = Study.open(tmp_path / "lab.igda")
    client = connect(study)
    assert client.get("/api/overview").json()["status"]["due"] == "first_guess"
    assert client.get("/api/progress").json() == []
    assert client.get("/download/report.html").status_code == 200
    assert "no graph yet" in client.get("/download/graph.csv").json()["error"]
    endpoint.respond = lambda request: arbitrary(request.prompt)
    client.post("/api/advance", json={})
    assert client.get("/api/overview").json()["experiments"]


def test_a_large_paid_step_waits_for_approval(stalled, connect):
    study, endpoint = stalled
    client = connect(study, output_price=1e6)
    sent = len(endpoint.requests)
    client.post("/api/advance", json={})
    estimate = client.get("/api/pulse").json()["activity"]["estimate"]
    client.post("/api/advance", json={"approved": estimate | {"completions": 0}})
    assert len(endpoint.requests) == sent
    client.post("/api/advance", json={"approved": estimate})
    assert study.status().due is None
    assert client.get("/api/pulse").json()["activity"]["failure"] is None


def test_a_refusal_is_not_taken_for_a_failed_update(stalled, connect):
    study, _ = stalled
    client = connect(study)
    assert tell(client, study.results[0].edge, "absent").status_code == 400
    assert client.get("/api/pulse").json()["activity"]["failure"] is None


def test_a_stale_tab_neither_withdraws_nor_replaces_nor_closes_a_later_round(lab, connect):
    client = connect(lab)
    edge = lab.ask()[0]
    lab.tell({edge: True})
    lab.close_round()
    assert client.post("/api/withdraw", json={"row": edge._asdict(), "seen": 0}).status_code == 400
    sheet = f"source,target,result\n{edge.source},{edge.target},no"
    assert (
        client.post("/api/sheet?name=a.csv&intent=correction&seen=0", content=sheet).status_code
        == 400
    )
    client.post("/api/close", json={"round": 1})
    assert (lab.round, [result.present for result in lab.results]) == (2, [True])


def test_a_result_is_saved_while_a_model_call_hangs(stalled, connect):
    study, endpoint = stalled
    asked, release = threading.Event(), threading.Event()

    def hang(request):
        asked.set()
        release.wait(60)
        return arbitrary(request.prompt)

    endpoint.respond = hang
    client = connect(study)
    with ThreadPoolExecutor(1) as pool:
        update = pool.submit(client.post, "/api/advance", json={})
        assert asked.wait(60)
        edge = next(edge for edge in study.confidences() if edge != study.results[0].edge)
        assert tell(client, edge, "absent").json() == {"new": 1}
        assert (Study.open(study.path).results[-1].edge, update.done()) == (edge, False)
        release.set()


def test_the_server_follows_a_backup_that_is_copied_over_its_study(lab, connect):
    client, backup = connect(lab), shutil.copy(lab.path, lab.path.with_name("backup"))
    first, second, _ = lab.ask()
    tell(client, first, "present")
    shutil.copy(backup, lab.path)
    assert "Reload" in tell(client, second, "present").json()["error"]
    assert client.get("/api/overview").json()["results"] == []
    client.headers[STUDY_HEADER] = client.get("/api/pulse").json()["study"]
    tell(client, second, "present")
    assert [result.edge for result in Study.open(lab.path).results] == [second]


def test_a_workbook_that_was_downloaded_can_be_uploaded(lab, connect):
    client = connect(lab)
    workbook = client.get("/download/sheet.xlsx").content
    query = {"name": "Round 1.XLSX", "seen": 0}
    assert client.post("/api/sheet", params=query, content=workbook).json() == {"new": 0}


@pytest.mark.parametrize(
    ("path", "content", "complaint"),
    [
        ("/api/edge?source=rian&target=soil", None, "Did you mean 'rain'"),
        ("/api/frame?number=7", None, "Round 7 has not ended"),
        ("/api/call?number=" + "9" * 30, None, "number"),
        ("/api/calls?status=odd", None, "status"),
        ("/download/lab.igda", None, "no download"),
        ("/api/tell", b"{", "Invalid JSON"),
        ("/api/tell", b'{"row": {"source": "rain", "target": "soil", "result": "yes"}}', "seen"),
        ("/api/tell", b'{"seen": 0, "row": {"variable": "rain", "direction": "up"}}', "readings"),
        ("/api/withdraw", b'{"seen": 0, "row": {"variable": "rain"}}', "direction"),
        ("/api/sheet?name=a.xlsx&seen=0", b"not a workbook", "a.xlsx"),
        ("/api/sheet?name=a.csv&seen=0", b"x" * 2_000, "too large"),
    ],
)
def test_bad_requests_are_explained(lab, connect, monkeypatch, path, content, complaint):
    monkeypatch.setattr(changing, "MAX_BYTES", 1_000)
    response = connect(lab).request("POST" if content else "GET", path, content=content)
    assert response.status_code == 400
    assert complaint in response.json()["error"]


def test_a_perturbation_is_told_repeated_corrected_by_its_id_and_withdrawn(lab, connect):
    client, drought = connect(lab), {"variable": "rain", "direction": "down"}

    def send(readings, **more):
        body = {"row": drought | {"readings": readings}, "seen": lab.results_told, **more}
        return client.post("/api/tell", json=body).json()

    for _ in range(2):
        assert send({"soil": "down", "yield": "down"}, repeat=True) == {"new": 1}
    send({"soil": "up", "yield": None}, corrects=1)
    assert [r.readings for r in lab.results] == [{"soil": "down", "yield": "down"}, {"soil": "up"}]
    assert "corrected or withdrawn" in send({"soil": "down"}, corrects=1)["error"]
    assert "not a reading" in send({"soil": "0.5"}, repeat=True)["error"]
    client.post("/api/withdraw", json={"row": drought, "seen": 3})
    assert [result.id for result in lab.results] == [2]


def test_only_a_model_step_is_counted_in_prompts(stalled, connect):
    study, _ = stalled
    client = connect(study)
    client.post("/api/advance", json={})
    assert client.get("/api/pulse").json()["activity"]["counts_prompts"]
    worker = Worker(study.path, {})
    worker.progress("weighing the readings", 1, 9)
    assert not worker.activity.counts_prompts


def test_serving_needs_no_model_library_until_there_is_work():
    check = "import sys, igda.server; sys.exit('langgraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_notices_and_refusals_name_the_pages_controls(lab, connect):
    client, sheet = connect(lab), "source,target,result\nrain,soil,{}\n"

    def upload(word, intent="report"):
        address = f"/api/sheet?name=a.csv&seen={lab.results_told}&intent={intent}"
        return client.post(address, content=sheet.format(word)).json()

    upload("yes")
    said = [upload("no")["error"]]
    assert upload("no", "repeat") == {"new": 1}
    said += client.get("/api/pulse").json()["activity"]["notices"]
    for _ in range(2):
        lab.withdraw("rain", "soil")
    upload("yes")
    said += client.get("/api/pulse").json()["activity"]["notices"]
    assert len(said) == 3
    assert all("“" in text and "--" not in text for text in said)
