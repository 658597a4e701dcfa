import csv
import io
import os
import pty
import subprocess

import networkx as nx
import numpy as np
import openpyxl
import pytest

from igda import Study, bundled
from igda.cli import main
from igda.formats.graph_formats import FORMATS

from support import FARM_EDGES, ROOT, arbitrary, command, verdict

pytestmark = pytest.mark.usefixtures("farm")


@pytest.fixture
def lab(igda):
    igda("start", "farm.csv", "lab.igda", "--prior", "prior.json", "--per-round", 3)
    return "lab.igda"


@pytest.mark.usefixtures("embedded_model")
def test_a_whole_session_with_no_key(igda):
    code, out, err = igda("run", "asia")
    assert code == 0
    assert "not a language model" in out
    assert "--model" in err
    assert out.startswith("round  tested  edges  F1")
    assert "Smoking → Lung cancer" in out


def test_the_scores_are_those_of_the_graph_that_was_found(igda):
    session = igda("run", "covid", "--prior", "simulated", "--rounds", 3, "--json").json
    found = {(edge["source"], edge["target"]) for edge in session["edges"]}
    truth = set(bundled.graph("covid").edges)
    assert [row["tested"] for row in session["rounds"]] == [0, 5, 10, 15]
    assert session["rounds"][-1]["f1"] == 2 * len(found & truth) / (len(found) + len(truth))
    assert "no language model" in session["status"]["judge"]


def test_the_same_run_goes_on_to_the_same_end(igda):
    run = ["run", "covid", "--prior", "strong", "--error-rate", 0.1, "--json", "--rounds"]
    igda(*run, 2, "--study", "s")
    assert igda(*run, 4, "--study", "s").json == igda(*run, 4).json
    assert "model-labelled" in igda("status", "s").out


@pytest.mark.parametrize("ending", ["json", "csv", "graphml", "gml", "dot", "dagitty", "sif"])
def test_an_exported_graph_answers_its_own_experiments(igda, lab, ending):
    Study.open(lab).run(nx.DiGraph(FARM_EDGES))
    igda("export", lab, f"truth.{ending}")
    session = igda("run", f"truth.{ending}", "--prior", "prior.json", "--json").json
    assert {(edge["source"], edge["target"]) for edge in session["edges"]} == FARM_EDGES


def test_with_only_variables_the_person_answers_and_can_come_back(igda, monkeypatch):
    run = ["run", "farm.csv", "--prior", "prior.json", "--study", "s", "--json"]
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n"))
    assert "directly affect" in igda(*run).err
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n" * 10))
    status = igda(*run).json["status"]
    assert (status["present"], status["absent"], status["open"]) == (1, 11, 0)


def test_interventional_rows_answer_the_experiments(igda, farm):
    rng, lines = np.random.default_rng(0), ["perturbed,rain,soil,pests,yield"]
    for perturbed in ("control", "rain", "soil") * 300:
        rain, soil, pests, crop = rng.normal(size=4)
        rain += 2 * (perturbed == "rain")
        soil += 2 if perturbed == "soil" else rain
        lines.append(f"{perturbed},{rain},{soil},{pests},{crop + soil - pests}")
    (farm / "knockouts.csv").write_text("\n".join(lines))
    done = igda(
        "run", "farm.csv", "--prior", "prior.json", "--interventions", "knockouts.csv", "--json"
    )
    confirmed = {
        (e["source"], e["target"]) for e in done.json["edges"] if e["status"] == "confirmed"
    }
    assert confirmed == {("rain", "soil"), ("soil", "yield")}
    assert "stay inconclusive: pests, yield" in done.err


