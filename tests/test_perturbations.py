"""Perturbations through each door of a study, on a small signed pathway."""

import asyncio
import json
from itertools import combinations

import networkx as nx
import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import ValidationError

from igda import IgdaError, Interventions, KnownGraph, Person, Perturbation, Study
from igda.agents.graph import build

from support import Notices, Scripted, subject_in

NAMES = ["RAF", "MEK", "ERK", "RSK", "TSC", "AKT"]
SIGNED = {("RAF", "MEK"): 1, ("MEK", "ERK"): 1, ("ERK", "RSK"): 1, ("RSK", "TSC"): -1}
SIGNED["AKT", "TSC"] = -1
PRIOR = {
    "default": -85,
    "confidences": [["RAF", "MEK", 60], ["MEK", "ERK", 60], ["MEK", "RSK", 40], ["ERK", "RSK", 0]],
}
MEK = Perturbation("MEK", "down")
MEK_ERK_HELD = Perturbation("MEK", "down", held=("ERK",))


def start(path=None, variables=NAMES, **settings):
    usual = {"prior": PRIOR, "experiments": "perturbation", "per_round": 2}
    return Study.create(path, variables, **usual | settings)


def cells():
    return KnownGraph(SIGNED, signs=list(SIGNED.values()))


def readings_of(experiment):
    return cells()([experiment])[experiment]


def signed_edges(study):
    return {(source, target): sign for source, target, sign in study.graph().edges(data="sign")}


def odds(study, *edge):
    chance = study.probabilities()[edge]
    return chance / (1 - chance)


def outcomes(study):
    return [result.outcome for result in study.results]


def test_a_perturbation_is_known_by_what_is_done():
    proposed = Perturbation("MEK", "down", ["RSK", "ERK"], reason="Because.")
    assert {proposed: 1}[Perturbation(" MEK", held=("ERK", "RSK"))] == 1
    assert Perturbation("MEK", held="ERK") == MEK_ERK_HELD != Perturbation("MEK", "up", "ERK")
    assert MEK_ERK_HELD.question == "Lower MEK, with ERK held; read the rest."
    for bad in (("MEK", "sideways"), ("MEK", "up", "MEK")):
        with pytest.raises(IgdaError):
            Perturbation(*bad)


def test_a_known_graph_passes_a_change_on_with_its_signs_and_not_through_what_is_held():
    moved = {name: word for name, word in readings_of(MEK).items() if word != "unchanged"}
    assert moved == {"MEK": "down", "ERK": "down", "RSK": "down", "TSC": "up"}
    assert readings_of(MEK_ERK_HELD)["RSK"] == "unchanged"
    assert KnownGraph(SIGNED)([MEK])[MEK]["TSC"] == "changed"


def test_a_study_finds_the_signed_graph_and_ends(tmp_path):
    study = start(tmp_path / "s")
    assert all(each.reason and len(each.held) <= 1 for each in study.ask())
    study.run(cells())
    assert signed_edges(study) == SIGNED
    assert study.ask() == []
    assert study.status().expected.f1.mean > 0.85
    assert Study.open(tmp_path / "s").probabilities() == study.probabilities()


def test_the_same_seed_gives_the_same_study_also_when_it_is_reopened(tmp_path):
    whole = start(error_rate=0.05)
    whole.run(KnownGraph(SIGNED, 0.05), rounds=4)
    start(tmp_path / "s", error_rate=0.05).run(KnownGraph(SIGNED, 0.05), rounds=2)
    resumed = Study.open(tmp_path / "s")
    resumed.run(KnownGraph(SIGNED, 0.05), rounds=2)
    assert (resumed.results, resumed.probabilities()) == (whole.results, whole.probabilities())


def test_a_target_stops_a_run_early():
    study, whole = start(), start()
    study.run(cells(), target=0.8)
    whole.run(cells())
    assert study.status().expected.f1.mean >= 0.8
    assert 0 < len(study.results) < len(whole.results)


