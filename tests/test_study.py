"""Lab work through `Study`: partial rounds, corrections, knowledge and changes of plan."""

import itertools

import numpy as np
import pytest

from igda import Edge, IgdaError, KnownGraph, Study
from igda.graphs.experiments import Answer

from support import (
    FARM,
    FARM_EDGES,
    FARM_PRIOR,
    Notices,
    Scripted,
    finding_in,
    on_the_farm,
    pair_in,
    verdict,
)

RAIN_SOIL, RAIN_YIELD, PESTS_RAIN = ("rain", "soil"), ("rain", "yield"), ("pests", "rain")


def start(**settings):
    return Study.create(None, FARM, **{"prior": FARM_PRIOR, "per_round": 3} | settings)


def truthfully(edges):
    return {edge: on_the_farm(*edge) for edge in edges}


@pytest.mark.parametrize(
    "given",
    [
        {"b": "Bee", "a": ""},
        [("b", "Bee"), "a"],
        [{"name": "b", "description": "Bee"}, {"name": " a "}],
    ],
)
def test_variables_keep_their_order(given):
    study = Study.create(None, given, prior={"confidences": []})
    assert [(v.name, v.description) for v in study.variables] == [("b", "Bee"), ("a", "")]
    assert list(study.graph().nodes) == ["b", "a"]


@pytest.mark.parametrize(
    ("variables", "settings", "message"),
    [
        (["a"], {}, "at least two"),
        (["a", "a "], {}, "appears twice"),
        (["a", ""], {}, "no name"),
        (7, {}, "a file, a list"),
        (map(str, range(1001)), {}, "limit is 1,000"),
        ("nowhere.csv", {}, "nowhere.csv"),
        (FARM, {"per_round": 0}, "per_round"),
        (FARM, {"per_rund": 2}, "Did you mean 'per_round'"),
        (FARM, {"method": "igdaa"}, "Did you mean 'igda'"),
        (FARM, {"model": 3}, "LangChain chat model"),
        (FARM, {"base_url": "localhost:8080", "model": "m"}, "must be an address"),
        (FARM, {"base_url": "http://localhost:8080"}, "--model"),
        (FARM, {"prior": {"confidences": [["rain", "soyl", 5]]}}, "Did you mean 'soil'"),
        (FARM, {"prior": {"confidences": [["rain", "soil", 500]]}}, "100"),
        (FARM, {"prior": {"Default": 0, "confidences": []}}, "Default"),
        (FARM, {"knowledge": {"required": [RAIN_SOIL], "forbidden": [RAIN_SOIL]}}, "both"),
    ],
)
def test_bad_input_makes_no_file(variables, settings, message, tmp_path):
    with pytest.raises(IgdaError, match=message):
        Study.create(tmp_path / "s", variables, **settings)
    assert not list(tmp_path.iterdir())


def test_open_experiments_are_repeated_until_answered_in_any_order():
    study = start()
    first, second, third = asked = study.ask()
    assert study.ask() == asked
    assert all(edge.reason and -100 < edge.confidence < 100 for edge in asked)
    study.tell({third: True})
    assert (study.round, study.ask()) == (1, [first, second])
    study.tell({second: False, first: False})
    assert study.round == 2
    assert set(study.ask()).isdisjoint(asked)


def test_a_result_that_was_never_proposed_joins_the_round():
    study = start()
    asked = study.ask()
    assert PESTS_RAIN not in asked
    study.tell({PESTS_RAIN: True}, note="from the literature")
    assert study.ask() == asked
    [result] = study.results
    assert (result.round, result.edge, result.present) == (1, PESTS_RAIN, True)
    assert (result.note, result.asked_in) == ("from the literature", None)
    assert study.graph().edges[PESTS_RAIN] == {"confidence": 100, "status": "confirmed", "sign": 0}


