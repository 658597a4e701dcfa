"""Each file in tests/cases gives the reading that is listed beside it."""

import json
from pathlib import Path

import pytest

from igda.formats.files import load
from igda.formats.sheets import read_results
from igda.formats.variables import read_variables
from igda.graphs.errors import IgdaError

CASES = Path(__file__).parents[1] / "cases"
VARIABLES = json.loads((CASES / "variables/expected.json").read_text("utf-8"))
RESULTS = json.loads((CASES / "results/expected.json").read_text("utf-8"))


def assert_refused(expected, read, path, *arguments):
    with pytest.raises(IgdaError) as refusal:
        read(load(path), *arguments)
    for words in [path.name, *expected["must_name"], *(f"line {n}" for n in expected["lines"])]:
        assert words in str(refusal.value)


@pytest.mark.parametrize("name", VARIABLES["files"])
def test_variable_list(name):
    path, expected = CASES / "variables" / name, VARIABLES["files"][name]
    if "error" in expected:
        assert_refused(expected["error"], read_variables, path)
    else:
        variables = read_variables(load(path)).variables
        assert [v.model_dump(exclude_none=True) for v in variables] == expected["variables"]


@pytest.mark.parametrize("name", RESULTS["files"])
def test_result_sheet(name):
    path, expected = CASES / "results" / name, RESULTS["files"][name]
    if "error" in expected:
        assert_refused(expected["error"], read_results, path, RESULTS["known_variables"])
    else:
        answers = read_results(load(path), RESULTS["known_variables"])
        assert [list(a.experiment) for a in answers if a.outcome] == expected["present"]
        assert [list(a.experiment) for a in answers if not a.outcome] == expected["absent"]
