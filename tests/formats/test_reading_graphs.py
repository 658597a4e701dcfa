from collections import Counter

import pytest

from igda.formats.graph_formats import read_graph, read_marked
from igda.graphs.errors import IgdaError

GRAPHML = '<graphml><graph edgedefault="directed"><node id="a"/><node id="b"/>{}</graph></graphml>'


@pytest.mark.parametrize(
    ("name", "variables", "counts"),
    [
        ("dagitty/car_model_driver.dag", 20, {"directed": 26}),
        ("dagitty/bike_theft_dag.txt", 13, {"directed": 25}),
        ("dot/sprinkler.dot", 5, {"directed": 5}),
        ("dot/vaccination.dot", 5, {"directed": 3}),
        ("gml/simple_graph_example.gml", 3, {"directed": 3}),
        ("gml/falsify_sachs.gml", 11, {"directed": 19}),
        ("graphml/tinkerpop-modern.xml", 6, {"directed": 6}),
        ("graphml/undirected.graphml", 6, {"undirected": 7}),
        ("sif/ToyModelMMB2.sif", 15, {"directed": 17}),
        ("sif/galFiltered.sif", 330, {"directed": 108, "undirected": 251}),
        ("tetrad-graph/sachs.2005.ground.truth.graph.txt", 11, {"directed": 20}),
        ("tetrad-graph/tetrad_graph_linear_4.txt", 20, {"directed": 27, "undirected": 2}),
        ("tetrad-graph/PAG1.txt", 10, {"directed": 2, "bidirected": 4, "partly directed": 11}),
        ("adjacency-csv/sachs_adjacency.csv", 11, {"directed": 17}),
        ("adjacency-csv/adjacency_matrix_magic_irri.csv", 64, {"directed": 102}),
        ("adjacency-csv/asia.csv", 8, {"directed": 8}),
        ("edge-list-csv/cyto_full_target.csv", 11, {"directed": 18}),
        ("edge-list-csv/Lucas_graph.csv", 11, {"directed": 12}),
    ],
)
def test_published_files(published, name, variables, counts):
    graph = read_marked(published(name))
    assert len(graph.variables) == variables
    assert Counter(link.kind for link in graph.links) == counts
    if len(counts) == 1 and "directed" in counts:
        assert len(read_graph(published(name)).edges) == counts["directed"]
    else:
        with pytest.raises(IgdaError, match="no single direction"):
            read_graph(published(name))


@pytest.mark.parametrize(
    ("name", "edge"),
    [
        ("graphml/tinkerpop-modern.xml", ("marko", "vadas")),
        ("gml/falsify_sachs.gml", ("pmek", "p44/42")),
        ("adjacency-csv/asia.csv", ("smoke", "lung")),
        ("adjacency-csv/sachs_adjacency.csv", ("Raf", "Mek")),
    ],
)
def test_published_names_and_directions(published, name, edge):
    assert edge in read_graph(published(name)).edges


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.csv", "to,from\nb,a\nc,b\nb,a\n"),
        ("g.csv", "source,target\na,b\nb,c\n"),
        ("g.txt", "Cause\tEffect\na\tb\nb\tc\n"),
        ("g.csv", "Title,,,\n,a,b,c\nb,,,1\na,,1.0,\nc,,,\n"),
        ("g.csv", '"a","b","c"\n"a",0,1,0\n"b",0,0,1\n"c",0,0,0\n'),
        ("g.csv", ",a,b,c\n0,False,True,False\n1,False,False,True\n2,False,False,False\n"),
        ("g.tsv", "a\tb\tc\n0.0e+00\t1.0e+00\t0\n0\t0\t1\n0\t0\t0\n"),
        ("g.yaml", "variables: [a, b, c]\nedges:\n- [a, b]\n- {to: c, from: b}\n"),
        ("g.dot", 'strict digraph "G" { /* x -> y */ node [shape=box] a:p:n -> "b" -> c // z\n}'),
        ("g.dot", "digraph { subgraph s { edge [dir=back] b -> a } b -> {c} [label=<<b>x</b>>] }"),
        ("g.gv", 'digraph { 0 [label=a]; 1 [label="b"]; 2 [label=c]; 0 -> 1; 1 -> 2 }'),
        ("g.dot", "digraph { a [label=x]; b [label=x]; a -> b; b -> c }"),
        ("g.txt", 'see the paper\ndag { bb="0,0,1,1" a [exposure] c <- b <- a }'),
        ("g.dot", "dag { a -> b -> c }"),
        ("g.sif", "a pd b\nb -1 c\n"),
        (
            "g.txt",
            "Graph Nodes:\na,(b),c\nGraph Edges:\n1. a --> b dd\nc <-- b\nGraph Attributes:\nx",
        ),
        (
            "g.gml",
            'graph [ directed 1 node [ id "a" ] node [ id "b" ] node [ id 3 label "c" ] edge [ '
            'source "a" target "b" ] edge [ source "a" target "b" ] edge [ source "b" target 3 ] ]',
        ),
    ],
)
def test_forms_of_one_chain(file, name, text):
    graph = read_graph(file(name, text))
    assert sorted(graph.edges) == [("a", "b"), ("b", "c")]
    assert sorted(v.name for v in graph.variables) == ["a", "b", "c"]
    assert read_marked(file(name, text))


