"""The live page and the report, in Chromium."""

import csv
import re
import threading

import pytest
from playwright.sync_api import expect

from igda import Study
from igda.agents.record.calls import Call, CallFilter, Reply
from igda.page import report
from igda.tools import KnownGraph

from browsing import card, drawn, press
from support import FARM, FARM_EDGES, FARM_PRIOR, Scripted, arbitrary, in_new_process, refusal


@pytest.fixture
def lab(tmp_path):
    return Study.create(tmp_path / "lab.igda", FARM, prior=FARM_PRIOR, per_round=3, method="static")


@pytest.fixture
def simulated(tmp_path):
    study = Study.create(tmp_path / "sim.igda", FARM, model=Scripted(), per_round=2)
    study.run(KnownGraph(FARM_EDGES), rounds=3)
    study.ask()
    return study


def outcomes(study):
    return {result.edge: result.present for result in study.results}


def test_a_whole_round_then_a_correction_and_a_withdrawal(lab, host, visit):
    first, second, third = lab.ask()
    page = visit(host(lab.path))
    expect(card(page, first)).to_contain_text(first.reason)
    card(page, first).get_by_label("Note").fill("plot 7")
    press(card(page, first), "Present")
    press(card(page, second), "Absent")
    press(card(page, third), "Inconclusive")
    expect(page.get_by_text("Round 2 · 0 of 3 answered")).to_be_visible()
    assert outcomes(lab) == {first: True, second: False, third: None}
    assert drawn(page, ".confirmed") == {str(first)}
    assert drawn(page, ".proposed") == set(map(str, lab.ask()))

    press(card(page, first, "result"), "Change")
    press(card(page, first, "result"), "Absent")
    expect(card(page, first, "result").locator(".tag")).to_have_text("absent")
    assert (lab.results[-1].edge, lab.results[-1].note) == (first, "plot 7")
    assert not drawn(page, ".confirmed")

    press(card(page, second, "result"), "Change")
    press(page, "Withdraw this result")
    expect(card(page, second, "result")).to_have_count(0)
    assert outcomes(lab) == {first: False, third: None}


def test_a_round_by_keyboard_alone(lab, host, visit):
    first, second, third = lab.ask()
    page = visit(host(lab.path))
    card(page, first).focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.type("na pinch\npia")
    expect(page.get_by_text("Round 2 · 0 of 3 answered")).to_be_visible()
    assert outcomes(lab) == {second: True, third: None, first: False}
    assert [result.note for result in lab.results if result.note] == ["a pinch"]
    expect(card(page, lab.ask()[0])).to_be_focused()


def test_a_double_click_does_not_answer_the_card_that_moves_up(lab, host, visit):
    first, second, third = lab.ask()
    page = visit(host(lab.path))
    press(card(page, first), "Present")
    card(page, second).get_by_role("button", name="Present").dispatch_event("click", {"detail": 2})
    press(card(page, third), "Absent")
    expect(card(page, third, "result")).to_be_visible()
    assert outcomes(lab) == {first: True, third: False}


def test_a_round_can_be_closed_early(lab, host, visit):
    lab.tell({lab.ask()[0]: True})
    page = visit(host(lab.path))
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Close the round early")
    expect(page.get_by_text("Round 2 · 0 of 3 answered")).to_be_visible()


def test_a_result_from_the_command_line_appears_and_spares_a_half_typed_note(lab, host, visit):
    first, second, _ = lab.ask()
    page = visit(host(lab.path))
    card(page, second).get_by_label("Note").fill("half a thou")
    in_new_process("tell", lab.path, *first, "present")
    expect(card(page, first, "result")).to_contain_text("present")
    expect(card(page, second).get_by_label("Note")).to_have_value("half a thou")
    expect(card(page, second).get_by_label("Note")).to_be_focused()