@pytest.mark.parametrize("kind", ["edge", "perturbation"])
def test_holding_the_mediator_tells_a_shortcut_from_a_path_in_a_study_of_either_kind(kind):
    def odds_of_shortcut(rsk):
        study = start(experiments=kind)
        study.tell({MEK: {"ERK": "down", "RSK": "down"}, Perturbation("ERK"): {"RSK": "down"}})
        study.tell({MEK_ERK_HELD: {"RSK": rsk}} if rsk else {})
        return odds(study, "MEK", "RSK")

    assert 2 * odds_of_shortcut("unchanged") < odds_of_shortcut(None) < odds_of_shortcut("down") / 4


def test_a_reading_that_is_left_out_is_not_taken_for_unchanged():
    unread, still = start(), start()
    unread.tell({MEK: {"AKT": "unchanged", "ERK": None}})
    still.tell({MEK: {"AKT": "unchanged", "ERK": "unchanged"}})
    assert outcomes(unread) == [{"AKT": "unchanged"}]
    assert odds(unread, "MEK", "ERK") > 2 * odds(still, "MEK", "ERK")


def test_edge_results_and_knowledge_stay_certain_beside_readings():
    study = start(knowledge={"required": [("AKT", "RAF")], "forbidden": [("MEK", "ERK")]})
    study.tell({MEK: {"ERK": "down", "RSK": "down"}, ("MEK", "RSK"): False})
    study.tell({("RSK", "TSC"): "inhibits"})
    certain = {edge: p for edge, p in study.probabilities().items() if p in (0, 1)}
    assert certain == {("AKT", "RAF"): 1, ("MEK", "ERK"): 0, ("MEK", "RSK"): 0, ("RSK", "TSC"): 1}
    assert signed_edges(study)["RSK", "TSC"] == -1


def test_readings_told_bit_by_bit_are_one_result():
    study = start()
    assert study.tell({MEK: {"ERK": "changed", "MEK": "down"}}, note="blot 1") == 1
    assert study.tell({MEK: {"ERK": "down", "AKT": "no change"}}) == 1
    assert study.tell({MEK: {"ERK": "changed"}}) == 0
    [result] = study.results
    assert (result.readings, result.note) == ({"ERK": "down", "AKT": "unchanged"}, "blot 1")


def test_repeats_may_disagree_and_each_can_be_corrected_or_withdrawn():
    notices = Notices()
    study = start(observer=notices)
    study.tell({MEK: {"ERK": "down", "AKT": "up"}})
    study.tell({MEK: {"ERK": "down", "AKT": "unchanged"}})
    assert study.tell({MEK: {"ERK": "down", "AKT": "up"}}) == 0
    assert study.tell({MEK: {"ERK": "down"}}, repeat=True) == 1
    assert notices.text.count("counts as a repeat") == 1  # not of the one that was asked for
    study.withdraw(MEK)
    study.tell({MEK: {"ERK": "up", "AKT": "not read"}}, replace=True)
    assert outcomes(study) == [{"ERK": "down", "AKT": "up"}, {"ERK": "up"}]
    study.withdraw(MEK, id=study.results[0].id)
    assert outcomes(study) == [{"ERK": "up"}]


@pytest.fixture
def sheet(tmp_path):
    def saved(*rows):
        path = tmp_path / "results.csv"
        path.write_text("\n".join(["perturbed,ERK,RSK,AKT,round", *rows]))
        return path

    return saved


def test_replicates_on_a_sheet_each_count_once_however_often_it_is_told(sheet):
    study, rows = start(), ["MEK,down,down,,", "MEK,down,,,", "MEK,down,unchanged,,"]
    assert [study.tell(sheet(*rows[:2])), study.tell(sheet(*rows)), study.tell(sheet(*rows))] == [
        2,
        1,
        0,
    ]
    rows[1] = "MEK,down,up,,"
    assert study.tell(sheet(*rows)) == 1
    assert sorted(each["RSK"] for each in outcomes(study)) == ["down", "unchanged", "up"]


