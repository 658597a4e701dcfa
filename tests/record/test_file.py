"""The study file: what it refuses, and that it still opens."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from igda import IgdaError, KnownGraph, Study
from igda.agents.record.database import FORMAT

from support import FARM, FARM_EDGES, FARM_PRIOR, Scripted, on_the_farm

FIXTURES = Path(__file__).parent / "formats"


@pytest.fixture
def path(tmp_path):
    Study.create(tmp_path / "lab.igda", FARM, prior=FARM_PRIOR).run(on_the_farm, rounds=1)
    return tmp_path / "lab.igda"


def as_saved(result):
    return [result.id, result.round, *result.edge, result.present, result.note, result.asked_in]


def tamper(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("method", ["igda", "calibrated"])
def test_a_file_of_each_format_opens_whole_and_goes_on(version, method, tmp_path):
    saved = FIXTURES / f"{version}-{method}.igda"
    expected = json.loads(saved.with_suffix(".json").read_text())
    study = Study.open(shutil.copy(saved, tmp_path), model=Scripted())

    assert [as_saved(result) for result in study.results] == expected["results"]
    assert [list(edge) for edge in study.ask()] == expected["open"]
    assert len(list(study.trace())) == expected["calls"]
    sizes = [len(round_.edges) for round_ in study.history()]
    assert len(sizes) == len(expected["edges_by_round"])
    if (version, method) != (1, "calibrated"):  # it recorded no predictions, so today's belief does
        assert sizes == expected["edges_by_round"]
    certain = {
        (source, target): c for source, target, c in expected["confidences"] if abs(c) == 100
    }
    assert {edge: c for edge, c in study.confidences().items() if abs(c) == 100} == certain
    study.run(on_the_farm)
    assert study.ask() == []


@pytest.mark.parametrize("version", range(2, FORMAT + 1))
def test_a_file_of_perturbations_opens_whole_and_goes_on(version, tmp_path):
    saved = FIXTURES / f"{version}-perturbations.igda"
    expected = json.loads(saved.with_suffix(".json").read_text())
    study = Study.open(shutil.copy(saved, tmp_path), model=Scripted())

    assert json.loads(json.dumps([each.as_row() for each in study.results])) == expected["results"]
    assert [[each.question, each.reason] for each in study.ask()] == expected["open"]
    assert len(list(study.trace())) == expected["calls"]
    assert [len(round_.edges) for round_ in study.history()] == expected["edges_by_round"]
    study.run(KnownGraph(FARM_EDGES))
    assert study.ask() == []


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (f"PRAGMA user_version = {FORMAT + 1}", "Upgrade igda"),
        ("PRAGMA application_id = 0", "not an igda study"),
        ("UPDATE events SET body = '{}' WHERE id = 2", "event 2 cannot be read"),
        ("UPDATE events SET body = replace(body, '\"sources\":[0', '\"sources\":[9')", "damaged"),
        ("CREATE TRIGGER t AFTER INSERT ON events BEGIN DELETE FROM calls; END", "will not run"),
        ("DROP TABLE events", "Cannot use the study"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(path, statement, message):
    tamper(path, statement)
    with pytest.raises(IgdaError, match=message):
        Study.open(path)


@pytest.mark.parametrize("content", [b"name,description\nrain,Rainfall\n", b"x"])
def test_another_kind_of_file_is_left_alone(tmp_path, content):
    (tmp_path / "notes").write_bytes(content)
    for act in (Study.open, lambda path: Study.create(path, FARM, prior=FARM_PRIOR)):
        with pytest.raises(IgdaError, match="not an igda study"):
            act(tmp_path / "notes")
    assert (tmp_path / "notes").read_bytes() == content


@pytest.mark.parametrize(
    "other",
    [
        {"variables": [*FARM, "sun"]},
        {"method": "igda"},
        {"seed": 1},
        {"prior": None},
        {"knowledge": {"required": [["rain", "soil"]]}},
    ],
)
def test_a_different_study_on_an_existing_file_is_refused(path, other):
    before = path.read_bytes()
    with pytest.raises(IgdaError, match="different study"):
        Study.create(path, **{"variables": FARM, "prior": FARM_PRIOR} | other)
    assert path.read_bytes() == before


def test_the_same_study_goes_on_and_reading_changes_no_byte(path):
    before = path.read_bytes()
    for study in (Study.create(path, FARM, prior=FARM_PRIOR), Study.open(path)):
        assert (study.round, len(study.ask()), study.status().rounds_done) == (2, 5, 1)
        assert study.why("rain", "soil").history
    assert path.read_bytes() == before


def test_no_export_or_sheet_overwrites_a_study(path):
    before, study = path.read_bytes(), Study.open(path)
    with pytest.raises(IgdaError, match="not overwritten"):
        study.export(path, "json")
    with pytest.raises(IgdaError):
        study.write_sheet(path)
    assert path.read_bytes() == before


def test_reading_a_study_loads_no_model_library(path):
    script = (
        f"import igda, sys; study = igda.Study.open({str(path)!r});"
        "study.ask(); study.status(); study.why('rain', 'soil'); study.graph();"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"langgraph", "langchain_core", "openai", "fastembed"}


def rows_of(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(FIXTURES / "1-calibrated.igda", tmp_path))


def test_a_migration_keeps_the_calls_the_times_and_the_scores(old):
    kept = ["SELECT * FROM calls", "SELECT * FROM preambles"]
    kept.append('SELECT at FROM events WHERE body NOT LIKE \'{"kind":"predicted"%\'')
    before = [rows_of(old, query) for query in kept]
    study = Study.open(old)
    assert [rows_of(old, query) for query in kept] == before
    assert rows_of(old, "PRAGMA user_version") == [(FORMAT,)]
    assert [round_.score and round_.score.shd for round_ in study.history()] == [5, 4, 3, None]
    assert study.why("rain", "soil").history[1].reasoning


def test_an_old_study_is_still_known_by_its_inputs(tmp_path):
    path = shutil.copy(FIXTURES / "1-started.igda", tmp_path)
    inputs = {"prior": FARM_PRIOR, "costs": {"variables": {"rain": 2}}, "knowledge": {}}
    assert Study.create(path, FARM, **inputs).round == 2
    with pytest.raises(IgdaError, match="different study"):
        Study.create(path, FARM, prior=FARM_PRIOR)


def test_a_migration_that_fails_or_is_only_rehearsed_changes_nothing(old):
    before = old.read_bytes()
    assert Study.open(old, dry_run=True).results
    assert old.read_bytes() == before
    tamper(old, "UPDATE events SET body = '{}' WHERE id = 20")
    before = old.read_bytes()
    with pytest.raises(IgdaError, match="event 20 cannot be read"):
        Study.open(old)
    assert old.read_bytes() == before


def test_an_old_study_that_is_read_only_opens_and_takes_no_result(old, monkeypatch):
    before = old.read_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)  # tests may run as root, who can write all
    study = Study.open(old)
    assert len(study.history()) == 4
    with pytest.raises(IgdaError, match="readonly"):
        study.tell({("pests", "sun"): True})
    assert old.read_bytes() == before


def test_the_cache_of_fits_is_used_and_can_be_dropped(path, monkeypatch):
    def read():
        study = Study.open(path)
        return study.state.belief.outlook, study.confidences()

    with monkeypatch.context() as patch:
        patch.delattr("igda.graphs.belief.calibrated.regress")
        cached = read()
    tamper(path, "DELETE FROM fits")
    assert read() == cached


def test_retuning_the_belief_changes_todays_confidences_and_no_past_round(path, monkeypatch):
    def read():
        study = Study.open(path)
        return study.confidences(), study.history(), study.why("yield", "pests").history

    now, *past = read()
    monkeypatch.setattr("igda.graphs.belief.base._code_version", lambda _: "retuned")
    monkeypatch.setattr("igda.graphs.belief.features.TYPICAL_SIZE", 2_000)
    retuned, *same_past = read()
    assert retuned != pytest.approx(now)
    assert same_past == past


@pytest.mark.parametrize("how", ["copied over", "moved over", "deleted", "made again"])
def test_an_open_study_notices_when_its_file_is_replaced(path, how):
    backup, study = shutil.copy(path, path.with_name("backup")), Study.open(path)
    first, second, third, *_ = study.ask()
    study.tell({first: True})
    Study.open(backup).tell({second: True})
    if how.endswith("over"):
        (shutil.copy if how == "copied over" else shutil.move)(backup, path)
    else:
        path.unlink()
    if how == "made again":
        Study.create(path, FARM, prior=FARM_PRIOR).run(on_the_farm, rounds=2)
    left = path.exists() and path.read_bytes()
    for act in (study.status, lambda: study.tell({third: True})):
        with pytest.raises(IgdaError, match="replaced, moved or deleted"):
            act()
    assert (path.exists() and path.read_bytes()) == left


def test_an_open_study_goes_on_in_a_later_copy_of_itself(path):
    study, copy = Study.open(path), shutil.copy(path, path.with_name("copy"))
    first, second, *_ = study.ask()
    Study.open(copy).tell({first: True})
    shutil.move(copy, path)
    study.tell({second: True})
    assert [result.edge for result in Study.open(path).results][-2:] == [first, second]


def test_an_older_igda_that_has_the_file_open_cannot_write_to_it_once_it_is_upgraded(old):
    Study.open(old)
    with pytest.raises(sqlite3.IntegrityError):
        tamper(old, """INSERT INTO events (body) VALUES ('{"kind":"closed"}')""")
