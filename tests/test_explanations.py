"""What people read: probabilities, what moved an edge, and the results that may be wrong."""

import csv
import itertools
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

from igda import Edge, IgdaError, KnownGraph, Perturbation, Study
from igda.agents.methods import METHODS
from igda.cli import render
from igda.graphs.belief import Belief
from igda.graphs.scales import WHY_UNDER_HALF, percent
from igda.reports import causes

from support import FARM, FARM_PRIOR, Notices, Scripted, listing, on_the_farm, subject_in

NAMES = list("abcdefghijkl")
CHAIN = list(itertools.pairwise(NAMES))
SURE_OF_THE_CHAIN = {"default": -98, "confidences": [[*edge, 80] for edge in CHAIN]}
RAIN_SOIL, UNLIKELY = ("rain", "soil"), ("l", "c")
SIGNED_NUMBER = re.compile(r"(?<!\w)[+-]\d+\b(?! points)")


def chain(path=None, **settings):
    return Study.create(path, NAMES, **{"prior": SURE_OF_THE_CHAIN} | settings)


def farm_study(path=None, **settings):
    return Study.create(path, FARM, prior=FARM_PRIOR, **settings)


def last_update(study, *edge):
    return [moment for moment in study.why(*edge).history if moment.kind == "updated"][-1]


def surprising(study):
    return [each.name for each in study.status().surprising]


@pytest.mark.parametrize(
    ("chance", "text"),
    [(0, "0%"), (1e-9, "<1%"), (0.01, "1%"), (0.284, "28%"), (0.9999, ">99%"), (1, "100%")],
)
def test_only_what_is_certain_reads_as_certain(chance, text):
    assert percent(chance) == text


@pytest.mark.parametrize(("method", "is_signed"), [("calibrated", False), ("static", True)])
def test_every_command_keeps_to_the_studys_scale(igda, farm, method, is_signed):
    igda("start", "farm.csv", "s", "--prior", "prior.json", "--method", method)
    session = igda("run", "asia", "--prior", "strong", "--rounds", 1, "--method", method).out
    texts = [igda("ask", "s").out, igda("why", "s", "rain", "yield").out, session.split("\n\n")[1]]
    for text in texts:
        assert (bool(SIGNED_NUMBER.search(text)), "%" in text) == (is_signed, not is_signed), text

    igda("ask", "s", "--sheet", "sheet.csv")
    [row, *_] = csv.DictReader((farm / "sheet.csv").read_text("utf-8-sig").splitlines())
    assert ("confidence" in row, "probability" in row) == (is_signed, not is_signed)
    assert igda("ask", "s", "--sheet", "sheet.csv").code == 0
    [asked, *_] = igda("ask", "s", "--json").json
    assert asked["probability"] == pytest.approx((asked["confidence"] + 100) / 200)


def test_a_sheet_with_confidences_is_still_overwritten(igda, farm):
    farm_study("s")
    (farm / "old.csv").write_text("source,target,result,confidence\nrain,soil,,-43\n")
    assert igda("ask", "s", "--sheet", "old.csv").code == 0


def test_neither_a_sure_judge_nor_a_rounded_record_reads_as_certain(igda, farm):
    names = [f"v{number}" for number in range(60)]
    prior = {"default": -100, "confidences": [["v0", "v1", 100]]}
    Study.create("s", names, prior=prior).run(KnownGraph([("v0", "v1")]), rounds=2)
    source, target = min((p := Study.open("s").probabilities()), key=lambda edge: p[edge] or 1)
    text = igda("why", "s", source, target).out
    assert "recorded gave <1%" in text
    assert not re.search(r"\b(0|100)%", text)


class Doubtful(Belief):
    """Its graph holds an edge under one half."""

    @property
    def probabilities(self):
        return np.array([[0, 0.4], [0.01, 0]])

    @property
    def predicted(self):
        return self.probabilities > 0.3


def test_an_edge_under_one_half_is_explained(tmp_path):
    method = replace(METHODS["calibrated"], name="doubtful", belief=Doubtful)
    study = Study.create(None, ["a", "b"], prior={"default": 0, "confidences": []}, method=method)
    study.export(tmp_path / "graph.svg")
    picture = (tmp_path / "graph.svg").read_text()
    assert ">40%<" in picture
    assert "best expected F1" in picture
    assert "40% likely" in study.ask()[0].reason
    assert "expected F1" in study.ask()[0].reason
    assert WHY_UNDER_HALF in render.why(study.why("a", "b"))
    assert WHY_UNDER_HALF not in render.why(study.why("b", "a"))
    assert WHY_UNDER_HALF in " ".join(render.status(study.status()).split())


