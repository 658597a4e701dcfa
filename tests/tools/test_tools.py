import asyncio
import itertools

import networkx as nx
import numpy as np
import pytest
from langchain_core.tools import tool

from igda import Edge, IgdaError, KnownGraph, Person, Study

from support import FARM, FARM_EDGES, FARM_PRIOR, Scripted, on_the_farm


@tool
def assay(upstream: str, downstream: str) -> str:
    """Run the assay."""
    return "yes" if on_the_farm(upstream, downstream) else "no"


@tool
async def remote_assay(target: str, source: str) -> bool:
    """Run the assay elsewhere."""
    return on_the_farm(source, target)


async def slowly(source, target):
    return np.bool_(on_the_farm(source, target))


def at_the_keyboard(prompt):
    source, target = prompt.split("Does ")[1].split(",")[0].split(" directly affect ")
    return "y" if on_the_farm(source, target) else "n"


TOOLS = {
    "known graph": KnownGraph(FARM_EDGES),
    "networkx": nx.DiGraph(FARM_EDGES),
    "function": on_the_farm,
    "method": nx.DiGraph(FARM_EDGES).has_edge,
    "async function": slowly,
    "batch function": lambda edges: {edge: edge in FARM_EDGES for edge in edges},
    "LangChain tool": assay,
    "async LangChain tool": remote_assay,
    "person": Person(at_the_keyboard),
}


@pytest.fixture
def study():
    return Study.create(None, FARM, prior=FARM_PRIOR)


@pytest.mark.parametrize("name", TOOLS)
def test_every_tool_gives_the_same_session(name, study):
    twin = Study.create(None, FARM, prior=FARM_PRIOR)
    for _ in range(2):
        twin.tell({edge: edge in FARM_EDGES for edge in twin.ask()})
    study.run(TOOLS[name], rounds=2)
    assert (study.results, study.confidences()) == (twin.results, twin.confidences())


def test_a_study_runs_inside_an_event_loop():
    async def cell():
        study = Study.create(None, FARM, model=Scripted(), method="igda", samples=1)
        study.run(slowly)
        return set(study.graph().edges)

    assert asyncio.run(cell()) == FARM_EDGES


def test_results_before_a_function_fails_are_kept(study):
    outcomes = iter([True, None])
    with pytest.raises(ZeroDivisionError):
        study.run(lambda source, target: next(outcomes, 0) if len(study.results) < 2 else 1 / 0)
    assert [result.present for result in study.results] == [True, None]
    assert len(study.ask()) == 3


def test_a_tool_that_answers_nothing_ends_the_run_with_the_round_open(study):
    study.run(lambda edges: dict.fromkeys(edges[4:], False))
    assert (study.round, len(study.ask())) == (1, 4)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (lambda source, target: 0.03, "'0.03' is not a result"),
        (lambda edges: [True], "must be a mapping"),
        ("asia", "cannot answer experiments"),
        (nx.Graph(FARM_EDGES), "cannot answer experiments"),
        (KnownGraph([("rain", "soyl")]), "Did you mean 'soil'"),
    ],
)
def test_a_bad_tool_records_nothing(study, bad, message):
    with pytest.raises(IgdaError, match=message):
        study.run(bad)
    assert not study.results


def test_a_person_can_mistype_skip_and_quit(study):
    asked, lines = study.ask(), iter(["maybe", "YES", "", "i", "q"])
    study.run(Person(lambda prompt: next(lines)))
    assert [(r.edge, r.present) for r in study.results] == [(asked[0], True), (asked[2], None)]
    assert study.ask() == [asked[1], *asked[3:]]


def test_a_noisy_graph_errs_at_its_rate_and_afresh_on_each_repeat():
    edges = [Edge(*map(str, pair)) for pair in itertools.permutations(range(45), 2)]
    noisy = KnownGraph([], error_rate=0.2, seed=1)
    first, second = noisy(edges), noisy(edges)
    assert np.mean(list(first.values())) == pytest.approx(0.2, abs=0.03)
    assert np.mean([first[edge] and second[edge] for edge in edges]) == pytest.approx(
        0.04, abs=0.015
    )


def test_a_resumed_noisy_run_meets_the_same_errors():
    def results(*stretches):
        study = Study.create(None, FARM, prior=FARM_PRIOR, error_rate=0.2)
        for rounds in stretches:
            study.run(KnownGraph(FARM_EDGES, error_rate=0.2), rounds)
        return study.results

    whole = results(6)
    assert len({result.edge for result in whole}) < len(whole)
    assert results(2, 1, 3) == whole