@pytest.mark.parametrize("method", ["calibrated", "igda"])
def test_an_inconclusive_edge_leaves_the_queue_and_stays_unknown(method):
    study = start(method=method)
    study.tell({RAIN_SOIL: None})
    study.run(on_the_farm)
    assert (study.ask(), len(study.results)) == ([], 12)
    assert -100 < study.confidences()[RAIN_SOIL] < 100
    study.tell({RAIN_SOIL: True})
    assert study.confidences()[RAIN_SOIL] == 100


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({("rain", "soyl"): True}, "Did you mean 'soil'"),
        ({("rain", "rain"): True}, "itself"),
        ({("soil", "rain"): 0.5}, "not a result"),
        ({("soil", "rain"): True, ("soil ", "rain"): False}, "disagree"),
        ({RAIN_SOIL: False}, "replace=True"),
        ({RAIN_SOIL: None}, "replace=True"),
    ],
)
def test_tell_takes_all_or_nothing(bad, message):
    study = start()
    study.tell({RAIN_SOIL: True})
    with pytest.raises(IgdaError, match=message):
        study.tell({PESTS_RAIN: False} | bad)
    assert [result.edge for result in study.results] == [RAIN_SOIL]


def test_telling_the_same_again_changes_nothing():
    study = start()
    results = truthfully(study.ask())
    assert [study.tell(results), study.tell(results)] == [3, 0]
    assert (study.round, len(study.results)) == (2, 3)


def test_a_new_note_on_an_old_result_is_kept():
    study = start()
    study.tell({RAIN_SOIL: True})
    assert study.tell({RAIN_SOIL: True}, note="plot 4") == 0
    assert [result.note for result in study.results] == ["plot 4"]
    assert "plot 4" in study.why(*RAIN_SOIL).history[-1].detail


def test_a_note_is_added_once_or_replaced():
    study = start()
    for note in ("plot 12", "plot 1", "plot 12"):
        study.tell({RAIN_SOIL: True}, note=note)
    assert study.results[0].note == "plot 12; plot 1"
    study.tell({RAIN_SOIL: True}, note="plot 1", replace=True)
    assert study.results[0].note == "plot 1"


def test_telling_a_sheet_again_does_not_undo_a_withdrawal_or_hide_a_correction(tmp_path):
    notices, sheet = Notices(), tmp_path / "results.csv"
    study = start(observer=notices)
    sheet.write_text("source,target,result\nrain,soil,yes\npests,rain,yes\nyield,rain,no\n")
    study.tell(sheet)
    study.withdraw(*PESTS_RAIN)
    assert study.tell(sheet) == 0
    assert "Left out pests → rain" in notices.text

    study.tell({RAIN_SOIL: False, ("yield", "rain"): True}, replace=True)
    with pytest.raises(IgdaError, match=r"rain → soil was told.*\nyield → rain was told"):
        study.tell(sheet)
    assert study.tell(sheet, replace=True) == 3
    assert notices.text.count("Replaced") == 2


def test_a_stale_view_cannot_change_a_result_or_close_a_round_that_it_has_not_seen():
    study = start()
    seen = study.results_told
    study.tell({RAIN_SOIL: True})
    with pytest.raises(IgdaError, match="since you last looked"):
        study.tell({RAIN_SOIL: False}, replace=True, seen=seen)
    with pytest.raises(IgdaError, match="since you last looked"):
        study.withdraw(*RAIN_SOIL, seen=seen)
    study.close_round(1)
    study.close_round(1)
    assert (study.round, study.results[0].present) == (2, True)


def test_a_known_graph_leaves_its_scores_in_the_history():
    study = start(method="static")
    study.run(KnownGraph(FARM_EDGES))
    first, *_, last = study.history()
    assert (first.score.f1, last.score.f1, last.tested) == (2 / 5, 1, 12)


def test_a_round_can_be_closed_early():
    study = start(method="static")
    first, *rest = study.ask()
    study.tell({first: True})
    study.close_round()
    assert study.status().rounds_done == 1
    assert study.ask()[:2] == rest


def test_withdrawing_within_the_round_reopens_the_edge():
    study = start()
    before = study.ask(), study.confidences()
    study.tell({before[0][0]: True})
    study.withdraw(*before[0][0])
    assert (study.ask(), study.confidences()) == before
    with pytest.raises(IgdaError, match="no result to withdraw"):
        study.withdraw(*before[0][0])