def distrusted():
    """One result shares a variable with a → b, and was expected. Three far away were not."""
    study = chain()
    study.tell({("a", "h"): False, ("e", "f"): False, ("h", "i"): False, ("j", "k"): False})
    study.close_round()
    return study


def test_a_history_names_the_results_that_lowered_the_trust_in_the_judge():
    study = distrusted()
    update = last_update(study, "a", "b")
    cause = update.causes[0]
    assert (cause.kind, cause.text) == ("trust", "other results, by lowering trust in the judge")
    assert sorted(cause.results) == ["e → f is absent", "h → i is absent", "j → k is absent"]
    moved = update.probability - study.why("a", "b").history[0].probability
    assert sum(each.change for each in update.causes) == pytest.approx(moved, abs=0.02)


def test_beyond_the_bound_on_the_work_a_history_names_no_result(monkeypatch):
    monkeypatch.setattr(causes, "MOST_WORK", 50_000)
    [cause] = last_update(distrusted(), "a", "b").causes
    assert (cause.kind, cause.results) == ("trust", [])


def test_a_report_fits_no_earlier_belief_again(tmp_path, monkeypatch):
    study = distrusted()
    monkeypatch.delattr(causes, "_Refitted")
    study.export(tmp_path / "report.html")
    histories = study.why_each(CHAIN[:2])
    assert [each.history[-1].causes[0].kind for each in histories] == ["trust", "trust"]


def test_a_history_tells_its_own_result_from_the_judges_revision():
    def script(prompt):
        return listing("causes", {"l": 0.95} if subject_in(prompt) == "b" else {})

    study = chain(model=Scripted(script=script), error_rate=0.1)
    study.tell({("a", "b"): False})
    study.close_round()
    own, revised = last_update(study, "a", "b").causes[0], last_update(study, "l", "b").causes[0]
    assert (own.kind, own.results, own.change < 0) == ("own", ["a → b is absent"], True)
    assert (revised.text, revised.change > 0) == ("the judge's revision", True)


def test_a_history_reaches_the_present_and_names_a_new_error_rate():
    study = chain()
    study.tell({UNLIKELY: True})
    study.close_round()
    study.configure(error_rate=0.2)
    update = last_update(study, *UNLIKELY)
    assert update.probability == study.why(*UNLIKELY).probability
    assert (update.detail, update.causes[0].text) == ("so far in this round", "the new error rate")


def test_a_history_names_a_change_only_to_a_result_of_an_earlier_round():
    study = chain(experiments="perturbation")
    study.tell({Perturbation("a"): {"c": "unchanged"}})
    study.tell({Perturbation("a"): {"b": "unchanged"}})
    study.close_round()
    assert last_update(study, "a", "b").causes[0].text.startswith("the round's results;")
    study.withdraw(Perturbation("a"))
    assert last_update(study, "a", "b").causes[0].text == "a change to an earlier result"


def test_the_history_of_perturbations_weighs_no_reading_again(tmp_path, monkeypatch):
    study = chain(tmp_path / "s", experiments="perturbation", per_round=4)
    study.run(KnownGraph(CHAIN[::2]), rounds=2)
    study.status()
    monkeypatch.delattr("igda.graphs.perturbations.inference.infer")
    reopened = Study.open(tmp_path / "s")
    assert all(any(m.causes for m in each.history) for each in reopened.why_each(CHAIN[1::2]))


def test_a_surprising_result_is_listed_until_a_repeat_bears_it_out(igda, farm):
    chain("s").tell({UNLIKELY: True, ("a", "b"): True, ("a", "l"): False})
    status, text = igda("status", "s", "--json").json, igda("status", "s").out
    [surprise] = status["surprising"]
    assert surprise["experiment"] == {"source": "l", "target": "c"}
    assert surprise["command"] in text
    assert re.search(r"False edges: .*taking every edge test as right", text)
    assert status["if_fallible"]["false"] > status["expected"]["false"]["mean"] + 0.25

    words = shlex.split(surprise["command"].replace("STUDY", "s").replace("RESULT", "present"))
    for _ in range(2):
        assert "1 new result" in igda(*words[1:]).out
    assert igda("status", "s", "--json").json["surprising"] == []


@pytest.mark.parametrize("told", [{("a", "b"): True}, {("a", "l"): False}, {UNLIKELY: True}])
def test_tests_that_err_never_promise_a_better_graph(told):
    study = chain()
    study.tell(told)
    status = study.status()
    assert status.expected.f1.mean - 0.1 < status.if_fallible.f1 < status.expected.f1.mean


