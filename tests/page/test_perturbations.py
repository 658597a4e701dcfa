"""A perturbation study, and signs, in Chromium."""

import re
import threading

import pytest
from playwright.sync_api import expect

from igda import Perturbation, Study
from igda.graphs.belief.whole_graph import WholeGraph

from browsing import card, drawn, press
from support import FARM, FARM_PRIOR

CHAIN = {
    "default": -95,
    "confidences": [["rain", "soil", 95], ["soil", "yield", 95], ["rain", "yield", 0]],
    "signs": [["rain", "soil", 1], ["soil", "yield", -1]],
}
DROUGHT = Perturbation("rain", "down")


def start(tmp_path, variables=FARM, prior=CHAIN, **settings):
    settings = {"experiments": "perturbation", "per_round": 2, **settings}
    return Study.create(tmp_path / "lab.igda", variables, prior=prior, **settings)


@pytest.fixture
def lab(tmp_path):
    return start(tmp_path)


def choice(scope, name, reading):
    row = scope.get_by_role("radiogroup", name=name, exact=True)
    return row.get_by_role("radio", name=reading, exact=True)


def enter(page, experiment, readings):
    item = card(page, experiment)
    item.get_by_text("Enter the readings").click()
    for name, reading in readings.items():
        choice(item, name, reading).check()
    return item


def marks(page):
    pairs = "nodes => nodes.map(node => [...node.querySelectorAll('text')].map(t => t.textContent))"
    return dict(page.locator(".node:has(.response)").evaluate_all(pairs))


def heads(page):
    pairs = "lines => lines.map(l => [l.parentNode.dataset.edge, l.getAttribute('marker-end')])"
    found = page.locator(".diagram .line").evaluate_all(pairs)
    return {edge: re.search(r"#(\w+)", marker)[1] for edge, marker in found}


def test_a_whole_study_from_the_first_card_to_the_report(lab, host, visit):
    first, second = lab.ask()
    moved, *others = first.read
    page = visit(host(lab.path))
    expect(card(page, first)).to_contain_text(first.question + first.reason)
    item = enter(page, first, {moved: "up"})
    item.get_by_label("The rest were unchanged").check()
    item.get_by_label("Note").fill("plot 7")
    press(item, "Save")
    expect(card(page, first, "result")).to_contain_text(f"{moved} up")
    assert lab.results[0].readings == {moved: "up"} | dict.fromkeys(others, "unchanged")

    item = enter(page, second, {})
    item.get_by_label("Inconclusive").check()
    press(item, "Save")
    expect(page.get_by_text("Round 2 · 0 of")).to_be_visible()
    expect(page.locator("header")).to_contain_text("1 perturbation ·")
    expect(page.locator("header")).not_to_contain_text("tested")

    result = card(page, first, "result")
    press(result, "Change")
    expect(choice(result, moved, "up")).to_be_checked()
    choice(result, moved, "down").check()
    choice(result, others[0], "not read").check()
    press(result, "Save")
    expect(page.locator(".result .tag")).to_have_text([f"{moved} down", "inconclusive"])
    corrected = lab.results[-1]
    assert corrected.readings == {moved: "down"} | dict.fromkeys(others[1:], "unchanged")
    assert corrected.note == "plot 7"

    press(card(page, second, "result"), "Change")
    press(page, "Withdraw this result")
    expect(page.locator(".result")).to_have_count(1)
    assert lab.results == [corrected]

    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Report (one HTML file)")
    download.value.save_as(saved := lab.path.with_name("report.html"))
    report = visit(saved.as_uri())
    expect(card(report, first, "result")).to_contain_text(f"{moved} down")
    expect(report.locator(".experiment")).to_have_count(len(lab.ask()))
    expect(report.get_by_text(re.compile("Enter the readings|Change"))).to_have_count(0)


def test_nothing_is_read_or_saved_unless_the_user_says_so(tmp_path, host, visit):
    lab = start(tmp_path, per_round=4)
    first = next(each for each in lab.ask() if each.expected)
    page = visit(host(lab.path))
    card(page, first).focus()
    page.keyboard.type("paiud \n")
    item = card(page, first)
    expect(item.get_by_role("button", name="Save")).to_be_disabled()
    expect(item.locator("input:checked")).to_have_count(0)
    choice(item, first.read[0], "changed").check()
    page.keyboard.press("Enter")
    item.get_by_label("Note").press("Enter")
    expect(item.get_by_role("button", name="Save")).to_be_enabled()
    assert lab.results == []
    press(item, "Save")
    expect(card(page, first, "result")).to_be_visible()
    assert lab.results[0].readings == {first.read[0]: "changed"}


