import csv
import io
import re
import zipfile

import openpyxl
import pytest

from igda import Study
from igda.formats.files import File
from igda.formats.sheets import holds_results, read_results, render_sheet
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Answer
from igda.graphs.variables import Edge

COLUMNS = ["source", "target", "result", "note", "round", "confidence", "reason"]
NAMES = ["a", "b", "SEPT2"]
AB = Edge("a", "b")
ROW = {"source": "=O content", "target": "007", "round": 1, "confidence": -2.5, "reason": "@risk"}


def test_rounds_tell_a_repeated_experiment_from_a_contradiction(file):
    text = "source,target,result,round,notes\na,b,yes,1,first\na,b,no,2.0,\na,b,1,1,again\n"
    assert read_results(file("r.csv", text), NAMES) == [
        Answer(AB, True, "first; again", 1),
        Answer(AB, False, "", 2),
    ]


def test_workbook_booleans_and_inconclusive(workbook):
    rows = [["From", "To", "Result (yes/no)"], ["a", "b", False], ["b", "a", "untestable"]]
    assert read_results(workbook(rows), NAMES) == [Answer(AB, False), Answer(Edge("b", "a"), None)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,b,yes,1\na,b,no,", "line 3: .* disagree: present on line 2"),
        ("a,a,yes,", "line 2: .* to itself"),
        ("a,,yes,", "line 2: The row has no target"),
        ("a,2-Sep,yes,", "line 2: '2-Sep' is a date"),
        ("a,sept2,,", "line 2: .* Did you mean 'SEPT2'"),
        ("a,b,yes,last", "line 2: The round is 'last'"),
    ],
)
def test_refusals(file, rows, message):
    with pytest.raises(IgdaError, match=message):
        read_results(file("r.csv", f"source,target,result,round\n{rows}\n"), NAMES)


def test_sheet_without_a_result_column(file):
    with pytest.raises(IgdaError, match="columns source, target, result, but has 'source, target'"):
        read_results(file("r.csv", "source,target\na,b\n"), NAMES)


def test_csv_guards_what_a_spreadsheet_would_change():
    rows = [ROW, {"source": "-dP/dt", "target": "SEPT2"}, {"source": "TNF-α", "target": "5'-UTR"}]
    text = render_sheet(rows, "s.csv").decode()
    assert text.startswith("\ufeffsource,")
    assert list(csv.reader(text.splitlines()))[1:] == [
        ["'=O content", "'007", "", "", "1", "", "-2.5", "'@risk"],
        ["'-dP/dt", "'SEPT2", "", "", "", "", "", ""],
        ["TNF-α", "5'-UTR", "", "", "", "", "", ""],
    ]


def test_workbook_keeps_text_as_text_when_filled_in():
    book = openpyxl.load_workbook(io.BytesIO(render_sheet([ROW], "s.xlsx")))
    source, target, result, *_, confidence, _ = book.active[2]
    assert (source.value, source.data_type, target.value) == ("=O content", "s", "007")
    assert confidence.value == -2.5
    result.value = True
    book.save(filled := io.BytesIO())
    edge = Edge("=O content", "007")
    assert read_results(File("s.xlsx", filled.getvalue()), edge) == [Answer(edge, True, "", 1)]


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize(
    ("typed", "held"), [({}, False), ({"result": "?"}, True), ({"note": "plot 4"}, True)]
)
def test_holds_results_once_anything_is_typed(ending, typed, held):
    name = f"s{ending}"
    assert holds_results(File(name, render_sheet([ROW | typed], name))) is held


@pytest.mark.parametrize("text", ["name\nrain\n", "\0\1", "source,target,result,p\na,b,,0.03\n"])
def test_other_content_is_not_to_be_overwritten(file, text):
    assert holds_results(file("s.csv", text))


def test_unknown_ending():
    with pytest.raises(IgdaError, match="must end in"):
        render_sheet([ROW], "s.pdf")


@pytest.mark.parametrize(
    "text",
    [
        '"","source","target","result","note"\n"1","a","b","present",NA\n',
        '"","X.U.FEFF.source","target","result"\n"1","a","b","present"\n',
        "ï..source,target,result\na,b,present\n",
        "source,target,result,outcome,answer\na,b,present,rose by half,yes\n",
    ],
)
def test_forms_of_one_answer(file, text):
    assert read_results(file("r.csv", text), NAMES) == [Answer(AB, True)]


