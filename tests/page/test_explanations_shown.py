"""Probabilities, causes and repeats on the page."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from igda import Perturbation, Study

from browsing import card, drawn, press

NAMES = list("abcdefgh")
CHAIN = list(itertools.pairwise(NAMES))
PRIOR = {"default": -99, "confidences": [[*edge, 80] for edge in CHAIN]}


@pytest.fixture
def lab(tmp_path):
    return Study.create(tmp_path / "lab.igda", NAMES, prior=PRIOR, per_round=3)


def test_the_page_reads_as_the_command_line_does(lab, show):
    lab.tell({("e", "f"): False, ("g", "h"): False})
    lab.close_round()
    page, first = show(lab), lab.ask()[0]
    expect(card(page, first).locator(".confidence")).to_have_text(f"{first.probability:.0%}")
    page.get_by_label("Probability threshold").fill("0")
    assert len(drawn(page)) == 8 * 7 - 2
    press(card(page, first), str(first))
    panel = page.get_by_label("Selection")
    expect(panel).to_contain_text(f"the graph, {first.probability:.0%} likely.")
    expect(panel.locator(".cause").first).to_contain_text("points from other results")
    assert not re.search(r"[+−]\d+\b(?! points)|onfidence", page.locator("body").inner_text())


def test_a_surprise_is_repeated_and_the_error_rate_is_set(lab, host, visit):
    lab.tell({("h", "c"): True})
    page = visit(host(lab.path))
    surprise = card(page, lab.results[0].edge, "surprise")
    surprise.get_by_text("Record a repeat").click()
    press(surprise, "Absent")
    expect(surprise).to_contain_text("Its results disagree")
    assert [result.present for result in lab.results] == [True, False]
    expect(page.locator(".banner")).to_contain_text("under “Error rate”")

    page.get_by_text("as repeats disagree").click()
    page.get_by_label("Error rate in percent").fill("10")
    press(page, "Weigh all edge tests by it")
    expect(page.get_by_text("Error rate: 10%")).to_be_visible()
    assert lab.settings.error_rate == 0.1


def test_a_perturbation_is_repeated_from_its_result(lab, host, visit):
    lab.tell({Perturbation("a"): {"b": "down"}})
    result = card(visit(host(lab.path)), Perturbation("a"), "result")
    press(result, "Change")
    result.get_by_text("Record a repeat").click()
    repeat = result.locator("details.entry")
    repeat.get_by_label("The rest were unchanged").check()
    press(repeat, "Save")
    expect(result).to_have_count(2)
    assert [each.readings["b"] for each in lab.results] == ["down", "unchanged"]


def test_the_budget_and_the_focus_stand_beside_the_outlook(lab, show):
    lab.configure(budget=20, focus=["c"])
    lab.tell({("a", "b"): True})
    tiles = show(lab, "#progress").locator(".tiles")
    for text in ("of 20, with 19 left", "the causes of c", "If 5% of tests are wrong"):
        expect(tiles).to_contain_text(text)
