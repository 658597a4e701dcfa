import csv
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pydot
import pytest

from igda.formats.files import File, load, save
from igda.formats.graph_formats import read_graph, render_graph
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.variables import Edge, as_variables

BENCHMARKS = Path(__file__).parents[2] / "src/igda/bundled/graphs"
A, B, C = "CD4:CD8", "TNF-α & $x$", "node"
GRAPH = DescribedGraph(
    domain="Immunity",
    variables=as_variables({A: 'A "ratio"', B: "", C: "", "alone": ""}),
    edges=[(A, B), (B, C)],
)
ATTRIBUTES = {
    Edge(A, B): {"confidence": 100, "status": "confirmed"},
    Edge(B, C): {"confidence": 12.5, "status": "predicted"},
}


@pytest.fixture
def exported(tmp_path):
    def export(name, format=None):
        save(tmp_path / name, render_graph(GRAPH, name, format, ATTRIBUTES))
        return tmp_path / name

    return export


@pytest.mark.parametrize(("name", "read"), [("g.graphml", nx.read_graphml), ("g.gml", nx.read_gml)])
def test_networkx_reads_the_export(exported, name, read):
    graph = read(exported(name))
    assert list(graph.nodes) == [A, B, C, "alone"]
    assert {(s, t): values for s, t, values in graph.edges(data=True)} == ATTRIBUTES
    assert graph.nodes[A]["description"] == 'A "ratio"'


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")
def test_pydot_reads_the_export(exported):
    (graph,) = pydot.graph_from_dot_data(exported("g.dot").read_text("utf-8"))
    assert [(e.get_source(), e.get_destination(), e.get("style")) for e in graph.get_edges()] == [
        (f'"{A}"', f'"{B}"', None),
        (f'"{B}"', f'"{C}"', '"dashed"'),
    ]


def test_edge_list_and_matrix_are_plain_csv(exported):
    def rows(path):
        return list(csv.reader(path.read_text("utf-8").splitlines()))

    assert rows(exported("g.csv")) == [
        ["source", "target", "confidence", "status"],
        [A, B, "100", "confirmed"],
        [B, C, "12.5", "predicted"],
        ["alone", "", "", ""],
    ]
    assert rows(exported("m.csv", "matrix"))[1] == [A, "0", "1", "0", "0"]


def test_dagitty_gets_no_name_that_it_reserves(exported):
    assert f'"{B}" -> "node "\n' in exported("g.dagitty").read_text("utf-8")


def test_json_keeps_attributes_beside_the_pairs(exported):
    document = json.loads(exported("g.json").read_text("utf-8"))
    assert document["edges"] == [[A, B], [B, C]]
    assert document["edge_attributes"][1] == {"source": B, "target": C, **ATTRIBUTES[B, C]}


def test_json_is_the_shape_of_the_benchmarks():
    original = load(BENCHMARKS / "asia.json")
    assert json.loads(render_graph(read_graph(original), "g.json")) == json.loads(original.content)


def test_tetrad_text():
    graph = DescribedGraph(variables=as_variables(["a", "b", "c"]), edges=[("b", "a")])
    assert render_graph(graph, "g.txt") == b"Graph Nodes:\na;b;c\n\nGraph Edges:\n1. b --> a\n"


def test_pictures(exported):
    assert exported("g.png").read_bytes().startswith(b"\x89PNG")
    svg = ElementTree.parse(exported("g.svg"))
    assert {A, B, C, "alone"} <= {text.text for text in svg.iterfind(".//{*}text")}
    dashed = [p for p in svg.iterfind(".//{*}path") if "dasharray" in p.get("style", "")]
    assert len(dashed) == 2  # the predicted edge, and its sample in the legend


def test_refusal_leaves_the_old_file(exported, tmp_path):
    old = tmp_path / "g.tetrad"
    old.write_text("old")
    with pytest.raises(IgdaError, match="cannot hold the name 'TNF"):
        exported("g.tetrad")
    assert old.read_text() == "old"


def test_full_disk_leaves_the_old_file_and_no_draft(exported, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    old = tmp_path / "g.dot"
    old.write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(IgdaError, match="No space left"):
        exported("g.dot")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("g.pdf", None, "names no format"),
        ("g.dot", "daggity", "Did you mean 'dagitty'"),
        ("gone/g.dot", None, "cannot be written"),
        (".", "dot", "a folder"),
    ],
)
def test_refusals(exported, name, format, message):
    with pytest.raises(IgdaError, match=message):
        exported(name, format)


@pytest.mark.parametrize(("name", "needed"), [("g.dot", []), ("g.dagitty", ["networkx", "scipy"])])
def test_text_export_loads_no_needless_library(name, needed):
    program = (
        "import sys; from igda import inputs; from igda.formats import graph_formats as f;"
        "f.render_graph(f.read_graph(inputs.as_file(sys.argv[1])), sys.argv[2]);"
        "print(sorted({'networkx', 'scipy', 'matplotlib', 'openpyxl', 'yaml'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", program, BENCHMARKS / "asia.json", name]
    assert subprocess.check_output(command, text=True).strip() == str(needed)


@pytest.mark.parametrize("name", ["g.xlsx", "g.XLS"])
def test_text_is_not_written_under_a_workbook_ending(exported, tmp_path, name):
    with pytest.raises(IgdaError, match="not a workbook"):
        exported(name, "matrix")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["csv", "matrix"])
@pytest.mark.parametrize("name", ["2024-01-02", "Sep-02", "2. Sep", "#NAME?", "'#N/A"])
def test_names_that_look_mangled_come_back(format, name):
    graph = DescribedGraph(variables=as_variables([name, "b"]), edges=[(name, "b")])
    assert read_graph(File("g.csv", render_graph(graph, "g.csv", format))).edges == [(name, "b")]
