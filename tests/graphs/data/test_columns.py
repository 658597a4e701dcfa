"""How the cells of a table become numbers and categories."""

import numpy as np
import pandas as pd
import pytest

from igda import IgdaError
from igda.graphs.data.columns import read_columns
from igda.graphs.variables import Variable, as_variables
from igda.inputs import cells_from

COUNTS = list(range(1, 21))


def read(table, variables=("a", "b")):
    return read_columns(cells_from(table), as_variables(variables))


def beside_counts(cells):
    """The table with `cells` as the column a, and with two sound columns."""
    counts = range(len(cells))
    return read({"a": cells, "b": counts, "c": counts}, ["a", "b", "c"])


def from_text(tmp_path, text):
    (tmp_path / "rows.csv").write_text(text)
    return read(tmp_path / "rows.csv")


def test_a_name_wins_over_an_alias_and_both_over_a_loose_spelling():
    variables = [
        Variable(name="rain", alias="mm"),
        Variable(name="Erk", alias="p44/42"),
        *["Fruit set", "yield", "CD4+", "size (left)"],
    ]
    headings = ["mm", "rain", "Rain", "p44/42", "fruit_set", "Yield (kg)", "CD4-", "size (right)"]
    _, report = read(dict.fromkeys(headings, COUNTS), variables)
    assert report.columns == {
        "rain": "rain",
        "Erk": "p44/42",
        "Fruit set": "fruit_set",
        "yield": "Yield (kg)",
    }
    assert report.left_out == {"CD4+": "no column", "size (left)": "no column"}
    assert report.unmatched == ["CD4-", "Rain", "mm", "size (right)"]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("2.5", 2.5),
        ("2,5", 2.5),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("0,125", 0.125),
        ("−3e-2", -0.03),
        ("５．６", 5.6),
        ("12 %", 12),
        *[(word, np.nan) for word in ("", "NA", "None", "n/a", "#N/A", "-", "?", None, np.nan)],
    ],
)
def test_numbers_and_missing_words_as_people_write_them(cell, value):
    columns, report = beside_counts([cell, *COUNTS])
    assert columns["a"].values[0] == pytest.approx(value, nan_ok=True)
    assert not columns["a"].categorical
    assert report.notes == []


def test_the_other_columns_settle_what_a_mark_means_or_the_user_must():
    def first(cell, other):
        columns, _ = read({"a": [cell, *COUNTS], "b": [other, *COUNTS]})
        return columns["a"].values[0]

    assert first("1,234", "0,5") == first("1.234", "0.5") == first("1.234", "7") == 1.234
    assert first("1,234", "0.5") == first("1.234", "0,5") == 1234
    with pytest.raises(IgdaError, match=r"row 1: .* '1,234' may mark decimals or thousands"):
        first("1,234", "7")


def test_limits_rank_beyond_their_number_and_stray_text_is_missing():
    columns, report = beside_counts(["<1", ">20", "clotted", *COUNTS])
    low, high, stray = columns["a"].values[:3]
    assert 0.999 < low < 1
    assert 20 < high < 20.001
    assert np.isnan(stray)
    assert report.notes == [
        "a: not numbers, taken as missing: 1 of its cells, the first in row 3.",
        "a: limits such as <x, ranked just beyond x: 2 of its cells, the first in row 1.",
    ]


def test_numbers_never_become_categories_without_a_word():
    with pytest.raises(IgdaError, match=r"row 21: 'a' holds numbers, but 5 cells .* 'low'"):
        beside_counts([*COUNTS, *["low"] * 5])
    columns, report = beside_counts(["0", "1", "2", "3+"] * 5)
    assert columns["a"].categorical
    assert report.notes == ["a: it mixes numbers and text, and was read as categories."]


@pytest.mark.parametrize(
    "labels",
    [("None", "Mild", "Severe"), ("NA", "EU", "AS"), ("AA", "Aa", "aa"), ("<5", "5-12", "12+")],
)
def test_awkward_labels_are_categories(labels):
    columns, _ = beside_counts([*labels * 5, ""])
    column = columns["a"]
    assert column.categorical
    np.testing.assert_array_equal(column.values, [0, 1, 2] * 5 + [np.nan])


def test_the_rarest_of_many_categories_count_as_one():
    columns, report = beside_counts(list("abcdefghijkl") * 3)
    assert columns["a"].values[:12].tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 7, 7, 7, 7]
    assert report.notes == ["a: the rarest 5 categories count as one."]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["3", "3.0"] * 10, "constant"),
        (["yes"] * 19 + [""], "constant"),
        ([1, 2, 3] + [None] * 17, "fewer than 5 values"),
        (["NA"] * 20, "constant"),
        ([f"P{number}" for number in COUNTS], "text that seldom repeats"),
    ],
)
def test_a_useless_column_is_left_out_with_its_reason(cells, reason):
    _, report = beside_counts(cells)
    assert report.left_out["a"].startswith(reason)


def test_a_spreadsheet_export_with_a_title_and_a_total(tmp_path):
    rows = "".join(f"T{count};{count},5;{count % 2}\n" for count in COUNTS)
    columns, report = from_text(
        tmp_path, f"Harvest;;\n\ntree;a;b\n{rows}tree;a;b\n{rows}Total;440;20\n"
    )
    assert columns["a"].values.tolist() == [count + 0.5 for count in COUNTS] * 2
    assert columns["b"].categorical
    assert report.notes == ["Line 45 sums up the others, and was left out."]


def test_a_data_frame_keeps_its_own_missing_values_apart_from_a_category_called_none():
    frame = pd.DataFrame(
        {
            "a": pd.array([*COUNTS, None], dtype="Int64"),
            "b": pd.Categorical([*["None", "Some"] * 10, None]),
        }
    )
    columns, _ = read(frame)
    a, b = columns.values()
    np.testing.assert_array_equal(a.values, [*COUNTS, np.nan])
    np.testing.assert_array_equal(b.values, [0, 1] * 10 + [np.nan])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[1, 2]], "must be a file, a mapping"),
        ({}, "no rows"),
        ({"a": 3, "b": COUNTS}, "'a' must be a list"),
        ({"a": COUNTS, "b": COUNTS[1:]}, "'b' has 19 values, but 'a' has 20"),
        ({"a": COUNTS, "bb": COUNTS}, "Fewer than two .* Did you mean 'b'"),
        ({"a": COUNTS, "b": [1] * 20}, r"b was left out \(constant\)"),
        ({"gene": ["a", "b"], "s1": [1, 2]}, "transpose"),
        ({"a": COUNTS, "b (g)": COUNTS, "b (kg)": COUNTS}, "both match b"),
        ("nowhere.csv", "no such file"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(table, message):
    with pytest.raises(IgdaError, match=message):
        read(table)
