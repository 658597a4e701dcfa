"""The study file: what it refuses, and that it still opens."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from igda import IgdaError, Study
from igda.agents.record.database import FORMAT

from support import FARM, FARM_PRIOR, Scripted, on_the_farm

FIXTURES = Path(__file__).parent / "formats"


@pytest.fixture
def path(tmp_path):
    Study.create(tmp_path / "lab.igda", FARM, prior=FARM_PRIOR).run(on_the_farm, rounds=1)
    return tmp_path / "lab.igda"


def tamper(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("method", ["igda", "calibrated"])
def test_a_file_of_each_format_opens_whole_and_goes_on(version, method, tmp_path):
    saved = FIXTURES / f"{version}-{method}.igda"
    expected = json.loads(saved.with_suffix(".json").read_text())
    study = Study.open(shutil.copy(saved, tmp_path), model=Scripted())

    assert [list(result) for result in study.results] == expected["results"]
    assert [list(edge) for edge in study.ask()] == expected["open"]
    assert len(list(study.trace())) == expected["calls"]
    assert [len(round_.edges) for round_ in study.history()] == expected["edges_by_round"]
    confidences = {(source, target): value for source, target, value in expected["confidences"]}
    assert study.confidences() == pytest.approx(confidences, abs=0.01)
    study.run(on_the_farm)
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