@pytest.mark.parametrize("repeat", [False, True])
@pytest.mark.parametrize(
    "tellings",
    [
        [["down,down", "down,up"], ["down,up", "down,down"]],
        [[",", "down,down"], ["down,up", "down,down"]],
        [["down,"], ["down,down"], ["down,down", "down,up"]],
        [["down,", "up,"], ["up,down", "down,down"]],
        [["down,down", "down,"], ["down,down,up", "down,down"]],
    ],
    ids=[
        "sorted",
        "filled out of order",
        "filled and added to",
        "filled and sorted",
        "filled alike",
    ],
)
def test_replicates_end_as_the_last_sheet_has_them(sheet, tellings, repeat):
    study = start()
    for rows in tellings:
        runs = [[*row.split(","), ""][:3] for row in rows]
        study.tell(sheet(*(",".join(["MEK", *run, "1"]) for run in runs)), repeat=repeat)
    held = [[each.get(name, "") for name in ("ERK", "RSK", "AKT")] for each in outcomes(study)]
    assert sorted(held) == sorted(runs)


def test_a_second_sheet_of_replicates_counts_once_however_often_it_is_told(sheet):
    study = start()
    study.tell(sheet("MEK,down,unchanged,,1"))
    more = sheet("MEK,down,down,,1", "MEK,up,down,,1")
    assert [study.tell(more, repeat=True), study.tell(more, repeat=True)] == [2, 0]


def test_one_replicate_is_corrected_or_withdrawn_and_the_others_stay(sheet):
    study = start()
    study.tell(sheet("MEK,down,down,,1", "MEK,down,,,1"))
    rows = sheet("MEK,down,,,1", "MEK,down,up,,1")
    assert study.tell(rows, replace=True) == 1
    assert outcomes(study) == [{"ERK": "down"}, {"ERK": "down", "RSK": "up"}]
    study.withdraw(MEK, id=study.results[1].id)
    assert (study.tell(rows), outcomes(study)) == (0, [{"ERK": "down"}])


def test_more_readings_join_their_run_although_a_later_one_failed():
    study = start()
    for readings in ({"ERK": "down"}, None, {"ERK": "down", "AKT": "up"}):
        study.tell({MEK: readings})
    assert outcomes(study) == [None, {"ERK": "down", "AKT": "up"}]


def test_a_sheet_told_as_a_repeat_counts_only_the_rows_of_its_round_that_differ(sheet):
    study = start(observer=(notices := Notices()))
    study.tell(sheet("MEK,down,,,1", "RAF,down,,,1"))
    assert study.tell(sheet("MEK,down,,,1", "RAF,unchanged,,,1"), repeat=True) == 1
    assert "not counted again" in notices.text
    assert study.tell(sheet("MEK,down,,,"), repeat=True) == 1


@pytest.mark.parametrize(
    ("take_back", "left"),
    [
        (lambda study: study.withdraw(MEK), {"AKT": "up"}),
        (lambda study: study.tell({MEK: None}, replace=True), {"AKT": "up"}),
        (
            lambda study: study.tell({MEK: {"RSK": None}}, replace=True),
            {"ERK": "down", "AKT": "up"},
        ),
    ],
)
def test_a_sheet_that_grows_brings_back_no_reading_that_was_taken_back(sheet, take_back, left):
    study = start()
    study.tell(sheet("MEK,down,down,,"))
    take_back(study)
    assert study.tell(sheet("MEK,down,down,,")) == 0
    study.tell(sheet("MEK,down,down,up,"))
    assert outcomes(study) == [left]


def test_readings_with_no_direction_give_no_sign():
    study = start()
    study.run(KnownGraph(SIGNED))
    assert signed_edges(study) == dict.fromkeys(SIGNED, 0)


def test_failed_experiments_are_no_trial_of_the_judge():
    study = start()
    study.run(lambda experiment: None, target=0.1, rounds=3)
    assert study.status().rounds_done == 3


def test_open_proposals_follow_what_the_lab_now_says():
    study = start(per_round=2 * len(NAMES))  # more than there are without holding
    study.amend(variables=[{"name": name, "direction": "up"} for name in NAMES])
    assert (study.round, {each.direction for each in study.ask()}) == (1, {"up"})
    assert any(each.held for each in study.ask())
    study.tell({MEK: {"ERK": "down"}})
    study.configure(hold=0)
    assert not any(each.held for each in study.ask())