def test_a_stale_tab_cannot_overwrite(lab, host, visit):
    first = lab.ask()[0]
    page = visit(host(lab.path))
    page.route("**/api/pulse*", lambda route: route.abort())
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    lab.tell({first: True})
    press(card(page, first), "Absent")
    expect(page.get_by_role("alert")).to_contain_text("told as present since you last looked")
    assert outcomes(lab) == {first: True}


def test_a_sheet_goes_down_and_comes_back_filled(lab, host, visit, tmp_path):
    asked = lab.ask()
    page = visit(host(lab.path))
    with page.expect_download() as download:
        press(page, "Download sheet.csv")
    assert download.value.suggested_filename == "lab-round1.csv"
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))

    def upload(result):
        lines = [f"{row['source']},{row['target']},{result}" for row in rows]
        (tmp_path / "filled.csv").write_text("\n".join(["source,target,result", *lines]))
        with page.expect_file_chooser() as chooser:
            press(page, "Upload a filled sheet…")
        chooser.value.set_files(tmp_path / "filled.csv")

    upload("perhaps")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"^filled\.csv.*'perhaps'"))
    upload("yes")
    expect(page.get_by_text("Recorded 3 new results")).to_be_visible()
    upload("no")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was recorded")
    page.get_by_label("Take the upload").select_option("as corrections")
    upload("no")
    expect(page.locator(".result .tag")).to_have_text(["absent"] * 3)
    assert outcomes(lab) == dict.fromkeys(asked, False)


def test_a_model_step_shows_progress_and_errors_and_asks_before_spending(
    tmp_path, serve, host, visit
):
    endpoint = serve()
    settings = {"model": "m", "base_url": endpoint.url, "method": "igda", "samples": 1}
    study = Study.create(tmp_path / "lab.igda", FARM, per_round=1, **settings)
    [edge] = study.ask()
    released = threading.Event()

    def fail_slowly(request):
        released.wait(60)
        return refusal(401, "The key has expired.")

    endpoint.respond = fail_slowly
    page = visit(host(study.path, base_url=endpoint.url))
    press(card(page, edge), "Present")
    expect(page.locator(".banner")).to_contain_text(re.compile(r"0 of \d+ prompts"))
    press(card(page, edge, "result"), str(edge))
    expect(page.locator(".moments")).to_contain_text("Result")
    released.set()
    expect(page.locator(".banner")).to_contain_text("The key has expired.")
    assert outcomes(study) == {edge: True}

    endpoint.respond = lambda request: arbitrary(request.prompt)
    page.reload()
    press(page, "Try again")
    expect(page.get_by_text("Round 2 · 0 of 1 answered")).to_be_visible()
    expect(page.locator(".banner")).to_be_empty()

    study.configure(output_price=1e6)
    press(card(page, study.ask()[0]), "Absent")
    expect(page.locator(".banner")).to_contain_text("costing about")
    press(page, "Approve and go on")
    expect(page.get_by_text("Round 3 · 0 of 1 answered")).to_be_visible()


def test_a_read_only_file_offers_no_change(lab, host, visit, monkeypatch):
    lab.tell({lab.ask()[0]: True})
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write to any file
    page = visit(host(lab.path))
    expect(page.get_by_text("Read-only file")).to_be_visible()
    expect(page.locator(".experiment")).to_have_count(2)
    expect(page.get_by_role("button", name=re.compile("Present|Change|Upload"))).to_have_count(0)


def test_variables_added_later_appear_but_not_in_earlier_rounds(simulated, host, visit):
    page = visit(host(simulated.path))
    simulated.amend(variables={"sun": "Hours of sunshine"})
    expect(page.locator(".node")).to_have_count(5)
    page.get_by_label("Round", exact=True).fill("0")
    expect(page.locator(".node")).to_have_count(4)


def test_the_kinds_of_edge_differ_by_more_than_colour(lab, show):
    lab.tell({("pests", "yield"): True})
    lab.configure(per_round=1)
    lab.close_round()
    page = show(lab)
    dashes = {
        page.locator(f".diagram .{kind} .line").first.evaluate(
            "line => getComputedStyle(line).strokeDasharray"
        )
        for kind in ("confirmed", "predicted", "proposed")
    }
    assert len(dashes) == 3


