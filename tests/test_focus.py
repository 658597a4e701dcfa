"""A focus spends the experiments on some variables' causes, and on their causes."""

from itertools import pairwise

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from igda import IgdaError, KnownGraph, Study
from igda.agents.context import Context
from igda.agents.graph import build

pytestmark = pytest.mark.usefixtures("farm")

NAMES = list("abcdewxyz")
EDGES = [*pairwise("abcde"), *pairwise("wxyz")]
UNSURE = {"default": -90, "confidences": [[*edge, 20] for edge in EDGES]}


def start(**settings):
    return Study.create(None, NAMES, **{"prior": UNSURE} | settings)


def test_edge_tests_end_when_the_causes_and_their_causes_are_known():
    study = start(focus=["d"], per_round=1)
    study.run(KnownGraph(EDGES))
    into = {name: {r.source for r in study.results if r.target == name} for name in "cd"}
    assert into == {name: set(NAMES) - {name} for name in "cd"}
    assert len(study.results) < 9 * 8 / 2
    status = study.status()
    assert (status.focus.causes, status.focus.expected.f1.low) == (["c"], 1)
    assert status.expected.f1.mean < 1
    assert "what drives d" in status.ending
    study.configure(focus=None)
    assert study.ask()
    assert study.status().focus is None


def test_a_batch_by_source_still_holds_every_open_edge():
    study = start(focus="d", batch="source", per_round=1)
    [source] = {edge.source for edge in study.ask()}
    assert source != "d"
    assert {edge.target for edge in study.ask()} == set(NAMES) - {source}
    study.run(KnownGraph(EDGES))
    assert len(study.results) == 8 * len({result.source for result in study.results})


def test_a_new_focus_replaces_the_open_perturbations():
    study = start(experiments="perturbation", focus="d", per_round=2)
    assert {each.variable for each in study.ask()} <= set("abcd")
    study.configure(focus=["z"])
    assert {each.variable for each in study.ask()} <= set("wxyz")


def test_a_target_is_for_the_focus():
    whole, part = start(), start(focus="d")
    for study in (whole, part):
        study.run(KnownGraph(EDGES), target=0.95)
    assert len(part.results) < len(whole.results)
    assert part.status().focus.expected.f1.mean >= 0.95 > part.status().expected.f1.mean


def test_well_known_causes_of_one_cause_do_not_hide_that_others_are_in_doubt():
    names = ["goal", "hub", "maybe", *(f"v{n}" for n in range(20))]
    required = [("hub", "goal"), *((name, "hub") for name in names[3:])]
    pairs = [(s, t) for s in names for t in names if s != t]
    in_doubt = ("maybe", "goal")
    others = [pair for pair in pairs if pair[1] in ("v0", "v1", "v2", "v3")]
    forbidden = set(pairs) - {*required, in_doubt, *others}
    study = Study.create(
        None,
        names,
        prior={"default": -90, "confidences": [[*in_doubt, 0]]},
        knowledge={"required": required, "forbidden": sorted(forbidden)},
        focus="goal",
    )
    study.tell(dict.fromkeys(others[:10], False))
    study.close_round()
    part = study.status().focus
    target = (part.expected.f1.mean + part.expected_direct.f1.mean) / 2
    assert part.expected.f1.mean > target
    study.run(KnownGraph([*required, in_doubt]), target=target)
    assert in_doubt in [result.edge for result in study.results]


def test_an_unknown_name_is_refused_with_a_suggestion(igda, farm):
    flags = ["farm.csv", "lab.igda", "--prior", "prior.json"]
    refused = igda("start", *flags, "--focus", "soil", "yeild")
    assert (refused.code, "Did you mean 'yield'?" in refused.err) == (1, True)
    assert not (farm / "lab.igda").exists()
    igda("start", *flags, "--focus", "soil", "--focus", "yield")
    assert "Did you mean 'pests'?" in igda("set", "lab.igda", "--focus", "pest").err
    assert igda("status", "lab.igda", "--json").json["focus"]["variables"] == ["soil", "yield"]
    assert "With theirs: " in igda("status", "lab.igda").out
    added = igda("set", "lab.igda", "--variable", "frost", "", "--focus", "frost", "--json")
    assert added.json["focus"] == ["frost"]
    assert igda("set", "lab.igda", "--unset", "focus", "--json").json["focus"] is None


def test_the_papers_methods_refuse_a_focus():
    with pytest.raises(IgdaError, match="A focus needs the default method"):
        start(method="static", focus=["d"])
    with pytest.raises(IgdaError, match="A focus needs the default method"):
        start(method="igda").configure(focus=["d"])


def test_the_machine_reports_the_focus():
    machine, thread = build().compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    given = {"variables": NAMES, "prior": UNSURE, "settings": {"focus": ["y"]}}
    output = machine.invoke(given, thread, context=Context(KnownGraph(EDGES)))
    assert output["focus_outlook"]["causes"] == ["x"]
    assert "what drives y" in output["ending"]