def test_after_a_correction_the_belief_is_as_if_it_had_been_told_right():
    wrong, right = start(), start()
    results = truthfully(right.ask())
    edge = next(iter(results))
    right.tell(results)
    wrong.tell(results | {edge: not results[edge]})
    assert wrong.confidences() != pytest.approx(right.confidences())
    wrong.tell(results, replace=True)
    assert wrong.confidences() == pytest.approx(right.confidences())
    kinds = [moment.kind for moment in wrong.why(*edge).history]
    assert kinds == ["guessed", "proposed", "told", "withdrawn", "told"]


def test_a_correction_sets_aside_only_the_replies_that_cited_the_old_result():
    def script(prompt):
        if finding_in(prompt) == RAIN_YIELD:
            return verdict(-60 if "does not directly" in prompt else 60)
        return verdict(10)

    model = Scripted(script=script)
    study = start(method="igda", model=model, per_round=2)
    study.tell({RAIN_YIELD: True, ("soil", "yield"): True})
    assert study.confidences()["pests", "yield"] == (60 + 10) / 2
    assert study.confidences()["rain", "pests"] == 60

    model.prompts.clear()
    study.tell({RAIN_YIELD: False}, replace=True)
    assert not model.prompts
    assert study.confidences()["pests", "yield"] == 10
    assert study.confidences()["rain", "pests"] == -80
    update, since = [m for m in study.why("rain", "pests").history if m.kind == "updated"]
    assert (update.set_aside, update.results) == (True, ["rain → yield is present"])
    assert (since.confidence, since.causes[0].text) == (-80, "a change to an earlier result")

    study.close_round()
    assert {finding_in(prompt) for prompt in model.prompts} == {RAIN_YIELD}
    assert study.confidences()["rain", "pests"] == -60


def test_a_finished_study_asks_again_after_a_withdrawal_and_takes_a_correction():
    study = start()
    study.run(on_the_farm)
    study.withdraw(*RAIN_SOIL)
    assert study.ask() == [RAIN_SOIL]
    study.tell({RAIN_SOIL: True})
    study.tell({PESTS_RAIN: True}, replace=True)
    assert (study.ask(), study.status().due) == ([], None)
    assert set(study.graph().edges) == FARM_EDGES | {PESTS_RAIN}
    assert study.cycles() == []


def test_with_an_error_rate_a_surprise_is_repeated_but_an_old_row_is_no_repeat():
    study = start(error_rate=0.1, per_round=12)
    old = [Answer(Edge(*edge), edge == PESTS_RAIN, round=1) for edge in study.ask()]
    study.tell(old)
    assert -100 < study.confidences()[PESTS_RAIN] < 100
    assert PESTS_RAIN in study.ask()
    assert study.tell(old) == 0
    assert study.tell({PESTS_RAIN: False}) == 1
    assert study.tell(old) == 0
    assert [r.present for r in study.results if r.edge == PESTS_RAIN] == [True, False]


@pytest.fixture
def asked_again():
    study = start(error_rate=0.1, per_round=12)
    study.tell({RAIN_SOIL: False})
    study.close_round()
    assert RAIN_SOIL in study.ask()
    return study


def test_replace_corrects_even_an_edge_that_is_asked_again(asked_again):
    asked_again.tell({RAIN_SOIL: True}, replace=True)
    assert [result.present for result in asked_again.results] == [True]


def test_a_sheet_must_say_which_repeat_a_row_is_and_a_late_one_counts(asked_again, tmp_path):
    sheet = tmp_path / "results.csv"
    sheet.write_text("source,target,result\nrain,soil,no\n")
    with pytest.raises(IgdaError, match="column `round`"):
        asked_again.tell(sheet)
    asked_again.close_round()
    sheet.write_text("source,target,result,round\nrain,soil,no,1\nrain,soil,no,2\n")
    assert [asked_again.tell(sheet), asked_again.tell(sheet)] == [1, 0]
    asked_again.write_sheet(sheet)


