import pytest

from igda.formats.knowledge import read_costs, read_knowledge
from igda.graphs.errors import IgdaError
from igda.graphs.knowledge import Costs, Knowledge, Tier

NAMES = ["rain", "soil moisture", "yield", "NO"]
KNOWN = Knowledge(
    required=[("rain", "yield")],
    forbidden=[("soil moisture", "yield")],
    tiers=[Tier(variables=["NO", "rain"], forbid_within=True), Tier(variables=["yield"])],
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "k.csv",
            "source,target,rule\nyield,,tier 10\nrain,yield,Required\n"
            "soil moisture,yield,forbidden\nNO,,tier 2*\nrain,,tier 2\n",
        ),
        (
            "k.txt",
            "/knowledge\naddtemporal\n1* NO rain \n2 yield\n3\n\n// from the trial\n"
            "forbiddirect\nsoil.moisture y*\n\nrequiredirect\nrain yield",
        ),
    ],
)
def test_forms_of_one_knowledge(file, name, text):
    assert read_knowledge(file(name, text), NAMES) == KNOWN


def test_edges_and_tiers_on_two_sheets(workbook):
    edges = [["cause", "effect", "rule"], [*KNOWN.required[0], "required"]]
    edges.append([*KNOWN.forbidden[0], "forbidden"])
    tiers = [["variable", "tier"], ["NO", "1*"], ["rain", 1], ["yield", 2], ["soil moisture"]]
    assert read_knowledge(workbook(edges, tiers), NAMES) == KNOWN


@pytest.mark.parametrize(
    ("name", "variables", "tiers", "required", "forbidden"),
    [
        (
            "airfoil-self-noise.knowledge.txt",
            "Chord Attack Velocity Frequency Displacement Pressure",
            [3, 2, 1],
            0,
            17,
        ),
        (
            "avatarknowledge.txt",
            "Age DVT Gender Race Weight CYP2C9 Smoker VKORC1 AMI",
            [2, 2],
            3,
            6,
        ),
    ],
)
def test_published_tetrad_files(published, name, variables, tiers, required, forbidden):
    knowledge = read_knowledge(published(f"tetrad-knowledge/{name}"), variables.split())
    assert [len(tier.variables) for tier in knowledge.tiers] == tiers
    assert [mask.sum() for mask in knowledge.masks(variables.split())] == [required, forbidden]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,rule\nrain,yeild,required", "line 2: .* Did you mean 'yield'"),
        ("source,target,rule\nrain,yield,requierd", "line 2: .* Did you mean 'required'"),
        ("source,target,rule\nrain,NO,required\nrain,NO,forbidden", "line 2: .* by line 3"),
        ("source,target,rule\nrain,,tier 1\nNO,,tier 2\nNO,rain,required", "line 4: .* by line 3"),
        ("variable,tier\nrain,1\nrain,2", "line 3: 'rain' is in two tiers: see line 2"),
        ("variable,tier\nrain,early", "line 2: 'early' is not a tier"),
        ("source,target\nrain,yield", "needs a header"),
        ("/knowledge\nforbiddirect\nsoil moisture yield", "line 3: .* as a dot"),
        ("/knowledge\nforbiddirect\nrain NO\nforbiddengroup\nrain", "line 4: 'forbiddengroup'"),
    ],
)
def test_knowledge_refusals(file, text, message):
    with pytest.raises(IgdaError, match=message):
        read_knowledge(file("k.txt", text), NAMES)


def test_costs(file):
    given = file("c.csv", "Variable;Target;Cost (EUR)\nrain;;12,5\nNO;yield;3\nyield;;\n")
    assert read_costs(given, NAMES) == Costs(variables={"rain": 12.5}, edges=[("NO", "yield", 3)])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("rain;0", "line 2: .* above zero"),
        ("rain;inf", "line 2: .* above zero"),
        ("rain;1e999", "line 2: .* above zero"),
        ("rain;1.250", "line 2: .* Write 1250, or 1.2500"),
        ("rain;1\nrain;2", "line 3: rain has another cost on line 2"),
        ("rian;1", "Did you mean 'rain'"),
    ],
)
def test_cost_refusals(file, rows, message):
    with pytest.raises(IgdaError, match=message):
        read_costs(file("c.csv", f"variable;cost\n{rows}\n"), NAMES)
