"""The trial of revision prompts. The replies here are mocks, which test only its plumbing."""

import json
import re

import pytest

from igda.evals.revisions import files, trial
from igda.evals.revisions.__main__ import main
from igda.graphs.belief import Calibrated

from support import listing

GRAPHS = ("oxidative_stress", "spatzle")
_, PER_TARGET, WHOLE_GRAPH = trial.ARMS


def run(*args):
    main([*map(str, args), "--graphs", *GRAPHS])


def case_of(name):
    return next(case for case in trial.cases() if case.graph.name == name)


def true_reply(question, graph):
    if subject := re.search(r'in question: "(.*?)"', question):
        return listing("causes", {s: 0.99 for s, t in graph.edges if t == subject[1]})
    entries = [{**edge._asdict(), "probability": 0.99} for edge in graph.edges]
    return json.dumps({"changes": entries}, indent=1)


@pytest.fixture
def folder(tmp_path):
    """Prompt files, with replies by one who knows the true graphs."""
    run("--prompts", tmp_path)
    graphs = [case_of(name).graph for name in GRAPHS]
    for file in tmp_path.glob("*/*.prompt"):
        preamble, *questions = file.read_text().split("### Question")
        [graph] = [each for each in graphs if each.domain in preamble]
        answers = [
            f"### Answer {number}\n```json\n{true_reply(question, graph)}\n```\n"
            for number, question in enumerate(questions, 1)
        ]
        file.with_suffix(".reply").write_text("".join(answers), "utf-8-sig", newline="\r\n")
    return tmp_path


def gather(folder):
    run("--gather", folder, "--by", "a mock", "--replies", folder / "replies.json")
    return folder / "replies.json"


def test_the_graphs_are_those_that_the_model_does_not_recall():
    names = [case.graph.name for case in trial.cases()]
    assert len(names) == 18
    assert "sachs" not in names


@pytest.mark.parametrize("arm", [PER_TARGET, WHOLE_GRAPH])
def test_prompts_rest_on_no_name_provenance_untested_edge_or_belief(arm, monkeypatch):
    case = case_of("spatzle")
    text = files.text_of(trial.prompts_of(case, arm))
    with trial.revised_study(case, trial.ARMS[0], None) as study:
        assert len(study.results) == round(0.06 * 24 * 23)
        found = [result.edge for result in study.results if result.present]
    other = case.graph.model_copy(update={"name": "x", "provenance": {}, "edges": found})
    monkeypatch.setattr(Calibrated, "_log_odds", lambda self, _: 0.0 * self.evidence.lead)
    assert files.text_of(trial.prompts_of(case._replace(graph=other), arm)) == text


def test_replies_are_gathered_and_replayed(folder, capsys):
    assert (
        sorted(file.parent.name for file in folder.glob("*/*.prompt")) == ["one"] * 2 + ["two"] * 2
    )
    run("--replies", gather(folder))
    out = capsys.readouterr().out
    rows = {cells[0]: cells[1:] for cells in (re.split("  +", line) for line in out.splitlines())}
    assert [rows[arm.name][0] for arm in trial.ARMS] == ["0", "4", "2"]
    unrevised, *revised = (float(rows[arm.name][3]) for arm in trial.ARMS)
    assert max(revised) < unrevised
    gain = float(rows["whole graph − no revision"][2].split(" ± ")[0])
    assert gain == pytest.approx(revised[1] - unrevised, abs=2e-4)
    assert "Replies: model-labelled: a mock" in out


def test_every_bad_reply_is_named_and_nothing_is_stored(folder):
    missing, unnumbered, misspelt, binary = sorted(folder.glob("*/*.reply"))
    missing.unlink()
    unnumbered.write_text('{"causes": []}')
    misspelt.write_text('### Answer 1\n{"changes": [{"source": "?", "target": "?"}]}')
    binary.write_bytes(b"\xff\xfe")
    with pytest.raises(SystemExit) as stop:
        gather(folder)
    assert all(file.name in str(stop.value) for file in (missing, unnumbered, misspelt, binary))
    assert not (folder / "replies.json").exists()


def test_replies_to_another_wording_are_refused(folder, monkeypatch):
    stored = gather(folder)
    monkeypatch.setattr("igda.agents.prompts._DIRECT", "Other words.")
    with pytest.raises(SystemExit, match="other prompts"):
        run("--replies", stored)