def test_numbered_edges_are_not_a_matrix(file):
    assert read_graph(file("g.csv", "from,to\n0,1\n1,2\n")).edges == [("0", "1"), ("1", "2")]


def test_self_loops_are_left_out_aloud(file, caplog):
    assert read_graph(file("g.sif", "a pd a b\n")).edges == [("a", "b")]
    assert "self loops on a" in caplog.text


def test_near_twins_stay_apart_aloud(file, caplog):
    assert len(read_graph(file("g.csv", "from,to\nDl,N\ndl,N\n")).variables) == 3
    assert "'Dl' and 'dl'" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("g.dot", "graph { a -- b }", "undirected"),
        ("g.dot", "digraph { edge [dir=none]; a -> b }", "undirected"),
        ("g.dot", "digraph { a -> b [arrowhead=none] }", "undirected"),
        ("g.dot", "digraph { a -> b [dir=both] }", "bidirected"),
        ("g.dot", "digraph { a -> b [dir=both, arrowtail=odot] }", "partly directed"),
        ("g.dag", "dag { a <-> b }", "bidirected"),
        ("g.dag", "pag { a @-> b }", "partly directed"),
        ("g.csv", "Source,Target,Type\na,b,Undirected\n", "undirected"),
        ("g.csv", ",a,b\na,0,1\nb,1,0\n", "undirected"),
        (
            "g.graphml",
            GRAPHML.format('<edge source="a" target="b" directed="false"/>'),
            "undirected",
        ),
        (
            "g.gml",
            'graph [ node [id "a"] node [id "b"] edge [source "a" target "b"] ]',
            "undirected",
        ),
    ],
)
def test_no_direction_is_invented(file, name, text, kind):
    with pytest.raises(IgdaError, match=rf"1 edge has no single direction \(1 {kind}\): a . b"):
        read_graph(file(name, text))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", "name\nrain\n", "not a graph file"),
        ("g.csv", "source,target,result\na,b,no\n", "column of results"),
        ("g.csv", "source,target,weight\na,b,0\n", "line 2: .* absent"),
        ("g.csv", ",a,b\na,0,-1\nb,1,0\n", "line 2: '-1' under 'b' is neither 0 nor 1"),
        ("g.csv", ",rain,b\nRain,0,1\nb,0,0\n", "line 2: .* Did you mean 'rain'"),
        ("g.csv", ",a,b\na,0,1\na,0,0\n", "line 3: 'a' already has a row"),
        ("g.csv", ",a,b\na,0,1\nb,0\n", "line 3: The row must have 2 values"),
        ("g.json", '{"variables": ["rain", "b"], "edges": [["rian", "b"]]}', "mean 'rain'"),
        ("g.json", '{"variables": ["a", "b"], "edges": [["a", "b", "c"]]}', "not a pair"),
        ("g.dot", "digraph {\na -> b\nb -> }", "line 3: Expected a name"),
        ("g.dot", "digraph {\nIL-6 -> b }", "line 2: .* in quotes"),
        ("g.dot", "digraph { a } digraph { b }", "Expected the end"),
        ("g.dot", "digraph " + "{" * 5000, "nested too deeply"),
        ("g.dot", f"digraph {{ {' '.join(map(str, range(1001)))} }}", "limit is 1,000"),
        ("g.dot", "digraph {}", "no variables"),
        ("g.graphml", '<!DOCTYPE x [<!ENTITY a "b">]><graphml/>', "entities"),
        ("g.graphml", "<graphml>\n<graph></graphml>", "line 2: This is not valid XML"),
        ("g.graphml", GRAPHML.format('<edge source="a" target="c"/>'), "'c', which is not a node"),
        ("g.gml", "graph [\nnode [ id ]\n]", "not valid GML"),
        ("g.sif", "a pd b\nb c\n", "line 2: A line needs"),
        ("g.txt", "Graph Nodes:\na;b\nGraph Edges:\n1. a -> b\n", "line 4: .* not an edge"),
        ("g.png", "", "picture"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(file, name, text, message):
    with pytest.raises(IgdaError, match=f"{name}.*{message}"):
        read_graph(file(name, text))


@pytest.mark.parametrize(
    "text",
    [
        "id,label,description,source,target\n1,x,y,a,b\n2,x,y,b,c\n",
        "source,target,name\na,b,first\nb,c,second\n",
        "name,source,target\na (pd) b,a,b\nb (pd) c,b,c\n",
        '"X.U.FEFF.source","target"\n"a","b"\n"b","c"\n',
    ],
)
def test_edges_may_have_names_of_their_own(file, text):
    assert read_graph(file("g.csv", text)).edges == [("a", "b"), ("b", "c")]


def test_shared_label_is_reported(file, caplog):
    given = file("g.dot", "digraph { 1 [label=a]; 2 [label=b]; 3 [label=b]; 1 -> 2 }")
    assert read_graph(given).edges == [("1", "2")]
    assert "labelled 'b', so all are named by their ids" in caplog.text
