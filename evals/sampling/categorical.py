"""Networks of categorical variables, whose values are 0, 1, 2 and so on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from igda.evals.sampling.network import Network, Structure
from igda.graphs.arrays import Floats, Ints
from igda.graphs.described import DescribedGraph

FEWEST_CATEGORIES, MOST_CATEGORIES = 2, 4
BASELINE_SPREAD = 0.5
# Root mean squares of the logits that one parent, or one pair of parents, adds.
EFFECT_STRENGTHS = (0.4, 1.2)
INTERACTION_STRENGTHS = (0.0, 0.5)


@dataclass(frozen=True)
class CategoricalMechanism(ABC):
    categories: int

    @abstractmethod
    def probabilities(self, causes: Ints) -> Floats:
        """A distribution over the categories for each row of `causes`."""

    def draw(self, causes: Ints, rng: np.random.Generator) -> Ints:
        bounds = self.probabilities(causes).cumsum(axis=1)[:, :-1]
        values: Ints = (rng.random((len(causes), 1)) >= bounds).sum(axis=1)
        return values

    def force(self, count: int, rng: np.random.Generator) -> Ints:
        return rng.integers(self.categories, size=count)


@dataclass(frozen=True)
class FullTable(CategoricalMechanism):
    table: Floats
    """An axis for each parent, then one for the variable itself."""

    def probabilities(self, causes: Ints) -> Floats:
        return np.broadcast_to(self.table[tuple(causes.T)], (len(causes), self.categories))


@dataclass(frozen=True)
class FactoredTable(CategoricalMechanism):
    """A table kept as a sum of logits, since a full one grows exponentially with the parents."""

    terms: Sequence[tuple[list[int], Floats]]
    """Some columns of the causes, and the logits that their values add."""

    def probabilities(self, causes: Ints) -> Floats:
        total = np.zeros((len(causes), self.categories))
        for columns, logits in self.terms:
            total += logits[tuple(causes[:, columns].T)]
        shares: Floats = np.exp(total - total.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares


@dataclass(frozen=True)
class CategoricalNetwork(Network[np.int_]):
    mechanisms: Sequence[CategoricalMechanism]
    dtype = np.int_

    @property
    def categories(self) -> list[int]:
        """How many values each variable takes."""
        return [mechanism.categories for mechanism in self.mechanisms]


def random_tables(graph: DescribedGraph, seed: int) -> CategoricalNetwork:
    """Random conditional distributions over `graph`, in which every edge has an effect."""
    structure = Structure.of(graph)
    rng = np.random.default_rng(seed)
    categories = rng.integers(FEWEST_CATEGORIES, MOST_CATEGORIES + 1, len(graph.variables))
    tables = [
        _random_table(int(categories[node]), categories[parents], rng)
        for node, parents in enumerate(structure.parents)
    ]
    return CategoricalNetwork(structure, tables)


def _random_table(categories: int, of_parents: Ints, rng: np.random.Generator) -> FactoredTable:
    count = len(of_parents)
    # Many parents at full strength would make their child all but deterministic.
    damping = min(1.0, np.sqrt(3 / max(count, 1)))

    def term(columns: list[int], strengths: tuple[float, float]) -> tuple[list[int], Floats]:
        pattern = _contrast([*of_parents[columns], categories], rng)
        return columns, damping * rng.uniform(*strengths) * pattern

    pairs = rng.permutation(count)[: count - count % 2].reshape(-1, 2).tolist()
    terms = [
        ([], rng.normal(0, BASELINE_SPREAD, categories)),
        *(term([column], EFFECT_STRENGTHS) for column in range(count)),
        *(term(pair, INTERACTION_STRENGTHS) for pair in pairs),
    ]
    return FactoredTable(categories, terms)


def _contrast(shape: Sequence[int], rng: np.random.Generator) -> Floats:
    """Logits of unit size, centred along every axis so that no other term can cancel them."""
    logits = rng.normal(size=shape)
    for axis in range(len(shape)):
        logits -= logits.mean(axis=axis, keepdims=True)
    return logits / float(logits.std())