def test_many_variables_are_read_by_keyboard(tmp_path, host, visit):
    names = [f"v{i}" for i in range(45)]
    study = start(tmp_path, names, {"default": -95, "confidences": [["v0", "v1", 0]]})
    first = study.ask()[0]
    one, two, three = first.read[:3]
    page = visit(host(study.path))
    item = enter(page, first, {})
    item.get_by_label("Go to a variable").focus()
    page.keyboard.type(f"{first.read[-1]}\nc")
    choice(item, one, "up").focus()
    page.keyboard.type("dxu")
    item.get_by_label("The rest were unchanged").check()
    expect(item).to_contain_text(f"3 moved, {len(first.read) - 4} unchanged, 1 not read")
    press(item, "Save")
    expect(card(page, first, "result")).to_be_visible()
    moved = {one: "down", three: "up", first.read[-1]: "changed"}
    assert study.results[0].readings == {
        name: moved.get(name, "unchanged") for name in first.read if name != two
    }


def test_half_entered_readings_outlive_other_results_and_their_round(lab, host, visit):
    first, second = lab.ask()
    name = first.read[0]
    page = visit(host(lab.path))
    item = enter(page, first, {name: "up"})
    lab.tell({second: {second.read[0]: "down"}})
    expect(card(page, second, "result")).to_be_visible()
    expect(choice(item, name, "up")).to_be_focused()

    lab.tell({first: {name: "down"}})
    expect(page.get_by_text("Round 2 · 0 of")).to_be_visible()
    item = page.locator(".outdated")
    expect(item.get_by_text("This is no longer open")).to_be_visible()
    press(item, "Save")
    expect(item).to_have_count(0)
    runs = [result.readings for result in lab.results if result.experiment == first]
    assert runs == [{name: "down"}, {name: "up"}]


def test_saving_does_not_wait_for_the_weighing(lab, host, visit, monkeypatch):
    first, second = lab.ask()
    page = visit(host(lab.path))
    released, sample = threading.Event(), WholeGraph._sample
    monkeypatch.setattr(WholeGraph, "_sample", lambda belief: released.wait(90) and sample(belief))
    for experiment in (first, second):
        press(enter(page, experiment, {experiment.read[0]: "up"}), "Save")
        expect(card(page, experiment, "result")).to_be_visible()
        expect(page.locator(".banner")).to_have_text("Weighing the readings…")
    expect(page.locator("header")).to_contain_text("2 perturbations")
    released.set()
    expect(page.get_by_text("Round 2 · 0 of")).to_be_visible()
    expect(page.locator(".banner")).to_be_empty()


def test_an_edge_study_takes_a_perturbation_that_it_never_proposed(tmp_path, host, visit):
    study = start(tmp_path, experiments="edge")
    page = visit(host(study.path))
    page.locator(".node", has_text="rain:").click()
    page.get_by_text("Record a perturbation of it").click()
    page.get_by_label("Direction").select_option("up")
    choice(page, "soil", "up").check()
    page.get_by_label("Hold a variable").select_option("soil")
    page.locator(".node", has_text="pests").click()
    page.locator(".node", has_text="rain:").click()
    choice(page, "yield", "down").check()
    press(page, "Save")
    expect(page.locator("header")).to_contain_text("1 perturbation · 0 tested")
    [result] = study.results
    assert result.experiment == Perturbation("rain", "up", ("soil",))
    assert result.readings == {"yield": "down"}


def test_a_method_for_edge_tests_offers_no_perturbation(tmp_path, host, visit):
    page = visit(host(start(tmp_path, experiments="edge", method="static").path))
    page.locator(".node").first.click()
    expect(page.get_by_text("Direct effects")).to_be_visible()
    expect(page.get_by_text("Record a perturbation")).to_have_count(0)