def test_a_repeat_is_an_experiment_of_its_own_and_a_result_is_corrected_by_its_id(asked_again):
    [first] = asked_again.results
    asked_again.tell([Answer(Edge(*RAIN_SOIL), True, "recounted", corrects=first.id)], replace=True)
    assert RAIN_SOIL in asked_again.ask()
    asked_again.tell({RAIN_SOIL: False})
    corrected, repeat = asked_again.results
    assert corrected.experiment_id == first.experiment_id != repeat.experiment_id

    asked_again.tell([Answer(Edge(*RAIN_SOIL), True, corrects=corrected.id)], replace=True)
    assert [(r.present, r.note) for r in asked_again.results] == [(True, ""), (False, "")]
    with pytest.raises(IgdaError, match="corrected or withdrawn since"):
        asked_again.tell([Answer(Edge(*RAIN_SOIL), None, corrects=first.id)], replace=True)


def test_a_sheet_told_again_does_not_undo_a_correction_to_inconclusive(tmp_path):
    study, sheet = start(), tmp_path / "results.csv"
    sheet.write_text("source,target,result\nrain,soil,yes\n")
    study.tell(sheet)
    study.tell({RAIN_SOIL: None}, replace=True, note="mislabelled tube")
    assert study.tell(sheet) == 0
    assert [(r.present, r.note) for r in study.results] == [(None, "mislabelled tube")]


def test_a_withdrawal_calls_no_model_even_if_the_model_selects():
    model = Scripted()
    study = start(method="model-selects", model=model, per_round=1)
    study.run(on_the_farm)
    model.prompts.clear()
    study.withdraw(*RAIN_SOIL, advance=False)
    study.withdraw(*RAIN_YIELD)
    assert (model.prompts, study.status().due) == ([], "select")


def test_a_late_result_answers_an_edge_that_is_asked_again_only_for_want_of_it():
    study = start(method="static", error_rate=0.2)
    edge = study.ask()[0]
    study.close_round()
    study.tell([Answer(Edge(*edge), True, round=1)])
    assert edge not in study.ask()


def test_repeats_end_even_if_they_never_agree():
    study = start(error_rate=0.45, per_round=12)
    study.run(lambda source, target: study.round % 2 == 0)
    assert len(study.results) == 12 * 9


@pytest.mark.parametrize("method", ["calibrated", "igda"])
def test_knowledge_binds_and_costs_no_prompt_or_experiment(method):
    tiers = [{"variables": ["rain", "pests"], "forbid_within": True}, {"variables": ["yield"]}]
    knowledge = {"required": [RAIN_SOIL], "forbidden": [("soil", "rain")], "tiers": tiers}
    forbidden = {
        ("soil", "rain"),
        PESTS_RAIN,
        ("rain", "pests"),
        ("yield", "rain"),
        ("yield", "pests"),
    }
    study = Study.create(
        None, FARM, method=method, model=Scripted(), samples=1, knowledge=knowledge
    )
    assert {study.confidences()[edge] for edge in forbidden} == {-100}
    assert study.graph().edges[RAIN_SOIL] == {"confidence": 100, "status": "required", "sign": 0}
    with pytest.raises(IgdaError, match="forbidden by the study's knowledge"):
        study.tell({PESTS_RAIN: True})

    study.run(on_the_farm)
    assert len(study.results) == 6
    assert forbidden.isdisjoint((call.source, call.target) for call in study.trace())
    assert not list(study.trace(target="rain"))


def test_knowledge_added_later_clears_the_queue_but_cannot_overrule_a_result():
    study = start()
    first, second, third = study.ask()
    study.tell({first: True})
    with pytest.raises(IgdaError, match="contradicts the result"):
        study.amend(variables=["sun"], knowledge={"forbidden": [first]}, per_round=1)
    assert (len(study.variables), study.settings.per_round) == (4, 3)
    study.amend(knowledge={"forbidden": [second]})
    assert study.ask() == [third]


def test_only_the_pairs_of_a_new_or_reworded_variable_are_judged_again():
    model = Scripted(script=lambda prompt: verdict(30))
    study = Study.create(None, FARM, method="static", model=model, samples=1)
    study.tell({RAIN_SOIL: False})
    asked = study.ask()
    model.prompts.clear()
    model.script = lambda prompt: verdict(-70)
    study.amend(variables={"sun": "Sunshine", "soil": "Soil nitrogen", "rain": ""})

    again = {pair for pair in study.confidences() if {"sun", "soil"} & set(pair)} - {RAIN_SOIL}
    assert sorted(map(pair_in, model.prompts)) == sorted(again)
    assert {pair for pair, c in study.confidences().items() if c == -70} == again
    assert study.variables[0].description == FARM["rain"]
    assert (study.ask(), study.confidences()[RAIN_SOIL]) == (asked, -100)