def test_a_reading_that_fits_no_likely_graph_is_listed_until_it_is_outvoted(igda, farm):
    study, cells = chain("s", experiments="perturbation"), KnownGraph(CHAIN, signs=[1] * 11)
    done = [Perturbation(name) for name in NAMES[:-1]]
    right = cells(done)
    study.tell({each: right[each] for each in done})
    assert surprising(study) == []

    study.tell({Perturbation("i"): {"b": "up"}}, replace=True)
    [surprise] = study.status().surprising
    assert str(surprise).startswith("lower i: b up")
    command = surprise.command.replace("STUDY", "s").replace("NAME=READING", "b=unchanged")
    igda(*shlex.split(command)[1:])
    assert surprising(study) == ["lower i"]
    igda(*shlex.split(command)[1:])
    assert surprising(study) == []


def test_a_new_error_rate_weighs_the_earlier_results(tmp_path):
    changed, always = farm_study(tmp_path / "s"), farm_study(error_rate=0.1)
    for study in (changed, always):
        study.tell({RAIN_SOIL: True, ("yield", "rain"): True})
    certain = changed.probabilities()
    changed.configure(error_rate=0.1)
    assert Study.open(tmp_path / "s").probabilities() == always.probabilities() != certain
    assert changed.status().if_fallible is None
    changed.configure(error_rate=0)
    assert changed.probabilities() == certain


def test_a_new_error_rate_gives_a_finished_study_something_to_repeat():
    study = farm_study()
    study.run(on_the_farm)
    study.configure(error_rate=0.2)
    assert study.ask()


def test_repeats_that_disagree_prove_that_results_can_be_wrong():
    notices = Notices()
    study = farm_study(observer=notices)
    study.tell({RAIN_SOIL: True, ("soil", "yield"): True})
    study.tell({RAIN_SOIL: False}, repeat=True)
    assert [result.present for result in study.results] == [True, True, False]
    assert "can be wrong" in notices.text
    assert surprising(study)[0] == "rain → soil"
    study.tell({RAIN_SOIL: True}, repeat=True)
    assert 0.5 < study.probabilities()[RAIN_SOIL] < 1
    assert study.probabilities()["soil", "yield"] < 1

    study.withdraw(*RAIN_SOIL, id=3)
    assert (study.status().error_rate, study.probabilities()[RAIN_SOIL]) == (0, 1)


@pytest.mark.parametrize("method", ["igda", "static", "random"])
def test_the_papers_methods_test_a_tied_pair_again_and_follow_the_majority(method):
    study = farm_study(method=method)
    study.tell({RAIN_SOIL: True})
    study.tell({RAIN_SOIL: False}, repeat=True)
    assert study.confidences()[RAIN_SOIL] == 70
    assert surprising(study) == ["rain → soil"]
    study.run(on_the_farm)
    assert [r.present for r in study.results if r.edge == RAIN_SOIL] == [True, False, True]
    assert study.confidences()[RAIN_SOIL] == 100


def test_each_row_of_a_sheet_of_repeats_is_a_run(tmp_path):
    study, sheet = farm_study(), tmp_path / "results.csv"
    rows = ["source,target,result,round", "rain,soil,yes,1", "rain,soil,yes,1", "rain,soil,no,1"]
    sheet.write_text("\n".join(rows))
    with pytest.raises(IgdaError, match="--repeat"):
        study.tell(sheet)
    assert [study.tell(sheet, repeat=True), study.tell(sheet, repeat=True)] == [3, 0]
    assert [(r.edge, r.present) for r in study.results] == [
        (Edge(*RAIN_SOIL), present) for present in (True, True, False)
    ]
    study.write_sheet(sheet)


def test_a_sheet_of_repeats_that_follow_a_first_result_counts_once(tmp_path):
    study, sheet = farm_study(), tmp_path / "results.csv"
    sheet.write_text("source,target,result,round\nrain,soil,yes,1\n")
    study.tell(sheet)
    sheet.write_text("source,target,result,round\nrain,soil,no,1\nrain,soil,no,1\n")
    assert [study.tell(sheet, repeat=True), study.tell(sheet, repeat=True)] == [2, 0]


def test_a_repeat_from_another_round_counts_although_it_agrees(tmp_path):
    study, sheet = farm_study(), tmp_path / "results.csv"
    study.tell({RAIN_SOIL: True})
    study.close_round()
    sheet.write_text("source,target,result,round\nrain,soil,yes,2\n")
    assert [study.tell(sheet), study.tell(sheet, repeat=True), study.tell(sheet)] == [0, 1, 0]
