import pytest

from igda.formats.files import File
from igda.formats.graph_formats import render_graph
from igda.formats.variables import read_variables
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.variables import Variable

LIMITED = Variable(name="EGF", can_perturb=False, can_hold=False, can_read=False, direction="up")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v.csv", "name,can_perturb,can_hold,can_read,direction\nEGF,no,FALSE,0,up\nMEK,,,,\n"),
        ("v.csv", "gene;Perturbable?;hold;read;Direction\nEGF;n;n;n;overexpress\nMEK;NA;;?;\n"),
        (
            "v.yaml",
            "EGF: {can_perturb: no, can hold: false, can_read: no, direction: raise}\n"
            "MEK: {can_hold: null, description: ''}\n",
        ),
    ],
)
def test_what_the_lab_can_do_is_read_and_a_blank_is_left_unset(file, name, text):
    limited, blank = read_variables(file(name, text)).variables
    assert (limited, blank) == (LIMITED, Variable(name="MEK"))
    assert blank.model_fields_set <= {"name", "description", "alias"}


def test_yes_is_set_so_that_it_replaces_an_earlier_no(file):
    (variable,) = read_variables(file("v.csv", "name,can be held\nMEK,Yes\n")).variables
    assert variable.can_hold
    assert "can_hold" in variable.model_fields_set


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,can_hold\nMEK,yes\nERK,maybe\n", "line 3: can_hold is 'maybe'"),
        ("name,perturbation direction\nMEK,north\n", "line 2: 'north' is not a direction"),
        ("name,can_hold,can hold\nMEK,yes,no\n", "line 1: Two columns are called 'can_hold'"),
    ],
)
def test_refusals(file, text, message):
    with pytest.raises(IgdaError, match=message):
        read_variables(file("v.csv", text))


@pytest.mark.parametrize(
    ("name", "text", "is_mentioned"),
    [
        ("v.csv", "name,direction,read\nMEK,north,R1\n", False),
        ("v.csv", "gene,direction,log2FC\nMEK,up,2.1\n", True),
        ("v.json", '[{"name": "MEK", "direction": "north", "read": false}]', False),
    ],
)
def test_columns_that_may_be_about_something_else(file, caplog, name, text, is_mentioned):
    assert read_variables(file(name, text)).variables == [Variable(name="MEK")]
    assert ("call it 'perturbation direction'" in caplog.text) is is_mentioned


@pytest.mark.parametrize("name", ["g.json", "g.graphml", "g.gml", "g.dot"])
def test_exports_keep_what_the_lab_can_do(name):
    variables = [LIMITED, Variable(name="MEK", direction="up"), Variable(name="ERK")]
    content = render_graph(DescribedGraph(variables=variables, edges=[]), name)
    assert read_variables(File(name, content)).variables == variables