@pytest.mark.parametrize("cells", [",present", "absent,present", "NA,it worked"])
def test_answer_in_a_second_column_is_not_lost(file, cells):
    with pytest.raises(IgdaError, match="line 2: The columns 'result' and 'outcome'"):
        read_results(file("r.csv", f"source,target,result,outcome\na,b,{cells}\n"), NAMES)


def test_name_that_became_a_formula(workbook):
    edge = Edge("=O content", "b")
    assert read_results(workbook([COLUMNS, [*edge, "yes"]]), edge) == [Answer(edge, True)]


@pytest.fixture
def formula_sheet(workbook):
    """Makes a sheet whose result is a formula with the given type and stored value."""

    def make(kind, value):
        content = io.BytesIO(workbook([COLUMNS, ["a", "b", "=Z1"]]).content)
        with zipfile.ZipFile(content) as old:
            parts = {name: old.read(name).decode() for name in old.namelist()}
        cell = f'<c r="C2" t="{kind}"><f>Z1</f><v>{value}</v></c>'
        with zipfile.ZipFile(content := io.BytesIO(), "w") as new:
            for name, text in parts.items():
                new.writestr(name, re.sub('<c r="C2".*?</c>', cell, text))
        return File("book.xlsx", content.getvalue())

    return make


@pytest.mark.parametrize("value", ["", "0"])
def test_formula_that_was_never_calculated(formula_sheet, value):
    assert holds_results(formula_sheet("n", value), NAMES)
    with pytest.raises(IgdaError, match="line 2: '=Z1' is not a result"):
        read_results(formula_sheet("n", value), NAMES)


@pytest.mark.parametrize(("value", "answers"), [("yes", [Answer(AB, True)]), ("", [])])
def test_formula_with_a_stored_value(formula_sheet, value, answers):
    assert read_results(formula_sheet("str", value), NAMES) == answers


@pytest.mark.parametrize(
    ("cells", "outcome"),
    [
        *((f"present,{sign}", "activates") for sign in ("+", "'+", "1", "Positive", "activates")),
        *((f"yes,{sign}", "inhibits") for sign in ("-", "−", "-1.0", "negative", "inhibition")),
        *((f"present,{sign}", True) for sign in ("", "0", "?", "NA")),
        ("inhibits,", "inhibits"),
        ("activates,+", "activates"),
        ("absent,0", False),
        ("present,\na,b,inhibits,", "inhibits"),
    ],
)
def test_signs(file, cells, outcome):
    sheet = file("r.csv", f"source,target,result,sign\na,b,{cells}\n")
    assert read_results(sheet, NAMES) == [Answer(AB, outcome)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("absent,+", "line 2: The result is absent, but the sign '\\+' says that a activates b"),
        ("activates,-1", "line 2: The result is activates, but .* a inhibits b"),
        (",inhibits", "line 2: The row has a sign but no result"),
        ("present,**", "line 2: '\\*\\*' is not a sign"),
        ("yes,+\na,b,yes,-", "activates on line 2 and inhibits on line 3"),
        ("inconclusive,\na,b,yes,", "inconclusive on line 2 and present on line 3"),
    ],
)
def test_doubtful_signs(file, cells, message):
    with pytest.raises(IgdaError, match=message):
        read_results(file("r.csv", f"source,target,result,sign\na,b,{cells}\n"), NAMES)


@pytest.fixture
def study():
    return Study.create(
        None, ["a", "b", "c"], method="random", prior={"confidences": []}, per_round=3
    )


def test_every_row_asks_its_question_and_offers_the_results(study, tmp_path):
    study.write_sheet(tmp_path / "s.xlsx")
    tab = openpyxl.load_workbook(tmp_path / "s.xlsx").active
    assert [cell.value for cell in tab["F"]] == ["question", *(e.question for e in study.ask())]
    (rule,) = tab.data_validations.dataValidation
    assert rule.formula1 == '"present,activates,inhibits,absent,inconclusive"'
    assert (tab["C1"].value, str(rule.sqref)) == ("result", "C2:C4")


@pytest.mark.parametrize(("extra", "cell"), [("", ""), (",sign", ",-")])
def test_sheet_without_questions_is_overwritten_once_told(study, tmp_path, extra, cell):
    sheet = tmp_path / "s.csv"
    sheet.write_text(f"{','.join(COLUMNS)}{extra}\na,b,yes,,1,-3,unsure{cell}\n")
    with pytest.raises(IgdaError, match="not overwritten"):
        study.write_sheet(sheet)
    study.tell(sheet)
    study.write_sheet(sheet)
    assert "directly" in sheet.read_text("utf-8")