def test_awkward_names_go_out_in_a_workbook_and_come_back(igda, farm):
    (farm / "flat.json").write_text('{"default": 0, "confidences": []}')
    variables = ROOT / "tests/cases/variables/awkward_names.csv"
    igda("start", variables, "s", "--prior", "flat.json", "--per-round", 110)
    igda("ask", "s", "--sheet", "round.xlsx")
    workbook = openpyxl.load_workbook("round.xlsx")
    for row in list(workbook.active.rows)[1:]:
        assert row[0].data_type == "s"
        row[2].value = row[0].value == "=O content"
    workbook.save("round.xlsx")
    status = igda("tell", "s", "round.xlsx", "--json").json
    assert (status["present"], status["absent"]) == (10, 100)
    assert igda("why", "--json", "--", "s", "-dP/dt", "TNF-α").json["status"] == "refuted"

    for format_ in ("csv", "matrix"):
        igda("export", "s", "graph.csv", "--format", format_)
        cells = [
            c for row in csv.reader(io.StringIO((farm / "graph.csv").read_text())) for c in row
        ]
        assert "'=O content" in cells
        assert not [cell for cell in cells if cell.startswith(("=", "-"))]


def test_a_sheet_is_overwritten_only_if_the_study_holds_all_that_was_typed(igda, lab, farm):
    assert [igda("ask", lab, "--sheet", "next.csv").code for _ in range(2)] == [0, 0]
    sheet = farm / "next.csv"
    sheet.write_text(filled := sheet.read_text().replace(",,,", ",yes,plot 4,", 1))
    assert "not overwritten" in igda("ask", lab, "--sheet", "next.csv").err
    assert sheet.read_text() == filled
    igda("tell", lab, "next.csv")
    assert igda("ask", lab, "--sheet", "next.csv").code == 0
    assert "not overwritten" in igda("ask", lab, "--sheet", "farm.csv").err


@pytest.mark.parametrize("format_", ["json", "csv", "matrix"])
def test_an_export_replaces_an_earlier_one_but_no_sheet(igda, lab, format_):
    file = "graph.json" if format_ == "json" else "graph.csv"
    assert [igda("export", lab, file, "--format", format_).code for _ in range(2)] == [0, 0]
    igda("ask", lab, "--sheet", "round.csv")
    assert "not overwritten" in igda("export", lab, "round.csv", "--format", format_).err


def test_cycles_are_reported_and_broken_on_request_at_the_weakest_edge(igda):
    igda("start", "farm.csv", lab := "lab.igda", "--prior", "prior.json", "--method", "static")
    igda("tell", lab, "soil", "rain", "yes")
    assert ["rain", "soil"] in igda("export", lab, "g.gml", "--json").json["cycles"]
    assert "Removed to break a cycle: rain → soil" in igda("export", lab, "g.gml", "--dag").out
    assert nx.is_directed_acyclic_graph(nx.read_gml("g.gml"))
    assert nx.read_gml("g.gml").has_edge("soil", "rain")


def test_set_changes_settings_variables_and_knowledge(igda, lab, farm):
    (farm / "known.csv").write_text("source,target,rule\nsun,yield,required\n")
    changes = ["--variable", "sun", "Sunshine", "--knowledge", "known.csv", "--max-calls", 9]
    assert igda("set", lab, *changes, "--json").json["max_calls"] == 9
    assert igda("why", lab, "sun", "yield", "--json").json["status"] == "required"
    settings = igda("set", lab, "--unset", "max-calls", "--json").json
    assert (settings["max_calls"], settings["per_round"]) == (None, 3)


def test_trace_lists_filters_and_shows_and_replies_stay_text(igda, serve):
    server = serve(lambda request: "\x1b[2J[bold]Wet. " + verdict(60))
    model = ["--model", "m", "--base-url", server.url, "--method", "igda", "--samples", 2]
    igda("start", "farm.csv", "s", *model)
    igda("tell", "s", "rain", "soil", "yes")
    igda("close", "s")

    assert len(igda("trace", "s").out.splitlines()) == 1 + 12 + 4
    assert len(igda("trace", "s", "--round", 1, "--source", "rain", "--json").json) == 2
    assert len(igda("trace", "s", "--search", "HAS SHOWN", "--json").json) == 4
    [call] = igda("trace", "s", "--source", "soil", "--target", "rain", "--json").json
    assert call["prompt"] in [request.prompt for request in server.requests]
    assert [reply["value"] for reply in call["replies"]] == [60, 60]
    assert (call["round"], call["node"], call["output_tokens"]) == (0, "first_guess", 40)
    assert call["seconds"] > 0
    for shown in (igda("trace", "s", "--id", call["id"]), igda("why", "s", "soil", "rain")):
        assert r"\x1b[2J[bold]Wet." in shown.out


