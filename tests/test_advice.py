"""What `status` and `--target` say, with judges and graphs that could mislead them."""

import numpy as np
import pytest

from igda import KnownGraph, Study, bundled
from igda.evals import cases
from igda.evals.bench import advice
from igda.graphs.priors import Prior
from igda.graphs.variables import Variable


def study_of(variables, listed, confidence=90, default=-98, **settings):
    prior = Prior(default=default, confidences=[(*edge, confidence) for edge in listed])
    return Study.create(None, variables, prior=prior, **settings)


def real_f1(study, edges):
    return KnownGraph(edges).score(study.graph().edges).f1


@pytest.mark.parametrize("seed", range(3))
def test_confirming_a_judges_yeses_leaves_its_noes_in_doubt(seed):
    graph = cases.made_up("sparse", 30, f"test {seed}")
    listed = graph.edges[::3]
    study = study_of(graph.variables, listed, per_round=40)
    study.tell(dict.fromkeys(listed, True))
    assert study.status().expected.f1.holds(real_f1(study, graph.edges))
    study.run(KnownGraph(graph.edges), target=0.9)
    assert real_f1(study, graph.edges) >= 0.8


def test_a_judge_that_is_right_is_believed_after_few_tests():
    graph = bundled.graph("asphyxia")
    study = study_of(graph.variables, graph.edges, confidence=98)
    study.run(KnownGraph(graph.edges), target=0.9)
    assert len(study.results) < 0.25 * 20 * 19


@pytest.mark.parametrize("name", ["asia", "sachs", "alarm"])
@pytest.mark.parametrize("answer", [-98, -90, -79, -50])
def test_a_judge_that_says_no_to_everything_gives_no_edge(name, answer):
    assert not study_of(bundled.graph(name).variables, [], default=answer).graph().edges


def test_an_empty_graph_is_reached_without_testing_every_pair():
    study = study_of([f"v{at}" for at in range(12)], [])
    study.run(KnownGraph([]), target=0.9)
    assert len(study.results) < 0.8 * 12 * 11
    assert not study.graph().edges


@pytest.mark.parametrize("judge", ["partly known", "incomplete", "erratic", "overconfident"])
def test_a_hub_does_not_pass_for_a_dense_graph(judge):
    graph = cases.made_up("sparse", 20, "test")
    hub, *others = graph.names
    edges = {*graph.edges, *((hub, other) for other in others[:15])}
    prior = cases.as_prior(cases.simulated_answers(judge, graph), graph)
    study = Study.create(None, graph.variables, prior=prior)
    before = real_f1(study, edges)
    study.tell({(hub, other): (hub, other) in edges for other in others})
    assert real_f1(study, edges) > before + 0.05


def test_a_variable_that_the_judge_missed_changes_little_about_the_others():
    graph = bundled.graph("tillage_runoff")
    prior = bundled.prior_file("simulated", graph.name)
    edges = [
        len(Study.create(None, variables, prior=prior).graph().edges)
        for variables in (graph.variables, [*graph.variables, Variable(name="wind")])
    ]
    assert edges[1] == pytest.approx(edges[0], rel=0.2)


def test_a_likely_cycle_of_three_is_kept():
    cycle = {("a", "b"), ("b", "c"), ("c", "a")}
    assert set(study_of(["a", "b", "c"], cycle).graph().edges) == cycle


@pytest.mark.parametrize("kind", ["edge", "perturbation"])
def test_the_outlook_counts_the_edges_that_the_probabilities_imply(kind):
    graph = bundled.graph("arctic")
    prior = bundled.prior_file("strong", "arctic")
    study = Study.create(None, graph.variables, prior=prior, experiments=kind)
    study.run(KnownGraph(graph.edges), rounds=2)
    p, predicted, expected = study.probabilities(), study.graph().edges, study.status().expected
    missed = sum(chance for edge, chance in p.items() if edge not in predicted)
    assert expected.missed.mean == pytest.approx(missed, abs=0.05)
    assert expected.false.mean == pytest.approx(sum(1 - p[edge] for edge in predicted), abs=0.05)


@pytest.mark.parametrize("judge", ["incomplete", "erratic", "overconfident", "reversed", "useless"])
def test_the_interval_holds_the_real_f1_for_each_kind_of_judge(judge):
    held = []
    for shape in ("sparse", "dense", "hubs", "isolated"):
        graph = cases.made_up(shape, 10, "test")
        prior = cases.as_prior(cases.simulated_answers(judge, graph), graph)
        held += advice.measure(advice.Case(judge, shape, graph, prior, 0, "edge")).held
    assert np.mean(held) >= 0.8
