"""`igda bench --data` and `--interventions`, and the rows and rivals behind them."""

import numpy as np
import pytest

from igda import bundled
from igda.evals.bench import pc
from igda.evals.bench.rows import ROW_COUNT, TABLES, RowSource, as_columns
from igda.evals.sampling import random_mechanisms, random_tables
from igda.formats.tables import as_text

SMALL = ["--graphs", "covid", "--seeds", 1, "--workers", 1, "--json"]


def test_sampled_rows_save_experiments_and_a_file_is_reported_by_its_name(igda, tmp_path):
    graph = bundled.graph("covid")
    table = as_columns(graph, random_mechanisms(graph, 9).sample(300, np.random.default_rng(0)))
    (tmp_path / "lab.csv").write_text(as_text([list(table), *zip(*table.values(), strict=True)]))
    flags = ["--prior", "simulated", "--round-share", 0.1, *SMALL]
    done = igda("bench", "--data", f"covid={tmp_path / 'lab.csv'}", *flags)
    rows = {row["rows"]: row for row in done.json}
    assert list(rows) == ["lab.csv", "random tables", "continuous", "noise", "mislabelled"]
    assert len({row["without_data"] for row in rows.values()}) == 1
    assert rows["continuous"]["share"] <= rows["continuous"]["without_data"] / 2
    assert rows["continuous"]["first_f1"] > rows["mislabelled"]["first_f1"] + 0.3


def test_the_error_rates_count_every_pair_once(igda):
    for row in igda("bench", "--interventions", *SMALL).json:
        totals = {kind: sum(counts.values()) for kind, counts in row["answers"].items()}
        assert (totals["edge"], sum(totals.values())) == (20, 11 * 10)
        assert row["answers"]["edge"]["present"] >= 14
        assert row["false_discovery_rate"] < 0.1


def test_git_starts_from_the_same_rows():
    graph = bundled.graph("asia")
    ours = RowSource(kind=TABLES).data(graph, seed=3)
    assert ours == as_columns(graph, random_tables(graph, 3).sampler(3)(ROW_COUNT, None))


@pytest.mark.parametrize("test", [pc.CHI_SQUARE, pc.FISHER_Z])
def test_pc_keeps_a_direction_that_it_found_and_both_where_it_found_none(test):
    pytest.importorskip("causallearn")
    a, b, d, *noise = np.random.default_rng(1).standard_normal((5, 1000))
    columns = {"e": d + noise[0], "d": d, "c": a + b + noise[1], "b": b, "a": a}
    edges = pc.pc_edges(columns, list("abcdef"), test)
    assert np.argwhere(edges).tolist() == [[0, 2], [1, 2], [3, 4], [4, 3]]
    said = {(s, t): value for s, t, value in pc.as_prior(edges, list("abcdef")).confidences}
    assert [said["a", "c"], said["c", "a"], said["d", "e"], said["e", "d"]] == [80, -90, 0, 0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data", "nowhere.csv"], "no such file"),
        (["--data", "--methods", "static"], "names rivals: pc or git"),
        (["--data", "--rounds", 3], "--data is a fixed measure"),
        (["--interventions", "--dry-run"], "takes neither"),
        (["--interventions", "--graphs", "arctic", "--workers", 1], "cycle"),
    ],
)
def test_bad_flags_say_why(igda, flags, message):
    done = igda("bench", *flags)
    assert done.code != 0
    assert message in done.err