def test_a_new_batch_size_applies_at_once_unless_the_round_has_begun():
    study = start()
    three = study.ask()
    study.configure(per_round=4)
    assert study.ask()[:3] == three
    study.tell({three[0]: True})
    study.configure(per_round=1)
    assert study.tell(truthfully(study.ask())) == 3
    assert len(study.ask()) == 1
    with pytest.raises(IgdaError, match="cannot change"):
        study.configure(method="igda")


def test_a_run_stops_at_a_target():
    study = start(per_round=1)
    study.run(on_the_farm, target=0.8)
    earlier = start(per_round=1)
    earlier.run(on_the_farm, rounds=len(study.results) - 1)
    before, at_the_end = earlier.status().expected.f1, study.status().expected.f1
    assert before.mean < 0.8 or before.low < 0.7
    assert at_the_end.mean >= 0.8
    assert at_the_end.low >= 0.7
    with pytest.raises(IgdaError, match="Only the method calibrated"):
        start(method="igda").run(on_the_farm, target=0.8)


def test_a_confident_judge_is_tried_before_a_target_is_believed():
    names = [f"v{number}" for number in range(12)]
    prior = {"default": -98, "confidences": [[*pair, 98] for pair in itertools.pairwise(names)]}
    study = Study.create(None, names, prior=prior)
    assert study.status().expected.f1.mean > 0.7
    study.run(lambda source, target: int(source[1:]) == int(target[1:]) + 2, target=0.7)
    assert len(study.results) > 20


def test_data_is_weighed_explained_and_not_kept(tmp_path):
    rng = np.random.default_rng(0)
    rain, pests, noise = rng.normal(size=(3, 300))
    table = {"rain": rain, "pests": pests, "soil": rain + noise / 3, "plot": ["secret"] * 300}
    model = Scripted(script=lambda prompt: '{"causes": []}')
    study = Study.create(tmp_path / "s", FARM, model=model, data=table)
    assert study.confidences()[RAIN_SOIL] > study.confidences()["rain", "pests"]
    assert "the two are related" in study.why(*RAIN_SOIL).history[0].detail
    assert "yield" in study.status().data
    kept = (tmp_path / "s").read_bytes() + "".join(model.prompts).encode()
    assert b"secret" not in kept
    assert str(rain[0])[:8].encode() not in kept
    assert Study.open(tmp_path / "s").confidences() == study.confidences()
    with pytest.raises(IgdaError, match="Only the method calibrated"):
        start(method="igda", data=table)


def test_status_counts_what_was_told_and_how_often_the_judge_was_right():
    study = start()
    study.tell({RAIN_SOIL: True, RAIN_YIELD: False, PESTS_RAIN: False, ("soil", "rain"): None})
    status = study.status()
    assert (status.present, status.absent, status.inconclusive) == (1, 2, 1)
    assert dict(status.judge_record) == {"said_yes": 2, "right_yes": 1, "said_no": 1, "right_no": 1}


def test_why_gives_the_reasoning_behind_each_change():
    def script(prompt):
        return f"Seeing {finding_in(prompt)}. {verdict(40 if finding_in(prompt) else -90)}"

    study = Study.create(None, FARM, method="igda", model=Scripted(script=script), samples=1)
    study.tell({RAIN_SOIL: True})
    study.close_round()
    guess, *_, update = (m for m in study.why(*RAIN_YIELD).history if m.kind != "proposed")
    assert (guess.round, guess.confidence, update.round, update.confidence) == (0, -90, 1, 40)
    assert guess.reasoning[0].text.startswith("Seeing None")
    assert update.reasoning[0].text.startswith("Seeing ('rain', 'soil')")
    assert update.results == ["rain → soil is present"]
