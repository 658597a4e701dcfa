"""Whatever is written comes back whole, and whatever is read gives a value or a refusal."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from igda.formats.files import File
from igda.formats.graph_formats import FORMATS, read_graph, render_graph
from igda.formats.knowledge import read_costs, read_knowledge
from igda.formats.sheets import read_results, render_sheet, rows_for
from igda.formats.variables import read_variables
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Answer, Perturbation
from igda.graphs.variables import Edge, Variable, tidy_name

seeded = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

PIECES = [
    *"ab01 :;,\"'\\=+-@#&<>{}[]()%/*.|αβΔé²µ中",
    *["->", "node", "graph", "source", "target", "name", "NA", "SEPT2", "007", "&amp;", "\\n"],
    *["2024-01-02", "02.Sep", "#NAME?"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join).map(tidy_name)
name_lists = st.lists(texts.filter(bool), min_size=2, max_size=5, unique=True)


@st.composite
def graphs(draw):
    names = draw(name_lists)
    pairs = [Edge(source, target) for source in names for target in names if source != target]
    variables = [Variable(name=name, description=draw(texts)) for name in names]
    edges = draw(st.lists(st.sampled_from(pairs), unique=True))
    signs = [draw(st.sampled_from([-1, 0, 1])) for _ in edges]
    return DescribedGraph(variables=variables, edges=edges, signs=signs, domain=draw(texts))


def signed_edges(graph):
    return {pair for pair in zip(graph.edges, graph.signs, strict=False) if pair[1]}


@pytest.mark.parametrize(
    "format", [name for name, row in FORMATS.items() if row.module != "picture"]
)
@seeded
@given(graph=graphs())
def test_graph_round_trip(format, graph):
    name = f"g{(*FORMATS[format].endings, '.csv')[0]}"
    try:
        content = render_graph(
            graph, name, format, {edge: {"confidence": 1.5} for edge in graph.edges}
        )
    except IgdaError:
        assert format == "tetrad"
        return
    back = read_graph(File(name, content))
    assert sorted(back.edges) == sorted(graph.edges)
    assert {v.name for v in back.variables} == {v.name for v in graph.variables}
    if format not in ("matrix", "tetrad"):
        assert signed_edges(back) == signed_edges(graph)
    if format in ("json", "graphml", "gml", "dot"):
        assert (back.variables, back.domain) == (graph.variables, graph.domain)


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx"])
@seeded
@given(graph=graphs(), note=texts.filter(lambda note: note != "NA"))
def test_sheet_round_trip(ending, graph, note):
    rows = [{**edge._asdict(), "result": "no", "note": note, "round": 2} for edge in graph.edges]
    sheet = File(f"s{ending}", render_sheet(rows, f"s{ending}"))
    answers = read_results(sheet, graph.names)
    assert answers == [Answer(edge, False, note, 2) for edge in graph.edges]


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx"])
@seeded
@given(names=name_lists)
def test_perturbation_sheet_round_trip(ending, names):
    perturbed, read, *held = names
    experiment = Perturbation(perturbed, "up", tuple(held), read=(read,))
    rows = [{**row, "reading": "down"} for row in rows_for(experiment, 2)]
    sheet = File(f"s{ending}", render_sheet(rows, f"s{ending}", "perturbation"))
    assert read_results(sheet, names) == [Answer(experiment, {read: "down"}, "", 2)]


SAMPLES = {
    "long.csv": "perturbed,direction,held,variable,reading,round\na,up,,b,down,1\nb,,a,a,,\n",
    "wide.csv": 'perturbed,a,b,note\n"Lower a, with b held",,up,x\nb KO,down,,\n',
    "lab.csv": "name,can_hold,direction\na,no,up\n",
    "signed.json": '{"variables": ["a", "b"], "signs": [-1], "edges": [["a", "b"]]}',
    "list.txt": "- a: one\n- b\n",
    "list.yaml": "domain: d\nvariables:\n- a: one\n- {name: b}\nedges: [[a, b]]\n",
    "graph.json": '{"variables": [{"name": "a"}, "b"], "edges": [["a", "b"]], "domain": "d"}',
    "sheet.csv": 'source,target,result,round,cost,rule\na,"b",yes,1,2,required\nb,,,,1,tier 1\n',
    "edges.csv": "source,target\na,b\n",
    "matrix.csv": ",a,b\na,0,1\nb,0,0\n",
    "graph.dot": 'digraph G { edge [dir=back]; a:p -> {b "c"} [label=<x>]; k=v }',
    "graph.dag": 'dag {\nbb="0,1"\na [exposure,pos="1,2"]\na <- b\n}',
    "graph.sif": "a pd b c\nd\n",
    "graph.tetrad": "Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b\n",
    "graph.gml": 'graph [ directed 1 node [ id 0 label "a" ] edge [ source 0 target 0 ] ]',
    "graph.xml": '<graphml><graph><node id="a"/><edge source="a" target="a"/></graph></graphml>',
    "known.txt": "/knowledge\naddtemporal\n1* a\n2 b*\nrequiredirect\na b\n",
}
insertions = st.sampled_from([*PIECES, "\n", "\t", "\\ud800", "null", ""]) | st.text(max_size=2)
edits = st.lists(st.tuples(st.integers(0, 90), st.integers(0, 6), insertions), max_size=4)


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(edits=edits)
def test_damaged_file_gives_a_value_or_a_refusal(file, name, edits):
    text = SAMPLES[name]
    for start, length, insertion in edits:
        text = text[:start] + insertion + text[start + length :]
    given = file(name, text)
    for read in (read_variables, read_graph):
        with suppress(IgdaError):
            assert read(given).variables
    for read in (read_results, read_knowledge, read_costs):
        with suppress(IgdaError):
            read(given, ["a", "b"])
