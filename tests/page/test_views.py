import base64
import random
import re
from dataclasses import replace

import pytest

from igda import IgdaError, Perturbation, Study
from igda.agents.record.calls import Call, Reply
from igda.page import notebook
from igda.page.report import histories
from igda.page.views import Views, kept_rounds

from support import FARM, FARM_PRIOR, Scripted, on_the_farm


def test_variables_keep_their_places_through_a_round():
    study = Study.create(None, FARM, prior=FARM_PRIOR, per_round=3)
    views = Views(study)
    before = views.overview()["placement"]
    study.tell({("yield", "rain"): True, ("rain", "soil"): False})
    assert views.overview()["placement"] == before
    study.close_round()
    assert views.overview()["placement"] != before


def test_a_proposal_against_the_flow_leaves_causes_on_the_left():
    prior = {"default": -99, "confidences": [["b", "a", 99], ["a", "b", -1]]}
    study = Study.create(None, ["a", "b"], prior=prior, per_round=1, method="static")
    assert study.ask() == [("a", "b")]
    a, b = Views(study).overview()["placement"]["positions"]
    assert b[0] < a[0]


def test_a_long_study_keeps_its_first_and_last_round_and_some_between():
    state = Study.create(None, FARM, prior=FARM_PRIOR).state
    assert kept_rounds(replace(state, rounds_done=30)) == set(range(31))
    kept = kept_rounds(replace(state, rounds_done=9_999))
    assert {0, 9_999} < kept
    assert 200 <= len(kept) <= 402


def test_steps_count_each_call_once_as_more_arrive():
    study = Study.create(None, FARM, prior=FARM_PRIOR)
    traces = Views(study).traces
    call = Call(round=1, node="select", model="m", input_tokens=7, seconds=0.5)
    for total in (2, 4):
        study.calls.add([call, call.model_copy(update={"status": "failed"})])
        [step] = traces.steps()
        assert (step["calls"], step["input_tokens"]) == (total, 7 * total)
        assert step["statuses"] == {"ok": total / 2, "failed": total / 2}


@pytest.mark.parametrize("method", ["calibrated", "igda"])
def test_a_reports_histories_are_those_of_why_but_for_their_causes(method):
    study = Study.create(None, FARM, model=Scripted(), method=method, samples=1, per_round=2)
    study.run(on_the_farm, rounds=3)
    first = study.results[0]
    study.tell({first.edge: not first.present}, replace=True)
    found = list(histories(study))
    assert len(found) == 12
    in_full = [study.why(edge["source"], edge["target"]).model_dump() for edge in found]
    for moment in (moment for edge in found + in_full for moment in edge["history"]):
        del moment["causes"]
        if not moment["reasoning"]:  # its results are then those of its causes
            del moment["results"]
    assert found == in_full


def test_a_report_stays_mailable_however_long_the_replies(tmp_path):
    study = Study.create(None, FARM, prior=FARM_PRIOR)
    noise = [random.Random(seed).randbytes(20_000).hex() for seed in range(400)]
    study.calls.add(
        [Call(round=0, node="select", model="m", replies=[Reply(text=text)]) for text in noise]
    )
    study.export(tmp_path / "report.html")
    assert 2e6 < (tmp_path / "report.html").stat().st_size < 5e6


def test_a_report_never_replaces_a_study(tmp_path):
    study = Study.create(tmp_path / "lab.html", FARM, prior=FARM_PRIOR)
    with pytest.raises(IgdaError, match="not overwritten"):
        study.export(study.path)


def picture_in(html):
    return base64.b64decode(re.search(r'base64,(.*?)"', html)[1]).decode()


def test_a_notebook_shows_the_graph_and_the_experiments_as_text():
    prior = {"default": -50, "confidences": [["<b>rain", "soil", 70]]}
    study = Study.create(None, ["<b>rain", "soil"], prior=prior)
    html = study._repr_html_()
    assert "Does &lt;b&gt;rain directly affect soil" in html
    assert "&lt;b&gt;rain" in picture_in(html)
    assert "<b>" not in html
    assert "<script" not in html


def test_a_notebook_says_when_it_draws_only_some_edges(monkeypatch):
    monkeypatch.setattr(notebook, "MOST_EDGES", 1)
    study = Study.create(None, FARM, prior=FARM_PRIOR, method="static")
    assert "1 most certain of 2 edges" in study._repr_html_()


def test_a_notebook_counts_perturbations_and_hands_the_picture_its_signs(monkeypatch):
    signs = {}

    def render(graph, attributes):
        signs.update({edge: attributes[edge]["sign"] for edge in graph.edges})
        return b""

    monkeypatch.setattr("igda.formats.picture.render_svg", render)
    chain = [["rain", "soil", 95], ["soil", "yield", 95], ["rain", "yield", 0]]
    prior = {"default": -95, "confidences": chain}
    study = Study.create(None, FARM, prior=prior, experiments="perturbation", hold=0)
    study.tell({Perturbation("soil", "down"): {"yield": "up"}})
    html = study._repr_html_()
    assert "perturbations: 1" in html
    assert "pairs tested" not in html
    assert "lower rain, with soil held" in html
    assert signs["soil", "yield"] == -1
