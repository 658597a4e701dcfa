from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import chi2_contingency, ks_2samp

from igda.evals.sampling import random_mechanisms, random_tables
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError

either_kind = pytest.mark.parametrize("build", [random_tables, random_mechanisms])


def graph_of(names, edges):
    return DescribedGraph(variables=[{"name": name} for name in names], edges=edges)


# Listed against the causal order: a → b → c, and d alone.
CHAIN = graph_of("cbad", [("a", "b"), ("b", "c")])
C, B, A, D = range(4)


def dependent(first, second):
    def binned(values):
        if values.dtype.kind == "f":
            return np.digitize(values, np.quantile(values, np.arange(1, 6) / 6))
        return values

    counts = np.zeros((binned(first).max() + 1, binned(second).max() + 1))
    np.add.at(counts, (binned(first), binned(second)), 1)
    return chi2_contingency(counts).pvalue < 1e-4


@either_kind
def test_seeds_fix_the_network_and_its_rows(build):
    def rows(seed):
        return build(CHAIN, seed).sample(50, np.random.default_rng(0))

    assert rows(1).shape == (50, 4)
    assert np.array_equal(rows(1), rows(1))
    assert not np.array_equal(rows(1), rows(2))


@either_kind
@pytest.mark.parametrize("seed", range(5))
def test_an_intervention_cuts_the_parents_and_reaches_the_children(build, seed):
    network, rng = build(CHAIN, seed), np.random.default_rng(seed)
    seen, forced = network.sample(5_000, rng), network.sample(5_000, rng, intervene=B)
    assert dependent(seen[:, A], seen[:, B])
    assert not dependent(seen[:, A], seen[:, D])
    assert not dependent(forced[:, A], forced[:, B])
    assert dependent(forced[:, B], forced[:, C])
    assert ks_2samp(seen[:, A], forced[:, A], method="asymp").pvalue > 1e-4


@either_kind
def test_each_of_twenty_parents_has_an_effect(build):
    parents = [f"p{number}" for number in range(20)]
    graph = graph_of([*parents, "child"], [(parent, "child") for parent in parents])
    rows = build(graph, 0).sample(50_000, np.random.default_rng(0))
    for parent in range(20):
        assert dependent(rows[:, parent], rows[:, -1])


def test_a_forced_category_is_uniform():
    network = random_tables(CHAIN, 3)
    forced = network.sample(20_000, np.random.default_rng(0), intervene=B)[:, B]
    count = network.categories[B]
    assert np.bincount(forced) / len(forced) == pytest.approx([1 / count] * count, abs=0.02)


def test_variance_does_not_grow_down_a_chain():
    names = [f"v{number}" for number in range(30)]
    graph = graph_of(names, list(pairwise(names)))
    rows = random_mechanisms(graph, 0).sample(20_000, np.random.default_rng(1))
    assert rows.std(axis=0) == pytest.approx(1, abs=0.05)
    assert rows.mean(axis=0) == pytest.approx(0, abs=0.05)


def test_some_continuous_effects_are_far_from_linear():
    def missed_by_a_line(seed):
        rows = random_mechanisms(CHAIN, seed).sample(2_000, np.random.default_rng(0))
        line, curve = (np.polyfit(rows[:, A], rows[:, B], n, full=True)[1][0] for n in (1, 7))
        return 1 - curve / line

    missed = [missed_by_a_line(seed) for seed in range(15)]
    assert min(missed) < 0.05
    assert max(missed) > 0.3


def test_a_sampler_gives_a_target_the_same_rows_in_any_order():
    network = random_tables(CHAIN, 0)
    first, second = network.sampler(7), network.sampler(7)
    first(30, A)
    rows = first(30, B)
    assert np.array_equal(rows, second(30, B))
    assert not np.array_equal(rows, second(30, B))


@either_kind
def test_a_cycle_is_named(build):
    with pytest.raises(IgdaError, match="cycle: a → b → a"):
        build(graph_of("ab", [("a", "b"), ("b", "a")]), 0)


@pytest.mark.parametrize("position", [-1, 4])
def test_an_intervention_needs_a_variable(position):
    with pytest.raises(IgdaError, match="use 0 to 3"):
        random_tables(CHAIN, 0).sample(1, np.random.default_rng(0), intervene=position)