def test_the_slider_replays_each_round(simulated, show):
    page = show(simulated)
    for number, _, edges, _ in simulated.history():
        page.get_by_label("Round", exact=True).fill(str(number))
        expect(page.locator(".replay strong")).to_have_text(
            f"Round {number}" if number else "First guess"
        )
        assert drawn(page, ":not(.refuted)") == set(map(str, edges))
    press(page, "Replay")
    expect(page.locator(".replay strong")).to_have_text("Now")


def test_threshold_search_zoom_and_neighbours(lab, show):
    page = show(lab)
    expect(page.locator(".node")).to_have_count(4)
    page.get_by_label("Confidence threshold").fill("80")
    assert drawn(page) == set(map(str, lab.ask()))
    page.get_by_label("Confidence threshold").fill("-100")
    assert len(drawn(page)) == 12
    press(page, "Reset")
    assert drawn(page) == {"rain → soil", "rain → yield", "soil → yield"}

    before = page.locator(".node").first.bounding_box()["width"]
    press(page, "Zoom in")
    assert page.locator(".node").first.bounding_box()["width"] > 1.3 * before

    page.keyboard.type("/moisture")
    expect(page.locator(".node.chosen text")).to_have_text(["soil"])
    page.keyboard.press("Enter")
    press(page, "Draw only its neighbours")
    assert "rain → soil" in drawn(page)
    assert all("soil" in edge for edge in drawn(page))


def test_a_large_graph_opens_as_a_matrix_whose_cells_can_be_clicked(tmp_path, show):
    names = [f"v{i}" for i in range(90)]
    prior = {"default": -90, "confidences": [["v0", "v1", 50]]}
    page = show(Study.create(tmp_path / "large.igda", names, prior=prior, method="static"))
    page.locator(".matrix").click(position={"x": 700, "y": 200})
    subject = page.locator(".subject")
    expect(subject).to_have_text(re.compile(r"v\d+ → v\d+"))
    row, column = map(int, re.findall(r"\d+", subject.inner_text()))
    assert row < column


def test_an_edge_leads_to_its_reasoning_and_its_prompt(simulated, show):
    edge = next(result.edge for result in simulated.results if result.present)
    said = simulated.why(*edge).history[0].reasoning[0]
    page = show(simulated)
    line = page.locator(f'[data-edge="{edge}"] .line')
    middle = """line => {
        const {x, y} = line.getPointAtLength(0.6 * line.getTotalLength())
            .matrixTransform(line.getScreenCTM());
        return [x, y];
    }"""
    page.mouse.click(*line.evaluate(middle))
    expect(page.locator(".subject")).to_have_text(str(edge))
    expect(page.locator(".moments")).to_contain_text(said.text)
    press(page, f"Prompt and reply (call {said.call})")
    [call] = simulated.trace(id=said.call)
    expect(page.locator(".call pre").first).to_have_text(call.prompt)
    page.go_back()
    expect(page.locator(".moments")).to_be_visible()


def test_progress_shows_the_expected_and_the_real_f1(simulated, show):
    page = show(simulated, "#progress")
    rows = page.locator(".numbers tbody tr")
    expect(rows.locator("td:nth-child(5)")).to_have_text(
        [re.compile(r"^[01]\.\d\d$")] * len(simulated.history())
    )
    status = simulated.status()
    expect(rows.last).to_contain_text(f"{status.expected.f1.mean:.2f} (")
    expect(rows.last).to_contain_text(f"{simulated.history()[-1].score.f1:.2f}")
    expect(page.locator(".tile", has_text="Model calls").locator("b")).to_have_text(
        str(status.usage.calls)
    )


def many_calls(count):
    return [
        Call(
            round=1 + i % 2,
            node="local_update",
            model="m",
            source=["rain", "soil", None][i % 3],
            target="yield",
            status="failed" if i % 50 == 49 else "ok",
            question=f"Question {i}.",
            replies=[Reply(text=f"Answer {i}.", value=1)],
        )
        for i in range(count)
    ]


