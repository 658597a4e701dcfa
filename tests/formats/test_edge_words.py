import json

import pytest

from igda.formats.graph_formats import read_graph, read_marked
from igda.graphs.errors import IgdaError


@pytest.fixture(params=["csv", "json"])
def edge(request, file):
    """Makes a file of the edge from a to b, with remarks beside it."""

    def make(remarks):
        record = {"source": "a", "target": "b", **remarks}
        if request.param == "json":
            return file("g.json", json.dumps({"variables": ["a", "b"], "edges": [record]}))
        return file("g.csv", f"{','.join(record)}\n{','.join(map(str, record.values()))}\n")

    return make


@pytest.mark.parametrize(
    ("remarks", "link"),
    [
        *(({"direction": w}, "a b directed") for w in ("+", "-", "up", "Down", "activates", "")),
        *(({"status": w}, "a b directed") for w in ("confirmed", "required", "predicted")),
        ({"type": "phosphorylation", "kind": 0, "directed": True, "id": 0}, "a b directed"),
        ({"direction": "reverse", "type": "directed"}, "b a directed"),
        ({"edge": "<--"}, "b a directed"),
        ({"direction": "none"}, "a b undirected"),
        ({"directed": False}, "a b undirected"),
        ({"type": "physical", "interaction": "pp"}, "a b undirected"),
        ({"direction": "bidirectional"}, "a b bidirected"),
        ({"direction": "↔"}, "a b bidirected"),
        ({"weight": 1, "edge": "<->"}, "a b bidirected"),
        ({"type": "<->"}, "a b bidirected"),
        ({"type": "o->"}, "a b partly directed"),
    ],
    ids=str,
)
def test_every_remark_is_read(edge, remarks, link):
    assert [" ".join(found[:3]) for found in read_marked(edge(remarks)).links] == [link]


@pytest.mark.parametrize(
    ("remarks", "message"),
    [
        ({"status": "absent"}, "absent"),
        ({"outcome": "absent"}, "absent|column of results"),
        ({"weight": 1, "edge": "no"}, "absent"),
        ({"direction": "0.5"}, "'0.5' under direction is not a direction"),
        ({"direction": "reverse", "edge": "->"}, "both as forward and as reversed"),
    ],
    ids=str,
)
def test_doubtful_edges_are_refused(edge, remarks, message):
    with pytest.raises(IgdaError, match=rf"(line|edge) \d: .*({message})"):
        read_graph(edge(remarks))


def test_sif_relations(file):
    links = read_marked(file("g.sif", "a undirected b\na <-> c\na <- d\n")).links
    expected = ["a b undirected", "a c bidirected", "d a directed"]
    assert [" ".join(link[:3]) for link in links] == expected


@pytest.mark.parametrize(
    ("corner", "edge"),
    [("to\\from", "ba"), ("Target / Source", "ba"), ("effect", "ba"), ("from\\to", "ab")],
)
def test_matrix_corner_says_which_way(file, corner, edge):
    assert read_graph(file("g.csv", f"{corner},a,b\na,0,1\nb,0,0\n")).edges == [tuple(edge)]
