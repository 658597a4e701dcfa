import sys
from pathlib import Path

import numpy as np
import pytest

from igda.evals.sampling import from_bif
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError

REPOSITORY = Path(__file__).parents[3]

LAWN = """network lawn {
}
variable rain {
  type discrete [ 2 ] { no, yes };
}
variable Hose {
  type discrete [ 3 ] { off, low, high };
}
variable Wet {
  type discrete [ 2 ] { no, yes };
}
probability ( rain ) {
  table 0.7, 0.3;
}
probability ( Hose ) {
  table 0.5, 0.3, 0.2;
}
probability ( Wet | rain, Hose ) {
  (no, off) 1.0, 0.0;
  (yes, off) 0.4, 0.6;
  (no, low) 0.8, 0.2;
  (yes, low) 0.2, 0.8;
  (no, high) 0.6, 0.4;
  (yes, high) 0.0, 1.0;
}"""


def lawn(alias="rain", edges=(("Rainfall", "Wet"), ("Hose", "Wet"))):
    variables = [{"name": "Wet"}, {"name": "Hose"}, {"name": "Rainfall", "alias": alias}]
    return DescribedGraph(variables=variables, edges=edges)


@pytest.fixture
def bif(tmp_path):
    pytest.importorskip("pgmpy")
    path = tmp_path / "lawn.bif"
    path.write_text(LAWN)
    return path


def test_rows_follow_the_tables_in_the_order_of_the_graph(bif):
    network = from_bif(bif, lawn())
    wet, hose, rain = network.sample(100_000, np.random.default_rng(0)).T
    assert network.categories == [2, 3, 2]
    assert rain.mean() == pytest.approx(0.3, abs=0.01)
    shares = [wet[(rain == r) & (hose == h)].mean() for r in range(2) for h in range(3)]
    assert shares == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1], abs=0.02)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lawn(alias=None), "variables. Only in the file: rain. Only in the graph: Rainfall."),
        (lawn(edges=[("Rainfall", "Wet")]), "edges. Only in the file: Hose → Wet."),
    ],
)
def test_a_file_for_another_graph_is_refused(bif, graph, message):
    with pytest.raises(IgdaError, match=message):
        from_bif(bif, graph)


@pytest.mark.parametrize("text", ["a,b\n1,2\n", LAWN.replace("0.7, 0.3", "0.7, 0.7")])
def test_a_broken_file_is_refused(bif, text):
    bif.write_text(text)
    with pytest.raises(IgdaError, match="not a valid BIF file"):
        from_bif(bif, lawn())


def test_a_missing_file_is_named(bif):
    with pytest.raises(IgdaError, match=r"Cannot read .*absent\.bif"):
        from_bif(bif.with_name("absent.bif"), lawn())


def test_the_extra_is_named_when_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "pgmpy.readwrite", None)
    with pytest.raises(IgdaError, match="--extra git"):
        from_bif("lawn.bif", lawn())


def test_a_published_network_with_awkward_state_names():
    pytest.importorskip("pgmpy")
    path = REPOSITORY.parent / "shared/data/networks/child.bif"
    if not path.exists():
        pytest.skip("needs child.bif")
    graph = DescribedGraph.model_validate_json(
        (REPOSITORY / "src/igda/bundled/graphs/asphyxia.json").read_bytes()
    )
    network = from_bif(path, graph)
    rows = network.sample(5_000, np.random.default_rng(0))
    assert list(rows.max(axis=0) + 1) == network.categories
    asphyxia = [variable.name for variable in graph.variables].index("Birth asphyxia")
    assert (rows[:, asphyxia] == 0).mean() == pytest.approx(0.1, abs=0.02)