def test_after_a_correction_the_belief_is_as_if_it_had_been_told_right():
    wrong, right = start(), start()
    wrong.tell({MEK: {"ERK": "unchanged", "RSK": "down"}})
    wrong.tell({MEK: {"ERK": "down"}}, replace=True)
    right.tell({MEK: {"ERK": "down", "RSK": "down"}})
    assert wrong.probabilities() == right.probabilities()


def test_an_inconclusive_perturbation_teaches_nothing_and_is_not_proposed_again():
    study = start(per_round=1)
    [failed], before = study.ask(), study.probabilities()
    study.tell({failed: None})
    assert study.probabilities() == before
    study.run(cells())
    assert [result.experiment for result in study.results].count(failed) == 1


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({Perturbation("MEKK"): {"ERK": "down"}}, "Did you mean 'MEK'"),
        ({Perturbation("MEK", held="ERKK"): {"RSK": "up"}}, "Did you mean 'ERK'"),
        ({MEK: {"ERKK": "down"}}, "Did you mean 'ERK'"),
        ({MEK: {"ERK": 0.5}}, "not a reading"),
        ({MEK: {"ERK": "-"}}, "not a reading"),
        ({MEK: {"ERK": "up", "ERK ": "down"}}, "two readings"),
        ({MEK: {"MEK": "down"}}, "no reading"),
        ({MEK: {"MEK": "up", "ERK": "up"}}, "the other way"),
        ({MEK: True}, "its readings"),
        ({("MEK", "ERK"): "down"}, "not a result"),
    ],
)
def test_a_bad_result_records_nothing(bad, message):
    study = start()
    with pytest.raises(IgdaError, match=message):
        study.tell({Perturbation("RAF"): {"MEK": "down"}} | bad)
    assert study.results == []


@pytest.mark.parametrize("method", ["igda", "static", "random"])
def test_the_papers_methods_refuse_perturbations(method):
    with pytest.raises(IgdaError, match="keeps to tests of direct edges"):
        start(method=method)
    study = start(method=method, experiments="edge")
    for act in (
        lambda: study.tell({MEK: {"ERK": "up"}}),
        lambda: study.configure(experiments="perturbation"),
    ):
        with pytest.raises(IgdaError, match="keeps to tests of direct edges"):
            act()


def test_too_many_variables_are_refused_at_every_door():
    names = [*NAMES, *map(str, range(295))]
    told = start(experiments="edge")
    told.tell({MEK: {"ERK": "down"}})
    for act in (
        lambda: start(variables=names),
        lambda: start().amend(variables=names),
        lambda: told.amend(variables=names),
        lambda: start(variables=names, experiments="edge").tell({MEK: {"ERK": "down"}}),
    ):
        with pytest.raises(IgdaError, match="limit is 300"):
            act()


def test_a_study_can_change_its_kind():
    study = start(experiments="edge")
    study.configure(experiments="perturbation", hold=0)
    assert [(type(each), each.held) for each in study.ask()] == [(Perturbation, ())] * 2


LIMITED = [
    {"name": "RAF", "direction": "up"},
    {"name": "MEK", "can_perturb": False},
    {"name": "ERK", "can_hold": False},
    {"name": "RSK", "can_read": False},
    "TSC",
    "AKT",
]


def test_what_the_lab_cannot_do_is_never_proposed():
    study, edges = start(variables=LIMITED), start(variables=LIMITED, experiments="edge")
    for each in (study, edges):
        each.run(cells())
    done = [result.experiment for result in study.results]
    assert {
        (each.variable, each.direction) for each in done if each.variable in ("RAF", "MEK")
    } == {("RAF", "up")}
    assert not any("ERK" in each.held for each in done)
    assert not any("RSK" in result.readings for result in study.results)
    assert not [r for r in edges.results if r.source == "MEK" or r.target == "RSK"]


def test_a_limit_that_comes_later_clears_the_queue_and_can_be_lifted():
    study = start()
    name = study.ask()[0].variable
    study.amend(variables=[{"name": name, "can_perturb": False}])
    study.amend(variables={name: "A kinase"})
    assert name not in {each.variable for each in study.ask()}
    study.amend(variables=[{"name": name, "can_perturb": True}])
    assert all(variable.can_perturb for variable in study.variables)


