import csv

import openpyxl
import pytest

from igda import Perturbation, Study, bundled
from igda.formats.files import File
from igda.formats.sheets import read_results, render_sheet, rows_for
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Answer
from igda.graphs.variables import Variable

VARIABLES = ["MEK", "ERK", "AKT", "p38 α", Variable(name="EGF", direction="up")]
LONG = "perturbed,direction,held,variable,reading,note,round\n"
MEK = Perturbation("MEK")


@pytest.fixture
def read(file):
    return lambda text: read_results(file("r.csv", text), VARIABLES)


def test_long_sheet_gives_one_answer_for_each_experiment_and_round(read):
    rows = [
        "MEK,down,,ERK,Down,faint,1",
        "MEK,down,ERK; AKT,EGF,no change,,1",
        "MEK,down,,AKT,not read,,",
        "MEK,down,,EGF,,,1",
        "EGF,,,ERK,up,plate 4,1",
        "EGF,,,AKT,inconclusive,plate 4,1",
        "EGF,,,ERK,unchanged,,2",
        "AKT,down,,ERK,,no time,1",
        "ERK,up,,AKT,inconclusive,,1",
        "ERK,up,,MEK,,,1",
    ]
    assert read(LONG + "\n".join(rows)) == [
        Answer(MEK, {"ERK": "down", "AKT": None}, "ERK: faint", 1),
        Answer(Perturbation("MEK", held=("AKT", "ERK")), {"EGF": "unchanged"}, "", 1),
        Answer(Perturbation("EGF", "up"), {"ERK": "up", "AKT": None}, "plate 4", 1),
        Answer(Perturbation("EGF", "up"), {"ERK": "unchanged"}, "", 2),
        Answer(Perturbation("ERK", "up"), None, "", 1),
    ]


def test_wide_sheet(read):
    text = (
        "Week 1\ndate;Perturbed;held;MEK;ERK (blot);AKT;notes\n"
        "1.2.2027;MEK;none;KO;down;;first\n1.2.2027;MEK;;;changed;same;\n"
        "2.2.2027;EGF;MEK;x;?;up;\n3.2.2027;AKT;;;;;later\n3.2.2027;ERK;;inconclusive;;;\n"
    )
    assert read(text) == [
        Answer(MEK, {"ERK": "down"}, "first"),
        Answer(MEK, {"ERK": "changed", "AKT": "unchanged"}),
        Answer(Perturbation("EGF", "up", ("MEK",)), {"AKT": "up"}),
        Answer(Perturbation("ERK"), None),
    ]


@pytest.mark.parametrize(
    ("cells", "experiment"),
    [
        ("EGF,knock-out,", Perturbation("EGF", "down")),
        ("MEK,Overexpress,NA", Perturbation("MEK", "up")),
        ("MEK KO,,", MEK),
        ("knock down p38 α,,", Perturbation("p38 α")),
        ('MEK,inhibit,"AKT, EGF"', Perturbation("MEK", held=("AKT", "EGF"))),
        (
            '"Raise MEK, with AKT, EGF and p38 α held; read the rest.",,',
            Perturbation("MEK", "up", ("AKT", "EGF", "p38 α")),
        ),
    ],
)
def test_ways_to_name_an_experiment(read, cells, experiment):
    text = f"perturbed,direction,held,ERK\n{cells},up\n"
    assert read(text) == [Answer(experiment, {"ERK": "up"})]


