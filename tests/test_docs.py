"""The manual's commands and code run, and its tables match the program."""

import re
import runpy
import shlex
import shutil
from itertools import pairwise

import networkx as nx
import pytest

from igda.agents.settings import Settings
from igda.formats.files import load
from igda.formats.graph_formats import read_graph

from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.fixture
def clone(tmp_path, monkeypatch, embedded_model):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def follow(tutorial, igda):
    for line in "".join(blocks(tutorial, "sh")).splitlines():
        done = igda(*shlex.split(line)[1:])
        assert done.code == 0, f"{line}\n{done.err}"


def test_the_tutorial_leads_to_a_signed_pathway(igda, clone):
    follow("tutorial.md", igda)
    graph = read_graph(load(clone / "pathway-edges.csv"))
    chain = "EGFR RAS MEK ERK TSC2 mTORC1", "EGFR PI3K AKT TSC2"
    edges = {edge for names in chain for edge in pairwise(names.split())}
    signs = {edge: -1 if "TSC2" in edge else 1 for edge in edges}
    assert dict(zip(graph.edges, graph.signs, strict=True)) == signs
    unresolved = igda("status", "pathway.igda", "--json").json["unresolved"]
    assert "lower AKT, with TSC2 held" in [each["experiment"] for each in unresolved]


def test_the_edge_tutorial_leads_to_a_dag_for_dagitty(igda, clone):
    follow("edge-tutorial.md", igda)
    graph = read_graph(load(clone / "orchard.dagitty")).to_networkx()
    assert nx.is_directed_acyclic_graph(graph)
    assert len(graph) == 8
    assert graph.has_edge("late frost", "blossom survival")
    assert graph.has_edge("blossom survival", "bee visits")


def test_the_python_page(clone, capsys):
    exec("".join(blocks("python.md", "python")), {})
    assert "('soil', 'yield', {'confidence': 100.0" in capsys.readouterr().out


def test_the_subgraph_example(clone, capsys):
    runpy.run_path("examples/subgraph.py")
    assert (
        capsys.readouterr().out == "rain affects soil moisture; soil moisture affects crop yield\n"
    )


def test_the_table_of_settings_is_the_programs():
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    for name, field in Settings.model_fields.items():
        default = "" if field.default in (None, "") else f"`{field.default}`"
        assert f"| `{name}` | {default} | {field.description} |" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