def test_costs_apply_to_what_is_perturbed_and_held_and_say_what_they_leave_out():
    notices = Notices()
    first, *_ = start().ask()
    dear = start(costs={"variables": {first.variable: 1000}}, observer=notices)
    assert all(first.variable not in (each.variable, *each.held) for each in dear.ask())
    assert "The costs leave out" in notices.text


def test_it_says_what_cannot_be_known_and_which_experiment_would_settle_it():
    study = start(hold=0)
    study.run(cells())
    hidden = {(each.source, each.target): each for each in study.status().unresolved}
    assert hidden["MEK", "RSK"].path == ["MEK", "ERK", "RSK"]
    assert study.why("MEK", "RSK").unresolved.experiment == "lower MEK, with ERK held"
    study.configure(hold=1)
    assert study.status().unresolved == []
    assert study.ask()


def test_why_names_the_perturbations_that_bear_on_an_edge():
    study = start()
    study.tell({MEK_ERK_HELD: {"RSK": "unchanged"}, Perturbation("AKT"): {"TSC": "up"}})
    study.close_round()
    *_, told, updated = study.why("MEK", "RSK").history
    assert [told.detail] == updated.results == ["lower MEK, with ERK held: RSK unchanged"]


def by_name(variable, direction, held):
    """Perturb a variable."""
    return readings_of(Perturbation(variable, direction, held))


async def slowly(experiment):
    await asyncio.sleep(0)
    return readings_of(experiment)


@tool
def as_json(experiment: Perturbation) -> str:
    """Do the experiment."""
    return json.dumps(readings_of(experiment))


def as_networkx():
    graph = nx.DiGraph()
    graph.add_edges_from((*edge, {"sign": sign}) for edge, sign in SIGNED.items())
    return graph


TOOLS = [
    readings_of,
    by_name,
    slowly,
    lambda experiments: {each: readings_of(each) for each in experiments},
    tool(by_name),
    as_json,
    as_networkx(),
]


@pytest.mark.parametrize("answerer", TOOLS)
def test_every_kind_of_tool_gives_the_same_study(answerer):
    study, twin = start(), start()
    study.run(answerer, rounds=2)
    twin.run(cells(), rounds=2)
    assert study.results == twin.results


def test_a_tool_that_wants_a_list_is_told_how_to_get_one():
    with pytest.raises(TypeError, match="named `experiments`"):
        start().run(lambda batch: {each: readings_of(each) for each in batch}, rounds=1)


@pytest.mark.parametrize(
    ("answerer", "message"),
    [
        (lambda source, target: True, "proposes perturbations"),
        (lambda variable: readings_of(Perturbation(variable)), "no argument `held`"),
        (lambda experiment: {"TSC": 3}, "The tool's answer for lower"),
        (
            Interventions(
                {"perturbed": ["", "RAF"] * 20, "RAF": range(40), "MEK": range(40)}, NAMES
            ),
            "edge tests",
        ),
    ],
)
def test_a_tool_that_would_do_another_experiment_is_refused(answerer, message):
    with pytest.raises(IgdaError, match=message):
        start().run(answerer)


def test_a_person_gives_readings_at_the_terminal():
    study = start()
    first, second = study.ask()
    up, down, unread, *still = first.read
    lines = iter(["y", "snow", up, f"{up}, 2", "2", "", unread, "y", "i", "q"])
    study.run(Person(lambda prompt: next(lines)))
    expected = {up: "up", down: "down", **dict.fromkeys(still, "unchanged")}
    assert [(r.experiment, r.outcome) for r in study.results] == [(first, expected), (second, None)]


def test_a_client_answers_the_interrupt():
    machine, thread = build().compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    settings = {"experiments": "perturbation", "per_round": 2}
    output = machine.invoke({"variables": NAMES, "prior": PRIOR, "settings": settings}, thread)
    row = {"variable": "MEK", "direction": "down", "readings": {"ERK": "2.5"}}
    with pytest.raises(ValidationError, match="not a reading"):
        machine.invoke(Command(resume={"results": [row]}), thread)
    while "__interrupt__" in output:
        asked = output["__interrupt__"][0].value["experiments"]
        rows = [{key: each[key] for key in ("variable", "direction", "held")} for each in asked]
        results = [{**row, "readings": by_name(**row)} for row in rows]
        output = machine.invoke(Command(resume={"results": results}), thread)
    assert {(e["source"], e["target"]): e["sign"] for e in output["edges"]} == SIGNED


