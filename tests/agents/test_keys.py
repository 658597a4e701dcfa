"""A key goes only where its owner sends it, and is written nowhere."""

import pytest

from igda import IgdaError, Study

from support import FARM, KEY, arbitrary, refusal

PAPER = {"method": "igda", "model": "m", "samples": 1}


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def finish_round(study):
    study.tell(dict.fromkeys(study.ask(), True))


def sent_key(server):
    sent = {KEY in str(request.headers) for request in server.requests}
    server.requests.clear()
    return sent


def test_a_key_that_the_server_echoes_reaches_no_file_or_message(serve, tmp_path):
    def respond(request):
        echo = request.headers["authorization"]
        failing = len(server.requests) > 3
        return (
            refusal(401, f"Bad key: {echo}") if failing else f"{echo} {arbitrary(request.prompt)}"
        )

    server = serve(respond)
    with pytest.raises(IgdaError, match=r"Bad key: Bearer \[key\]") as raised:
        Study.create(tmp_path / "s", FARM, base_url=server.url, concurrency=1, **PAPER)
    assert KEY not in str(raised.getrepr(chain=True, style="native"))
    assert b"Bearer [key]" in (tmp_path / "s").read_bytes()
    assert KEY.encode() not in (tmp_path / "s").read_bytes()


def test_an_address_that_only_the_file_names_gets_no_key(serve, tmp_path, monkeypatch):
    server, path = serve(), tmp_path / "s"
    Study.create(path, FARM, base_url=server.url, per_round=1, **PAPER)
    assert sent_key(server) == {True}

    finish_round(Study.open(path))
    assert sent_key(server) == {False}
    finish_round(Study.open(path, model="another"))
    assert sent_key(server) == {False}
    finish_round(Study.open(path, base_url=server.url))
    assert sent_key(server) == {True}
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/")
    finish_round(Study.open(path))
    assert sent_key(server) == {True}


def test_a_study_stays_with_the_server_that_the_environment_named(serve, tmp_path, monkeypatch):
    server = serve()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    Study.create(tmp_path / "s", FARM, **PAPER)
    assert sent_key(server) == {True}
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert Study.open(tmp_path / "s").settings.base_url == server.url


def test_a_model_named_later_stays_with_that_server_too(serve, monkeypatch):
    study = Study.create(None, FARM, prior={"confidences": []})
    monkeypatch.setenv("OPENAI_BASE_URL", url := serve().url)
    study.configure(model="m")
    assert study.settings.base_url == url


def test_no_header_from_the_environment_goes_to_the_files_address(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"api-key: {KEY}")
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    server = serve()
    Study.create(tmp_path / "s", FARM, base_url=server.url, **PAPER)
    assert server.requests[0].headers["api-key"] == KEY
    server.requests.clear()
    finish_round(Study.open(tmp_path / "s"))
    assert sent_key(server) == {False}


def test_vouching_for_one_address_does_not_cover_the_files_other_one(serve, tmp_path):
    first, updates, path = serve(), serve(), tmp_path / "s"
    Study.create(path, FARM, base_url=first.url, update_base_url=updates.url, **PAPER)
    finish_round(Study.open(path, base_url=first.url))
    assert sent_key(updates) == {False}


def test_a_server_that_wants_the_key_says_how_to_send_it(serve, tmp_path):
    server = serve(lambda r: arbitrary(r.prompt) if KEY in str(r.headers) else refusal(401, "Key?"))
    Study.create(tmp_path / "s", FARM, base_url=server.url, **PAPER)
    with pytest.raises(IgdaError, match=f"pass --base-url {server.url}"):
        finish_round(Study.open(tmp_path / "s"))


@pytest.mark.parametrize("url", [f"http://me:{KEY}@localhost/v1", f"http://localhost/v1?key={KEY}"])
def test_a_key_inside_an_address_is_refused_and_not_repeated(url, tmp_path):
    with pytest.raises(IgdaError, match="may hold no key") as raised:
        Study.create(tmp_path / "s", FARM, model="m", base_url=url)
    assert KEY not in str(raised.value)
    assert not (tmp_path / "s").exists()


def test_a_local_server_needs_no_key_and_openai_does(serve, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert Study.create(None, FARM, base_url=serve().url, **PAPER).ask()
    with pytest.raises(IgdaError, match="set OPENAI_API_KEY"):
        Study.create(None, FARM, model="gpt-5-mini")
