"""What the statistics find in rows with a known origin, and what is kept of them."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from igda import bundled
from igda.graphs.data.observations import CLEAR, STATISTICS, Observations
from igda.graphs.data.orders import Family, edge_shares
from igda.graphs.variables import Edge, as_variables
from igda.inputs import observations_from

SHARED = Path(__file__).parents[4] / "shared" / "data"


def observed(table):
    return Observations.of(table, as_variables(list(table)))


def pair(observations, source, target):
    return dict(zip(STATISTICS, observations.features([source, target])[:, 0, 1], strict=True))


@pytest.fixture(scope="module")
def rows():
    """soil → roots → growth ← light, where light is best in the middle; luck stands alone."""
    rng = np.random.default_rng(0)
    soil = rng.choice(["clay-label", "loam-label", "sand-label"], 600)
    light, luck, *noise = rng.standard_normal((4, 600))
    roots = 2.0 * (soil == "loam-label") + noise[0]
    growth = roots - light**2 + noise[1]
    return {"soil": soil, "roots": roots, "light": light, "growth": growth, "luck": luck}


@pytest.fixture(scope="module")
def plants(rows):
    return observed(rows)


def test_links_are_the_true_edges_and_an_even_effect_has_its_direction(rows, plants):
    links = {edge for edge in itertools.combinations(rows, 2) if pair(plants, *edge)["link"] > 0.5}
    assert links == {("soil", "roots"), ("roots", "growth"), ("light", "growth")}
    assert pair(plants, "light", "growth")["direction"] > 0.5
    assert pair(plants, "growth", "light")["direction"] < -0.5


def test_each_kind_of_pair_gets_its_sentence(plants):
    assert plants.about(Edge("light", "growth")) == (
        "In the data (600 rows) the two are related even with their other likely causes held "
        "fixed; 76% of the graphs that fit it have this edge and 24% its reverse."
    )
    assert "other variables can account for it" in plants.about(Edge("soil", "growth"))
    assert "no clear relation" in plants.about(Edge("luck", "growth"))
    assert "wind was left out (added after" in plants.about(Edge("wind", "growth"))


def test_a_pure_interaction_of_categories_is_found():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(2, size=(3, 500))
    found = observed({"a": a, "b": b, "c": c, "either": a ^ b ^ (rng.random(500) < 0.1)})
    links = found.features(["a", "b", "either", "c"])[STATISTICS.index("link")]
    assert np.nansum(links[:3, :3]) / 2 > 0.9
    assert np.nanmax(links[3]) < 0.5


def test_the_order_of_columns_and_variables_changes_nothing(rows, plants):
    assert observed(dict(reversed(rows.items()))) == plants


def test_what_is_stored_is_small_and_holds_no_cell(rows, plants):
    stored = plants.model_dump_json()
    assert len(stored) < 500
    assert "label" not in stored
    restored = Observations.model_validate_json(stored).features(["new", *rows])
    assert np.isnan(restored[:, 0]).all()
    assert np.isnan(restored[:, :, 0]).all()
    np.testing.assert_array_equal(restored[:, 1:, 1:], plants.features(list(rows)))


def test_missing_cells_invent_no_link_and_columns_that_never_meet_say_nothing():
    rng = np.random.default_rng(0)
    x, y, late, noise = rng.standard_normal((4, 1000))
    effect = x + noise
    x[100:] = y[100:] = late[:100] = np.nan
    found = observed({"x": x, "y": y, "late": late, "effect": effect})
    assert pair(found, "x", "effect")["link"] > 0.9
    assert pair(found, "x", "y")["association"] < CLEAR
    assert pair(found, "x", "y")["link"] < 0.3
    assert np.isnan(list(pair(found, "x", "late").values())).all()
    assert "too few rows" in found.about(Edge("x", "late"))


@pytest.mark.parametrize("count", [5, 15])
def test_fewer_rows_than_variables_and_a_repeated_column(count):
    columns = np.random.default_rng(0).standard_normal((25, count))
    table = {f"v{number}": column for number, column in enumerate(columns)} | {"copy": columns[0]}
    layers = observed(table).features(list(table))
    assert np.isfinite(layers[:, ~np.eye(26, dtype=bool)]).all()
    link = layers[STATISTICS.index("link")]
    assert np.nanmax(link) == link[0, -1]


def test_a_long_table_is_sampled_and_says_so(rows, monkeypatch):
    monkeypatch.setattr("igda.graphs.data.observations.MOST_ROWS", 200)
    assert Observations.of(rows, as_variables(["roots", "growth", "wind"])).summary().split(
        "\n"
    ) == [
        "200 rows, with columns for 2 of 3 variables.",
        "Left out (no column): wind.",
        "Columns that match no variable: 'light', 'luck', 'soil'.",
        "The rows are a random sample of the table's 600.",
    ]


def test_sampled_orders_agree_with_a_sum_over_all_orders():
    rng = np.random.default_rng(0)
    families = [Family(np.delete(np.arange(4), node), rng.normal(0, 2, 8)) for node in range(4)]
    members = np.arange(8)[:, None] >> np.arange(3) & 1
    weights, shares = [], []
    for order in map(np.array, itertools.permutations(range(4))):
        weight, share = 0, np.zeros((4, 4))
        for node, (candidates, scores) in enumerate(families):
            allowed = members @ (order[candidates] > order[node]) == 0
            weight += np.logaddexp.reduce(scores[allowed])
            share[candidates, node] = softmax(scores[allowed]) @ members[allowed]
        weights.append(weight)
        shares.append(share)
    exact = np.tensordot(softmax(weights), shares, 1)
    np.testing.assert_allclose(edge_shares(families), exact, atol=0.08)


@pytest.mark.parametrize(("name", "count"), [("sachs", 7466), ("arctic", 468)])
def test_the_published_tables_match_their_graphs(name, count):
    if not (SHARED / f"{name}.csv").exists():
        pytest.skip("needs the published tables, which are not bundled")
    found = observations_from(SHARED / f"{name}.csv", bundled.graph(name).variables)
    assert (found.rows, found.left_out, found.unmatched, found.notes) == (count, {}, [], [])