def test_a_dry_run_prices_the_first_guess_without_a_key(igda):
    prices = ["--input-price", 1, "--output-price", 4]
    estimate = igda(
        "run", "brain", "--method", "igda", "--model", "m", *prices, "--dry-run", "--json"
    )
    assert (estimate.json["calls"], estimate.json["completions"]) == (870, 13_920)
    assert estimate.json["cost"] > 0


@pytest.mark.parametrize(("answer", "calls"), [(b"\n", 0), (b"y\n", 56)])
def test_a_terminal_is_asked_before_a_large_paid_step(serve, answer, calls):
    server = serve(lambda request: arbitrary(request.prompt))
    flags = ["--method", "igda", "--model", "m", "--base-url", server.url, "--output-price", 2]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = subprocess.run(
        command("start", "asia", "s", *flags), stdin=terminal, capture_output=True
    )
    assert b"56 calls to m for 896 replies" in done.stderr
    assert len(server.requests) == calls


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["run", "azia"], "Did you mean 'asia'"),
        (["run", "asia", "--per-round", "many"], "per_round"),
        (["run", "farm.csv", "--prior", "strong"], "no strong recording"),
        (["run", "farm.csv", "--prior", "farm.csv"], "farm.csv: Invalid JSON"),
        (["run", "asia", "--prior", "strong", "--rounds", "-1"], "negative"),
        (["start", "farm.csv", "no/folder/s"], "no/folder/s"),
        (["run", "asia", "--model", "m", "--method", "igda", "--target", "0.9"], "Only the method"),
        (["run", "asia", "--model", "m", "--target", "90"], "between 0 and 1"),
        (["tell", "lab.igda", "~$round1.xlsx"], "no such file"),
        (["set", "lab.igda", "--data", "~$rows.xlsx"], "no such file"),
        (["trace", "lab.igda", "--id", "9" * 20], "too large"),
        (["status", "s" * 300], "no study"),
        (["start", "farm.csv", "."], "Cannot use"),
        (["status", "nothing.igda"], "no study at nothing.igda"),
        (["tell", "lab.igda", "rain", "soil"], "SOURCE TARGET RESULT"),
        (["tell", "lab.igda", "rain", "soil", "0.03"], "not a result"),
        (["tell", "lab.igda", "farm.csv"], "farm.csv"),
        (["why", "lab.igda", "rain", "yeild"], "Did you mean 'yield'"),
        (["trace", "lab.igda", "--round", "one"], "round"),
        (["export", "lab.igda", "farm.csv"], "not overwritten"),
        (["export", "lab.igda", "prior.json"], "not overwritten"),
        (["export", "lab.igda", "graph.xyz"], "graphml"),
        (["export", "lab.igda", "no/folder/graph.dot"], "no/folder"),
        (["set", "lab.igda", "--unset", "colour"], "no setting"),
    ],
)
def test_bad_input_gets_a_message(igda, lab, args, message):
    code, out, err = igda(*args)
    assert (code, out) == (1, "")
    assert message in err


def test_the_help_names_every_export_format(capsys):
    with pytest.raises(SystemExit):
        main(["export", "--help"])
    text = capsys.readouterr().out
    assert [name for name in FORMATS if name not in text] == []


def test_every_bundled_graph_has_its_credit_and_fitting_recordings(igda):
    listed = igda("graphs", "--json").json
    assert len(listed) == 22 + 27
    for row in listed:
        credit = igda("graphs", row["name"], "--json").json
        assert credit.get("structure") or (credit["publication"] and credit["collection"])
        for prior in row["priors"]:
            assert igda("start", row["name"], "s", "--prior", prior, "--dry-run").code == 0
