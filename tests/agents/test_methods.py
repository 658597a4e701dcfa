"""What holds for every method."""

import gc
from types import FunctionType, ModuleType

import pytest

from igda import KnownGraph, Study
from igda.agents.methods import METHODS, Method

from support import FARM, FARM_EDGES, FARM_PRIOR, Scripted, on_the_farm

each_method = pytest.mark.parametrize("method", list(METHODS))
unprompted = pytest.mark.parametrize("method", ["calibrated", "igda", "static", "random"])


def proposals_of(study, tool=on_the_farm):
    rounds = []
    while asked := study.ask():
        rounds.append(asked)
        study.tell({edge: tool(*edge) for edge in asked})
    return rounds


@each_method
def test_it_tests_each_pair_once_and_ends_on_the_true_graph(method):
    study = Study.create(None, FARM, method=method, model=Scripted(), samples=1)
    rounds = proposals_of(study)
    assert [len(edges) for edges in rounds] == [5, 5, 2]
    assert len({edge for edges in rounds for edge in edges}) == 12
    assert set(study.graph().edges) == FARM_EDGES


@unprompted
def test_ties_fall_by_the_seed_and_not_by_the_order_of_the_input(method):
    def proposals(names, seed):
        prior = {"default": -50, "confidences": []}
        return proposals_of(Study.create(None, names, method=method, prior=prior, seed=seed))

    names = list(FARM)
    assert proposals(names, 1) == proposals(names[::-1], 1)
    assert proposals(names, 1) != proposals(names, 2)


@each_method
def test_nothing_depends_on_the_truth_of_an_untested_pair(method):
    def session(edges):
        model = Scripted()
        study = Study.create(None, FARM, method=method, model=model, samples=1, per_round=3)
        study.run(KnownGraph(edges), rounds=2)
        return study, (sorted(model.prompts), study.confidences(), study.ask())

    study, seen = session(FARM_EDGES)
    untested = set(study.confidences()) - {result.edge for result in study.results}
    assert len(untested) == 6
    assert session(FARM_EDGES ^ untested)[1] == seen


def reaches(start, kind):
    """Whether any chain of attributes and containers leads to an object of that kind."""
    seen, stack = set(), [start]
    while stack:
        item = stack.pop()
        if isinstance(item, kind):
            return True
        if id(item) not in seen and not isinstance(item, type | ModuleType | FunctionType):
            seen.add(id(item))
            stack += gc.get_referents(item)
    return False


def test_no_judge_selector_or_updater_is_handed_a_way_to_the_true_graph():
    handed = []

    def spy(step):
        def spying(*args):
            handed.append(args)
            return step(*args)

        return spying

    paper = METHODS["igda"]
    spied = Method("spied", paper.belief, *map(spy, (paper.select, paper.update, paper.chat_judge)))
    tool = KnownGraph(FARM_EDGES)
    Study.create(None, FARM, method=spied, model=Scripted(), samples=1).run(tool, rounds=2)

    assert len(handed) >= 8
    assert not reaches(handed, KnownGraph)
    assert reaches([handed, {"control": tool}], KnownGraph)


def test_a_graph_file_shows_the_judge_neither_edges_nor_credit(serve, igda):
    server = serve()
    igda("run", "cancer", "--rounds", 0, "--model", "m", "--base-url", server.url)
    credit = igda("graphs", "cancer", "--json").json
    sent = "".join(request.prompt for request in server.requests)
    assert credit["domain"] in sent
    assert "Korb" in credit["structure"]
    assert "Korb" not in sent


@unprompted
def test_a_batch_by_source_holds_every_open_edge_of_that_source(method):
    study = Study.create(None, FARM, method=method, prior=FARM_PRIOR, batch="source", per_round=1)
    rounds = proposals_of(study)
    assert [len(edges) for edges in rounds] == [3] * 4
    assert sorted(s for edges in rounds for s in {edge.source for edge in edges}) == sorted(FARM)


@unprompted
@pytest.mark.parametrize(("batch", "per_round"), [("edge", 3), ("source", 1)])
def test_what_is_dear_is_left_until_last(method, batch, per_round):
    costs = {"variables": {"rain": 1e6}}
    settings = {"method": method, "batch": batch, "per_round": per_round}
    rounds = proposals_of(Study.create(None, FARM, prior=FARM_PRIOR, costs=costs, **settings))
    assert {edge.source for edge in rounds[-1]} == {"rain"}


def test_an_edges_own_cost_comes_before_its_sources():
    costs = {"variables": {"rain": 1e6}, "edges": [["rain", "pests", 1e-3]]}
    assert Study.create(None, FARM, prior=FARM_PRIOR, costs=costs).ask()[0] == ("rain", "pests")
