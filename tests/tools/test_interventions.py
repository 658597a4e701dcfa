"""The tool that answers from perturbed rows, on small systems whose edges are known."""

import itertools

import numpy as np
import pytest

from igda import IgdaError, Interventions, Study
from igda.graphs.variables import Edge

NAMES = ["a", "b", "c", "d"]
EDGES = {("a", "b"), ("b", "c"), ("a", "d"), ("c", "d")}
PAIRS = [Edge(*pair) for pair in itertools.permutations(NAMES, 2)]


def continuous(rng, count):
    return {
        "a": lambda row: rng.normal(size=count),
        "b": lambda row: row["a"] + rng.normal(size=count),
        "c": lambda row: 2 * np.tanh(row["b"]) + rng.normal(size=count),
        "d": lambda row: 2 * np.abs(row["a"]) - row["c"] + rng.normal(size=count),
    }


def discrete(rng, count):
    return {
        "a": lambda row: rng.random(count) < 0.3,
        "b": lambda row: rng.random(count) < 0.15 + 0.6 * row["a"],
        "c": lambda row: rng.random(count) < 0.8 - 0.6 * row["b"],
        "d": lambda row: rng.random(count) < 0.1 + 0.4 * row["a"] + 0.4 * row["c"],
    }


def forced(values, rng):
    return rng.random(len(values)) < 0.5 if values.dtype == bool else rng.normal(1, 1, len(values))


def knocked_down(values, rng):
    return values - 2


def experiments(system=continuous, perturb=forced, count=500, sources=NAMES):
    rng = np.random.default_rng(1)
    table = {name: [] for name in [*NAMES, "perturbed"]}
    for source in ["control", "", *sources]:
        row = {}
        for name, mechanism in system(rng, count).items():
            row[name] = perturb(mechanism(row), rng) if name == source else mechanism(row)
            table[name] += row[name].tolist()
        table["perturbed"] += [source] * count
    return table


def answered(answers, outcome):
    return {edge for edge, answer in answers.items() if answer is outcome}


@pytest.mark.parametrize(
    ("system", "perturb"), [(continuous, forced), (discrete, forced), (continuous, knocked_down)]
)
def test_direct_effects_are_present_and_downstream_changes_are_not(system, perturb):
    answers = Interventions(experiments(system, perturb), NAMES)(PAIRS)
    assert answered(answers, True) == EDGES
    assert answers["a", "c"] is answers["b", "d"] is False


def test_few_rows_leave_most_pairs_open_and_rule_out_no_edge():
    answers = Interventions(experiments(count=12), NAMES)(PAIRS)
    assert len(answered(answers, None)) > len(PAIRS) / 2
    assert answered(answers, False).isdisjoint(EDGES)


def test_a_perturbation_that_changed_nothing_rules_nothing_out():
    table = experiments(discrete, perturb=lambda values, rng: values)
    table["a"] = [row == 0 for row in range(len(table["a"]))]
    assert set(Interventions(table, NAMES)(PAIRS[:3]).values()) == {None}


def test_an_unperturbed_source_or_an_unmeasured_target_is_inconclusive():
    table = experiments(sources=["a"])
    del table["a"]
    tool = Interventions(table, NAMES)
    asked = [Edge("a", "b"), Edge("b", "c"), Edge("b", "a")]
    assert list(tool(asked).values()) == [True, None, None]
    assert tool(asked[1:]) == dict.fromkeys(asked[1:])
    assert tool.summary().split("\n") == [
        "1,000 control rows, and 500 rows that perturb 1 of 4 variables.",
        "Never perturbed, so their effects stay inconclusive: b, c, d.",
        "Left out (no column): a.",
    ]


def test_a_label_may_keep_the_apostrophe_that_guards_it_in_a_spreadsheet():
    table = {"SEPT2": range(20), "b": range(20), "perturbed": ["", "'SEPT2"] * 10}
    assert "stay inconclusive: b." in Interventions(table, ["SEPT2", "b"]).summary()


def test_a_batch_with_no_effects_gives_no_discovery_although_some_pairs_pass_alone():
    rng = np.random.default_rng(0)
    names = [f"g{number}" for number in range(14)]
    table = {name: rng.normal(size=900) for name in names}
    tool = Interventions(table | {"perturbed": [None, *names] * 60}, names)
    pairs = [Edge(*pair) for pair in itertools.permutations(names, 2)]
    assert answered(tool(pairs), True) == set()
    assert 0 < sum(tool([pair])[pair] is True for pair in pairs) <= 0.05 * len(pairs)


def test_a_study_runs_on_a_file_with_missing_cells(tmp_path):
    table = experiments()
    table["b"][::20] = ["NA"] * len(table["b"][::20])
    rows = [[*NAMES, "guide"], *zip(*table.values(), strict=True)]
    (tmp_path / "screen.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    prior = {"source": "none", "confidences": [(*pair, -10) for pair in PAIRS]}
    study = Study.create(None, NAMES, prior=prior, per_round=4)
    study.run(Interventions(tmp_path / "screen.csv", study.variables, column="guide"), rounds=3)
    assert set(study.graph().edges) == EDGES


@pytest.mark.parametrize(
    ("labels", "keywords", "message"),
    [
        (["", "a"], {"column": "guide"}, "needs one column, headed 'guide'"),
        (["", "aa"], {}, "row 2: 'aa' does not name one variable.* Did you mean 'a'"),
        (["a", "b"], {}, "no control rows"),
        (["", "Control"], {}, "Every row is a control"),
        (["", "a"], {"false_discovery_rate": 5}, "between 0 and 1"),
        (["", "a"], {"relevant_effect": 0}, "above 0"),
    ],
)
def test_a_table_or_setting_that_cannot_be_used_says_why(labels, keywords, message):
    with pytest.raises(IgdaError, match=message):
        Interventions({"a": range(20), "b": range(20), "perturbed": labels * 10}, NAMES, **keywords)