def test_the_graph_shows_what_is_expected_and_what_was_read(tmp_path, show):
    lab = start(tmp_path, per_round=4)
    told = Perturbation("pests", "up", ("rain",))
    lab.tell({told: {"yield": "down", "soil": "unchanged"}})
    proposal = next(each for each in lab.ask() if each.expected)
    page = show(lab)
    card(page, proposal).get_by_text(proposal.question).click()
    card(page, told, "result").hover()
    assert marks(page) == {"pests": "raised", "rain": "held", "yield": "↓", "soil": "="}
    page.locator("h1").hover()
    signs = {"up": "↑", "down": "↓", "changed": "±"}
    assert marks(page) == {
        proposal.variable: "lowered",
        **dict.fromkeys(proposal.held, "held"),
        **{name: signs[reading] for name, reading in proposal.expected.items()},
    }
    page.keyboard.press("Escape")
    assert marks(page) == {}


def test_an_edge_is_answered_with_its_sign_and_drawn_so(tmp_path, host, visit):
    study = start(tmp_path, prior=FARM_PRIOR, experiments="edge", method="static", per_round=3)
    first, second, third = study.ask()
    page = visit(host(study.path))
    expect(card(page, first)).to_contain_text(first.question)
    assert set(heads(page).values()) == {"arrow"}
    press(card(page, first), "Inhibits")
    press(card(page, second), "Activates")
    expect(page.locator(".result .tag")).to_have_text(["activates", "inhibits"])
    assert heads(page) == {str(first): "bar", str(second): "arrow", str(third): "diamond"}
    expect(page.locator(".legend")).to_contain_text("activatesinhibitssign unknown")
    card(page, first, "result").locator(".edge-name").click()
    expect(page.locator(".subject")).to_have_text(f"{first.source} ⊣ {first.target}")
    study.close_round()
    expect(page.get_by_label("Round", exact=True)).to_have_attribute("max", "2")
    page.get_by_label("Round", exact=True).fill("1")
    expect(page.locator(".replay")).to_contain_text("2 of 2 found present")


def test_replay_lists_a_rounds_perturbations_and_draws_no_sign(lab, show):
    lab.tell({DROUGHT: {"soil": "down", "yield": "up"}})
    lab.close_round()
    page = show(lab)
    expect(page.locator(".node")).to_have_count(4)
    assert heads(page)["soil → yield"] == "bar"
    page.get_by_label("Round", exact=True).fill("1")
    expect(page.locator(".replay output")).to_have_text(re.compile(r"edges, 1 perturbation$"))
    expect(page.locator(".replayed .tag")).to_have_text(["soil down", "yield up"])
    assert heads(page) == dict.fromkeys(drawn(page), "diamond")
    press(page, "Progress")
    expect(page.locator(".tile", has_text="Perturbations").locator("b")).to_have_text("1")
    expect(page.locator(".progress-tab")).not_to_contain_text(re.compile("[Tt]ested|was right"))


def test_what_cannot_be_known_is_shown_with_the_experiment_that_would_settle_it(tmp_path, show):
    study = start(tmp_path, hold=0)
    page = show(study)
    page.get_by_text("Cannot be known (1)").click()
    advice = "To settle it, lower rain, with soil held, and read yield."
    expect(page.locator(".unresolved")).to_contain_text(advice)
    press(page.locator(".unresolved"), "rain → yield")
    expect(page.locator(".history")).to_contain_text(advice)


def test_results_that_look_like_total_effects_are_warned_of(tmp_path, show):
    study = start(tmp_path, list("abcde"), {"default": -50, "confidences": []}, experiments="edge")
    study.tell({(one, other): True for one in "abcde" for other in "abcde" if one < other})
    expect(show(study).locator(".banner")).to_contain_text("look like total effects")


def test_names_in_readings_stay_text(tmp_path, show):
    markup = "<img src=x><marquee>"
    names = [markup, "__proto__", "constructor"]
    study = start(tmp_path, names, {"default": -20, "confidences": []})
    study.tell({Perturbation("constructor", "up"): {markup: "up", "__proto__": "down"}})
    page = show(study)
    expect(page.locator(".result .tag")).to_have_text([f"{markup} up", "__proto__ down"])
    page.locator(".result").hover()
    expect(page.locator(".response")).to_have_text(["↑", "↓", "raised"])
    assert page.locator("img, marquee").count() == 0
