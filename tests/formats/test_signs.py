import json
from xml.etree import ElementTree

import networkx as nx
import pytest

from igda import Study, bundled
from igda.formats.files import load
from igda.formats.graph_formats import read_graph, render_graph
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.variables import as_variables

EDGES = [("a", "b"), ("b", "c"), ("c", "a")]
GRAPH = DescribedGraph(variables=as_variables(["a", "b", "c"]), edges=EDGES, signs=[1, -1, 0])
PAIR = '{"variables": ["a", "b"], "edges": [["a", "b"]], '


@pytest.mark.parametrize(
    ("name", "text", "signs"),
    [
        ("g.csv", "source,target,sign\na,b,+\nb,c,-1\nc,a,\n", [1, -1, 0]),
        ("g.csv", "source,target,type\na,b,Activation\nb,c,represses\nc,a,binds\n", [1, -1, 0]),
        ("g.csv", "source,target,weight,type,directed\na,b,1,1,1\n", []),
        ("g.csv", "source,target,sign\na,b,+\na,b,-\nb,c,-\nb,c,\n", [0, -1]),
        ("g.sif", "a 1 b\nb -1 c\nc pd a\n", [1, -1, 0]),
        ("g.dot", "digraph { a -> b; b -> c [arrowhead=tee] }", [1, -1]),
        ("g.dot", "digraph { a -> b [dir=back, arrowtail=tee] }", [-1]),
        ("g.dot", "digraph { a -> b; b -> c }", []),
        ("g.yaml", "variables: [a, b]\nedges: [{from: a, to: b, sign: inhibits}]", [-1]),
        ("g.json", PAIR + '"edge_attributes": [{"source": "a", "target": "b", "sign": 1}]}', [1]),
        (
            "g.json",
            '{"variables": ["a","b"], "edges": [["a","a"],["a","b"]], "signs": [1,-1]}',
            [-1],
        ),
    ],
)
def test_reading(file, name, text, signs):
    assert read_graph(file(name, text)).signs == signs


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('"signs": [1, -1]}', "one sign for each of the 1 edges"),
        ('"signs": [2]}', "'2' is not a sign"),
        ('"signs": [1], "edge_attributes": [{"source": "a", "target": "b", "sign": -1}]}', "both"),
    ],
)
def test_doubtful_json_is_refused(file, rest, message):
    with pytest.raises(IgdaError, match=message):
        read_graph(file("g.json", PAIR + rest))


def test_word_that_is_no_sign_is_mentioned(file, caplog):
    assert read_graph(file("g.csv", "source,target,sign\na,b,+\nb,c,inhbits\n")).signs == [1, 0]
    assert "'inhbits' on line 3 is not a sign" in caplog.text


def test_pathway_keeps_its_signs():
    original = load(bundled.graph_file("erbb_drugs"))
    assert json.loads(render_graph(read_graph(original), "g.json")) == json.loads(original.content)


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("sif", "a\tactivates\tb\nb\tinhibits\tc\nc\tcauses\ta\n"),
        ("csv", "source,target,sign\r\na,b,1\r\nb,c,-1\r\nc,a,0\r\n"),
        ("dot", '"b" -> "c" [sign="-1", arrowhead="tee"]'),
        ("dagitty", '"b" -> "c" [sign="-1"]\n"c" -> "a"\n'),
        ("matrix", "a,0,1,0\r\nb,0,0,1\r\nc,1,0,0\r\n"),
    ],
)
def test_each_format_has_its_own_way(format, text):
    assert text in render_graph(GRAPH, "g", format).decode()


@pytest.mark.parametrize(
    ("signs", "legend", "bars"),
    [
        ([1, -1, 0], {"activates", "inhibits", "sign unknown"}, 2),
        ([-1, -1, 1], {"activates", "inhibits"}, 3),
        ([0, 0, 0], set(), 0),
    ],
)
def test_picture_draws_bars_and_explains_them(signs, legend, bars):
    svg = ElementTree.fromstring(render_graph(GRAPH.model_copy(update={"signs": signs}), "g.svg"))
    assert {text.text for text in svg.iterfind(".//{*}text")} == {"a", "b", "c"} | legend
    styles = [path.get("style", "") for path in svg.iterfind(".//{*}path")]
    assert sum("stroke-width: 1.5" in style for style in styles) == bars  # one is in the legend


@pytest.mark.parametrize("dag", [False, True])
def test_told_signs_are_exported(tmp_path, dag):
    study = Study.create(None, ["a", "b", "c"], method="random", prior={"confidences": []})
    study.tell(dict(zip(EDGES, ["activates", "inhibits", "inhibits"], strict=True)))
    removed = study.export(tmp_path / "g.graphml", dag=dag)
    study.export(tmp_path / "g.json", dag=dag)
    told = {e: sign for e, sign in zip(EDGES, [1, -1, -1], strict=True) if e not in removed}
    assert nx.get_edge_attributes(nx.read_graphml(tmp_path / "g.graphml"), "sign") == told
    back = read_graph(load(tmp_path / "g.json"))
    assert dict(zip(back.edges, back.signs, strict=True)) == told
