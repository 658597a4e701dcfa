"""The files that a sweep writes."""

import csv
import json
import re

from igda.evals.bench import report

NASTY = "<script>alert(1)</script> $\\frac{$"


def figures_in(out):
    return {path.stem for path in (out.root / "figures").iterdir()}


def test_each_figure_is_drawn_when_its_runs_are_there_and_none_goes_stale(swept, serve, out):
    settings = {"model": "m", "base_url": serve().url, "samples": 1}
    more = {"update_model": "other", "judges": ["prior.json"], "hide_names": True}
    report.write_all(swept(settings=settings, **more), out)
    papers = {"02-f1", "03-ranks", "05-gains", "06-prompts", "07-updater", "10-judges"}
    assert figures_in(out) >= {*papers, "11-judge-ranks", "names-hidden", "calibration"}
    page = out.report.read_text()
    assert page.count('src="data:image/png') == len(figures_in(out))
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert "Judge of igda (updates by other): m; updates by other" in page
    assert "It needs <code>--git-rows</code>" in page

    report.write_all(swept(settings=settings, methods=["static"]), out)
    assert figures_in(out) & papers == {"02-f1"}
    rows = list(csv.DictReader((out.root / "results.csv").open()))
    assert list(rows[0])[:4] == ["graph", "method", "seed", "round"]
    assert [tuple(row.values())[:4] for row in rows] == [("farm", "static", "0", r) for r in "0123"]
    assert (rows[-1]["f1"], rows[-1]["untested_f1"], rows[-1]["judge"]) == ("1.0", "", "m")


def test_a_users_text_becomes_neither_markup_nor_a_formula(swept, out, farm):
    graph = {"variables": [{"name": NASTY}, {"name": "b"}], "edges": [[NASTY, "b"]]}
    (farm / "=1+1<b>.json").write_text(json.dumps(graph | {"provenance": {NASTY: NASTY}}))
    prior = {"source": NASTY, "confidences": [[NASTY, "b", 90]]}
    (farm / "prior.json").write_text(json.dumps(prior))
    report.write_all(swept(graphs=["=1+1<b>.json"], prior="prior.json", methods=["static"]), out)

    page = out.report.read_text()
    assert "&lt;script&gt;" in page
    assert "1.00 †" in page
    assert not re.search("<script|<b>", page + (out.root / "graphs/=1+1<b>.svg").read_text())
    for name in ("results.csv", "summary.csv"):
        assert {row["graph"] for row in csv.DictReader((out.root / name).open())} == {"'=1+1<b>"}