def test_traces_page_and_filter_as_the_record_does(lab, show):
    lab.calls.add(many_calls(250))
    page = show(lab, "#traces")
    ids = page.locator(".calls td:first-child")

    def lists(**wanted):
        found = [str(call.id) for call in lab.calls.find(CallFilter(**wanted))]
        assert found
        expect(ids).to_have_text(found[:100])

    lists()
    for count in (200, 250):
        ids.last.scroll_into_view_if_needed()
        expect(ids).to_have_count(count)
    page.get_by_label("Source").select_option("rain")
    lists(source="rain")
    page.get_by_label("Target").select_option("yield")
    page.get_by_role("button", name="Round 2 · local update").click()
    lists(source="rain", target="yield", round=2)
    page.get_by_label("Status").select_option("failed")
    lists(source="rain", target="yield", round=2, status="failed")
    press(page, "Clear")
    page.get_by_label("Search the calls").fill("answer 12")
    lists(search="answer 12")
    ids.first.click()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".call pre")).to_have_text(["Question 120.", "Answer 120."])


def test_a_report_says_what_it_leaves_out(lab, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_CALLS", 30)
    monkeypatch.setattr(report, "BYTES_FOR_HISTORIES", 0)
    lab.calls.add(many_calls(250))
    lab.export(tmp_path / "report.html")
    page = visit((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("button", name=re.compile("Present|Upload|Export"))).to_have_count(0)
    page.locator(".experiment .edge-name").first.click()
    expect(page.get_by_text("This report leaves out this edge's history")).to_be_visible()
    press(page, "Traces")
    expect(page.get_by_text("this report holds 30 of 250 calls")).to_be_visible()
    expect(page.locator(".calls .tag.failed")).to_have_count(5)


def test_names_notes_and_replies_stay_text(tmp_path, show):
    markup = "</script><!--<img src=x onerror=\"document.title='run'\"><marquee>$data"
    variables = {markup: markup, "__proto__": markup, "constructor": ""}
    model = Scripted(script=lambda _: f"{markup}<decision>YES</decision><confidence>9</confidence>")
    path = tmp_path / "<marquee>.igda"
    study = Study.create(path, variables, model=model, method="igda", samples=1, domain=markup)
    study.tell({(markup, "__proto__"): True}, note=markup)
    page = show(study)

    def is_text_in(selector):
        expect(page.locator(selector).first).to_contain_text(markup)
        assert page.locator("img, marquee").count() == 0
        assert page.title() == "<marquee> · igda"

    is_text_in(".node title")
    is_text_in(".result p")
    page.locator(".result .edge-name").click()
    is_text_in(".moments blockquote")
    page.get_by_role("button", name="Prompt and reply").first.click()
    is_text_in(".call section:last-child pre")
    is_text_in(".calls")
    press(page, "Progress")
    is_text_in(".progress-tab dl")


def test_the_policy_stops_a_script_that_is_not_the_pages_own(lab, host, browser):
    page = browser.new_page()
    page.goto(host(lab.path))
    attempt = "() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }"
    assert page.evaluate(attempt) == "TypeError"
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    page.close()


@pytest.mark.parametrize("kind", ["", "type=module"])
@pytest.mark.parametrize("borrows_a_hash", [False, True])
def test_a_script_slipped_into_a_report_does_not_run(lab, browser, tmp_path, kind, borrows_a_hash):
    lab.export(path := tmp_path / "report.html")
    text = path.read_text()
    integrity = re.search(r"script-src '(.+?)'", text)[1] if borrows_a_hash else ""
    script = f'<script {kind} integrity="{integrity}" src="data:text/javascript,window.ran=1">'
    path.write_text(text.replace("</body>", f"{script}</script></body>"))
    page = browser.new_page()
    page.goto(path.as_uri())
    expect(page.locator("header")).to_be_visible()
    assert page.evaluate("window.ran") is None
    page.close()
