import pytest

from igda.formats.graph_formats import read_marked
from igda.formats.variables import read_variables
from igda.graphs.errors import IgdaError

TWO = [("rain", "Pluie d'été"), ("NO", "")]


def pairs(given):
    return [(v.name, v.description) for v in read_variables(given).variables]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v.csv", "Description,Variable name\nPluie d'été,rain\n,NO\n"),
        ("v.csv", "sep=|\nname|description\nrain|Pluie d'été\nNO\n"),
        ("v.CSV", '# Made: today, by hand\nname, description\rrain, "Pluie d\'été" \rNO,\r'),
        ("v.csv", '"","name","description"\n"1","rain","Pluie d\'été"\n"2","NO",""\n'),
        ("v.csv", "name,description,source,target\nrain,Pluie d'été,gauge,\nNO,,assay,yes\n"),
        ("v.csv", "```csv\nname,description\nrain,Pluie d'été\nNO,\n```\n"),
        ("v.txt", "name\tdescription\nrain\tPluie d'été\nNO\t\n"),
        ("v.txt", "rain\tPluie d'été\nNO\n"),
        ("v.md", "# Field trial\n\n- rain: Pluie d'été\n- NO\n"),
        ("v", "Variables:\n1. rain: Pluie d'été\n2. NO:\n"),
        ("v.json", '{"rain": "Pluie d\'été", "NO": null}'),
        ("v.json", '[{"Name": "rain", "Description": "Pluie d\'été", "unit": 1}, "NO"]'),
        ("v.json", '{"variables": [["rain", "Pluie d\'été"], {"name": "NO"}]}'),
        ("v.yaml", "- rain: Pluie d'été\n- NO\n"),
        ("v.yml", "variables:\n  rain:\n    description: Pluie d'été\n  NO: ~\n"),
    ],
)
def test_forms_of_one_list(file, name, text):
    assert pairs(file(name, text)) == TWO
    assert not read_marked(file(name, text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(file, encoding):
    assert pairs(file("v.csv", "name;description\r\nrain;Pluie d'été\r\nNO;\r\n", encoding)) == TWO


@pytest.mark.parametrize(
    ("name", "text", "names"),
    [
        ("v.csv", "age\ngene\nsex\n", ["age", "gene", "sex"]),
        ("v.csv", "My study\n\nname\nage\nsex\n", ["age", "sex"]),
        ("v.txt", "age: Years\ngene, mutated: Which\nsex", ["age", "gene, mutated", "sex"]),
        ("v.txt", '"Good" fat\n[Ca2+]\n', ['"Good" fat', "[Ca2+]"]),
        ("v.json", "[4711, 1.10]", ["4711", "1.10"]),
        ("v.csv", "name,description\n1,\n2,\n", ["1", "2"]),
    ],
)
def test_names_that_could_be_mistaken(file, name, text, names):
    assert [name for name, _ in pairs(file(name, text))] == names


def test_domain_and_alias(file):
    graph = read_variables(file("v.yaml", "domain: Soil\nvariables:\n- {name: rain, alias: mm}"))
    assert (graph.domain, graph.variables[0].alias) == ("Soil", "mm")
    assert read_variables(file("v.csv", "name,alias\nrain,mm\n")).variables[0].alias == "mm"


def test_graph_file_gives_no_edges_and_may_be_undirected(file):
    graph = read_variables(file("g.dot", "graph { b -- a }"))
    assert ([v.name for v in graph.variables], graph.edges) == (["b", "a"], [])


def test_workbook_with_a_notes_sheet_first(workbook):
    given = workbook(
        [["Read me"]], [[], [None, "name", "description"], [None, *TWO[0]], [None, "NO"]]
    )
    assert pairs(given) == TWO


def test_two_lists_in_one_workbook_are_refused(workbook):
    with pytest.raises(IgdaError, match="2 sheets"):
        read_variables(workbook([["name"], ["a"]], [["name"], ["b"]]))


def test_unknown_description_column_is_reported(file, caplog):
    assert pairs(file("v.csv", "name,Beschreibung\nrain,Regen\n")) == [("rain", "")]
    assert "only names were read" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.csv", "", "empty"),
        ("v.csv", "name,description\n", "no variables"),
        ("v.csv", "rain,Daily rain\nyield,Grain\n", "line 1: The table needs a header"),
        ("v.csv", "description\nDaily rain\n", "needs a header"),
        ("v.csv", "name,description\nyield,Grain, dried\n", "line 2: The row has more cells"),
        ("v.csv", 'name,description\na,"Open\nb,Lost\n', "line 2: A quote"),
        ("v.csv", "name,description\n2-Sep,Septin\n", "line 2: '2-Sep' is a date"),
        ("v.csv", "name,description\n#NAME?,Carbonyl\n", "line 2: .* formula"),
        ("v.csv", "name,Name\na,b\n", "Two columns"),
        ("v.txt", "rain,Daily rain\nyield,Grain\n", "several things"),
        ("v.txt", '{\n"rain": "Daily"}', "looks like JSON"),
        ("v.txt", "a\0b", "not text"),
        ("v.txt", "a\n" + "b" * 201, "line 2: .* at most 200"),
        ("v.txt", "\n".join(f"v{i}" for i in range(1001)), "limit is 1,000"),
        ("v.json", '{"a": "x",\n"a": "y"}', "'a' appears twice"),
        ("v.json", '["a",\n"b" "c"]', "line 2: This is not valid JSON"),
        ("v.json", '{"a": ["x"]}', "variable 1: The description must be text"),
        ("v.json", "[" * 100_000, "nested too deeply"),
        ("v.yaml", "a: x\nb: y\na: z\n", "line 3: 'a' appears twice: also on line 1"),
        ("v.yaml", "a: &a [x, x]\nb: [*a, *a]\n", "line 2: The alias"),
        ("v.yaml", "a: Method: fumigation\n", "line 1: This is not valid YAML"),
        ("v.yaml", "[" * 100, "nested too deeply"),
        ("v.xlsx", "name\nrain\n", "not an xlsx workbook"),
        ("v.xls", "anything", "Save it as .xlsx"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(file, name, text, message):
    with pytest.raises(IgdaError, match=f"{name}.*{message}"):
        read_variables(file(name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v.csv", "variable,unit,from,to\nRaf,mm,0,100\nMek,t,100,200\n"),
        ("v.csv", "name,unit,from,to\nRaf,mm,0,100\nMek,t,100,200\n"),
        ("v.csv", "variable,definition,source,target\nRaf,x,gauge,no\nMek,y,farm,yes\n"),
        *(("v.csv", f"{top}\nRaf\nMek\n") for top in ("Gene name", "Protein", "Variables", "0")),
        ("v.txt", "Gene name\nRaf\nMek\n"),
        ("v.csv", '"x"\n"Raf"\n"Mek"\n'),
        ("v.txt", '"x"\n"Raf"\n"Mek"\n'),
        ("v.csv", '"","x"\n"1","Raf"\n"2","Mek"\n'),
        ("v.csv", ",0\n0,Raf\n1,Mek\n"),
        ("v.csv", "Node ID,Label\n1,Raf\n2,Mek\n"),
        ("v.csv", "id,name\n1,Raf,\n2,Mek,\n"),
        ("v.csv", "id,protein,description\n1,Raf,a\n2,Mek,b\n"),
        ("v.txt", "Kinases of the trial\n\n- Raf: a\n- Mek: b\n"),
        ("v.txt", "Early:\n- Raf: a\nLate:\n- Mek: b\n"),
        ("v.txt", "Early:\nRaf\nLate:\nMek\n"),
        ("v.md", "### Kinases\n- Early:\n  - Raf\n- Late:\n  - Mek\n"),
    ],
)
def test_only_names_become_variables(file, name, text):
    assert [name for name, _ in pairs(file(name, text))] == ["Raf", "Mek"]
    assert not read_marked(file(name, text))


@pytest.mark.parametrize("names", [["x", "y"], ["0", "1"], ["Oct-4", "DEC-205"]])
def test_names_like_headings_or_dates_are_kept(file, names):
    assert [name for name, _ in pairs(file("v.csv", "\n".join(names)))] == names


@pytest.mark.parametrize(("name", "read_as"), [("v.csv", "heading"), ("v.txt", "variable")])
def test_doubtful_first_line_is_reported(file, caplog, name, read_as):
    pairs(file(name, "Protein\nFat\n"))
    assert f"'Protein' as a {read_as}" in caplog.text


def test_guards_are_removed(file):
    given = file("v.csv", "name,description\n'SEPT2,'-1 to 1\n'=O content,\n'2-Sep,\n'tis,\n")
    assert pairs(given) == [("SEPT2", "-1 to 1"), ("=O content", ""), ("2-Sep", ""), ("'tis", "")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.csv", "id,compound,description\n1,a,x\n2,b,y\n", "line 1: 'id' seems to number"),
        ("v.csv", '"x"\n"y"\n', "line 1: 'x' may be a variable"),
        ("v.csv", "My study\n\nage\nsex\n", "line 1: .* like a title"),
        ("v.csv", "name\nSep-02\n", "line 2: 'Sep-02' is a date"),
        ("v.csv", "name\n02.Sep\n", "line 2: '02.Sep' is a date"),
        ("v.txt", "- rain\nsoil\n- yield\n", "line 2: 'soil' has no bullet"),
        ("v.txt", "- Weather\n  - rain\n", "line 1: .* a variable or a group"),
        ("v.yaml", "domain: wheat\nrain: mm\n", "'domain' may be a variable"),
        ("v.tsv", '"name"\t"description"\n"1"\t"rain"\t"mm"\n', "line 2: .*row.names = FALSE"),
        ("v.tsv", '"name"\t"description"\n"1"\t"rain"\t""\n', "line 2: .*row.names = FALSE"),
        ("v.txt", '"name" "description"\n"1" "rain" "mm"\n', "line 1: Spaces .*write.csv"),
    ],
)
def test_doubtful_lists_are_refused(file, name, text, message):
    with pytest.raises(IgdaError, match=f"{name}.*{message}"):
        read_variables(file(name, text))