@pytest.mark.parametrize("held", [("a", "b"), ("a; b",), ("a, b",), ("a", "a; b"), ('"a"',)])
def test_held_names_cannot_be_confused(held):
    experiment = Perturbation("x", held=held, read=("y",))
    rows = [{**row, "reading": "up"} for row in rows_for(experiment, 1)]
    sheet = File("s.csv", render_sheet(rows, "s.csv", "perturbation"))
    (answer,) = read_results(sheet, ["x", "y", "a", "b", "a; b", "a, b", '"a"'])
    assert answer.experiment.held == held


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "MEK,,,ERK,up,,1\nMEK,,,ERK,down,,1", "up on line 2 and down on line 3"),
        (LONG + "MEK,,,ERK,up,,1\nMEK,,,ERK,up,,2\nMEK,,,AKT,up,,", "line 4: .* several rounds"),
        (LONG + "MEK,,,ERK,up,,\n,,,AKT,up,,", "line 3: The row does not say what was perturbed"),
        (LONG + "MEK,,,,up,,", "line 2: The row has no variable"),
        (LONG + "MEK,,,ERK,dwn,,", "line 2: 'dwn' is not a reading"),
        (LONG + "MEK,,,ERK,1,,", "line 2: '1' is a number"),
        (LONG + "MEK,left,,ERK,up,,", "line 2: 'left' is not a direction"),
        (LONG + "MEK,,Akt,ERK,up,,", "line 2: .* Did you mean 'AKT'"),
        (LONG + "raise MEK,down,,ERK,up,,", "line 2: 'raise MEK' does not go down"),
        ("perturbed,variable,reading,result\nMEK,ERK,,up", "line 2: .* both stand for the reading"),
        ("perturbed,MEK,ERK\ncontrol,0.98,1.02\nMEK,0.1,0.3", "line 2: '0.98' is a number"),
        ("perturbed,ERK,Akt\nMEK,down,up", "line 1: Column 3 holds readings.* Did you mean 'AKT'"),
        ("perturbed,ERK,ERK (2)\nMEK,down,up", "line 1: Two columns stand for 'ERK'"),
        ("perturbed,how,ERK\nMEK,overexpression,up", "line 1: The column 'how' may say which way"),
        ("perturbed,MEK,ERK\nMEK,up,up", "line 2: The row is read as 'lower MEK'"),
        ("perturbed,variable,value\nMEK,ERK,0.3", "line 1: .* needs the columns variable and"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(IgdaError, match=message):
        read(text)


def test_wide_column_that_may_be_a_variable(file):
    with pytest.raises(IgdaError, match="'direction' may be the variable of that name"):
        read_results(file("r.csv", "perturbed,direction\nwind,up\n"), ["wind", "direction"])


def test_raw_measurements_on_another_sheet_are_passed_over(workbook):
    header = ["perturbed", "ERK"]
    book = workbook([header, ["MEK", 0.3]], [header, ["MEK", "down"]])
    assert read_results(book, VARIABLES) == [Answer(MEK, {"ERK": "down"})]


@pytest.fixture
def study():
    graph, prior = bundled.graph_file("erbb_drugs"), bundled.prior_file("pathways", "erbb_drugs")
    return Study.create(None, graph, prior=prior, experiments="perturbation", per_round=2)


def fill(path, readings, notes=None):
    """Types into the rows of a CSV sheet, by their position. Gives each row's variable."""
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    for column, typed in (("reading", readings), ("note", notes or {})):
        for position, text in typed.items():
            rows[position][header.index(column)] = text
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return [row[header.index("variable")] for row in rows]


def test_workbook_has_a_row_for_each_reading_and_no_expectation(study, tmp_path):
    study.write_sheet(tmp_path / "s.xlsx")
    tab = openpyxl.load_workbook(tmp_path / "s.xlsx").active
    _, *rows = tab.values
    first, second = study.ask()
    assert [row[:5] for row in rows] == [
        (each.variable, each.direction, "; ".join(each.held) or None, name, None)
        for each in (first, second)
        for name in each.read
    ]
    assert [row[7:] for row in rows if row[7]] == [(first.question,), (second.question,)]
    (rule,) = tab.data_validations.dataValidation
    assert rule.formula1 == '"up,down,changed,unchanged,not read,inconclusive"'
    assert str(rule.sqref) == f"E2:E{len(rows) + 1}"
    is_shaded = [bool(cell.fill.fill_type) for cell in tab["A"][1:]]
    assert is_shaded == [False] * len(first.read) + [True] * len(second.read)


def test_sheet_is_told_again_as_it_fills(study, tmp_path):
    study.write_sheet(sheet := tmp_path / "s.csv")
    first, second = study.ask()
    a, b, *_ = fill(sheet, {0: "up", -1: "not read"}, {0: "faint"})
    assert study.tell(sheet) == 1
    assert study.ask() == [second]
    fill(sheet, {1: "unchanged"}, {1: "smear"})
    assert [study.tell(sheet), study.tell(sheet)] == [1, 0]
    (result,) = study.results
    assert (result.experiment, result.readings) == (first, {a: "up", b: "unchanged"})
    assert result.note == f"{a}: faint; {b}: smear"
    fill(sheet, {0: "not read"})
    study.tell(sheet, replace=True)
    assert study.results[0].readings == {b: "unchanged"}


@pytest.mark.parametrize(
    ("readings", "notes"), [({1: "up"}, {}), ({1: "?"}, {}), ({}, {0: "faint"}), ({}, {-1: "soon"})]
)
def test_sheet_is_overwritten_only_when_the_study_holds_it_all(study, tmp_path, readings, notes):
    study.write_sheet(sheet := tmp_path / "s.csv")
    fill(sheet, {0: "down"})
    study.tell(sheet)
    told = sheet.read_bytes()
    fill(sheet, readings, notes)
    with pytest.raises(IgdaError, match="not overwritten"):
        study.write_sheet(sheet)
    sheet.write_bytes(told)
    study.write_sheet(sheet)
    assert tuple(fill(sheet, {})) == study.ask()[0].read


def test_either_kind_of_sheet_counts_in_either_kind_of_study(study, file):
    study.tell(file("r.csv", "source,target,result\nAKT,mTOR,activates\n"))
    study.configure(experiments="edge")
    study.tell(file("r.csv", "perturbed,mTOR\nAKT,down\n"))
    assert [result.outcome for result in study.results] == ["activates", {"mTOR": "down"}]