def test_the_command_line(igda, farm):
    (farm / "v.txt").write_text("\n".join(NAMES))
    (farm / "p.json").write_text(json.dumps(PRIOR))
    started = igda("start", "v.txt", "s", "--prior", "p.json", "--experiments", "perturbation")
    assert "proposes perturbations" in started.err
    assert "; read the rest." in igda("ask", "s").out
    assert igda("tell", "s", "--lower", "RSK", "TSC=up", "others=unchanged").code == 0
    assert igda("tell", "s", "--raise", "MEK", "--held", "ERK", "RSK=changed").code == 0
    assert len(Study.open("s").results[0].readings) == 5
    assert "RSK ⊣ TSC" in igda("why", "s", "RSK", "TSC").out
    assert igda("withdraw", "s", "--raise", "MEK", "--held", "ERK").code == 0
    assert igda("status", "s", "--json").json["perturbations"] == 1
    for bad in (["--lower", "RSK", "TSC"], ["--held", "RSK", "TSC=up"], ["TSC=up", "AKT=up"]):
        assert igda("tell", "s", *bad).code == 1


def test_status_reads_the_cached_fit_and_loads_no_compiler(tmp_path, monkeypatch):
    study = start(tmp_path / "s")
    study.tell({MEK: {"ERK": "down"}})
    before = study.status()
    study.tell({MEK: {"ERK": "down"}}, note="a note changes no fit")
    monkeypatch.delattr("igda.graphs.perturbations.inference.infer")
    assert Study.open(tmp_path / "s").status() == before


def test_a_pathway_answers_from_its_own_model(igda):
    flags = ["--prior", "pathways", "--experiments", "perturbation", "--rounds", 2]
    session = igda("run", "erbb_drugs", *flags, "--json").json
    assert [row["perturbations"] for row in session["rounds"]] == [0, 5, 10]
    assert {edge["sign"] for edge in session["edges"]} >= {1, -1}


def test_signs_come_from_the_judge_until_a_result_tells_them():
    def script(prompt):
        causes = [{"name": "RSK", "probability": 0.9, "sign": "inhibits"}]
        causes += [{"name": "AKT", "probability": 0.9, "sign": "unknown"}]
        return json.dumps({"causes": causes if subject_in(prompt) == "TSC" else []})

    study = Study.create(None, NAMES, model=Scripted(script=script))
    assert signed_edges(study) == {("RSK", "TSC"): -1, ("AKT", "TSC"): 0}
    study.tell({("RSK", "TSC"): True})
    assert [study.tell({("RSK", "TSC"): word}) for word in ("activates", "present")] == [1, 0]
    assert signed_edges(study)["RSK", "TSC"] == 1
    with pytest.raises(IgdaError, match="told as activates"):
        study.tell({("RSK", "TSC"): "inhibits"})


def test_an_edge_test_asks_what_is_direct_and_names_the_likely_mediators():
    study = start(experiments="edge", per_round=30)
    asked = {edge: edge for edge in study.ask()}
    assert asked["RAF", "ERK"].question == (
        "Does RAF directly affect ERK, with the other variables held fixed, above all MEK?"
    )
    assert asked["AKT", "TSC"].mediators == ()


def test_edge_results_that_look_like_total_effects_are_pointed_out():
    def told(is_present):
        notices = Notices()
        study = start(experiments="edge", observer=notices)
        study.tell({pair: is_present(pair) for pair in combinations(NAMES, 2)})
        assert ("total effects" in notices.text) == bool(study.status().warning)
        return study.status().warning

    assert "--lower" in told(lambda pair: True)
    assert told(lambda pair: NAMES.index(pair[1]) - NAMES.index(pair[0]) <= 2) is None
