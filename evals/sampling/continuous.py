"""Networks of continuous variables with non-linear effects and additive noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from igda.evals.sampling.network import Network, Structure
from igda.graphs.arrays import Floats
from igda.graphs.described import DescribedGraph

Noise = Callable[[np.random.Generator, int], Floats]

# None grows faster than a line, so that tails do not explode down a long chain.
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda x: x,
    "saturation": lambda x: np.tanh(2 * x),
    "threshold": lambda x: np.logaddexp(0, 3 * x),
    "valley": lambda x: np.hypot(1, 2 * x),
    "wave": lambda x: np.sin(2 * x),
}
# Each has mean 0 and variance 1.
NOISES: dict[str, Noise] = {
    "normal": lambda rng, count: rng.normal(size=count),
    "uniform": lambda rng, count: rng.uniform(-np.sqrt(3), np.sqrt(3), count),
    "heavy-tailed": lambda rng, count: rng.laplace(0, np.sqrt(0.5), count),
    "skewed": lambda rng, count: (rng.gamma(4, size=count) - 4) / 2,
}
EFFECT_STRENGTHS = (0.4, 1.2)
INTERACTION_STRENGTHS = (0.0, 0.5)
EXPLAINED_VARIANCE = (0.3, 0.8)
INTERVENTION_MEAN = 1.0
PILOT_ROWS = 10_000


@dataclass(frozen=True)
class Term:
    """A curve of one parent, or the product of curves of two."""

    columns: list[int]
    shapes: list[str]
    offsets: Floats
    weight: float = 1.0

    def __call__(self, causes: Floats) -> Floats:
        product = np.full(len(causes), self.weight)
        for column, shape, offset in zip(self.columns, self.shapes, self.offsets, strict=True):
            product *= SHAPES[shape](causes[:, column] - offset)
        return product


@dataclass(frozen=True)
class Equation:
    terms: Sequence[Term]
    noise: str
    noise_scale: float = 1.0
    intercept: float = 0.0

    def draw(self, causes: Floats, rng: np.random.Generator) -> Floats:
        noise = self.noise_scale * NOISES[self.noise](rng, len(causes))
        return self.intercept + _total(self.terms, causes) + noise

    def force(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.normal(INTERVENTION_MEAN, 1, count)


@dataclass(frozen=True)
class ContinuousNetwork(Network[np.float64]):
    dtype = np.float64


def random_mechanisms(graph: DescribedGraph, seed: int) -> ContinuousNetwork:
    """Random equations over `graph`, in which every edge has an effect.

    Each is scaled on pilot rows to mean 0 and variance 1. Otherwise variance would grow down
    the graph, and a learner could read the causal order from it.
    """
    structure = Structure.of(graph)
    rng = np.random.default_rng(seed)
    pilot = np.zeros((PILOT_ROWS, len(graph.variables)))
    equations = {}
    for node in structure.order:
        causes = pilot[:, structure.parents[node]]
        equations[node] = _random_equation(causes, rng)
        pilot[:, node] = equations[node].draw(causes, rng)
    return ContinuousNetwork(structure, [equations[node] for node in sorted(equations)])


def _random_equation(causes: Floats, rng: np.random.Generator) -> Equation:
    count = causes.shape[1]
    noise = str(rng.choice(list(NOISES)))
    if count == 0:
        return Equation([], noise)

    def term(columns: list[int], shapes: list[str], strengths: tuple[float, float]) -> Term:
        unscaled = Term(columns, shapes, offsets=rng.uniform(-1, 1, len(columns)))
        weight = rng.choice([-1, 1]) * rng.uniform(*strengths)
        return replace(unscaled, weight=weight / unscaled(causes).std())

    shapes = rng.choice(list(SHAPES), count).tolist()
    pairs = rng.permutation(count)[: count - count % 2].reshape(-1, 2).tolist()
    terms = [
        *(term([column], [shape], EFFECT_STRENGTHS) for column, shape in enumerate(shapes)),
        *(term(pair, ["saturation", "saturation"], INTERACTION_STRENGTHS) for pair in pairs),
    ]
    signal = _total(terms, causes)
    explained = rng.uniform(*EXPLAINED_VARIANCE)
    scale = np.sqrt(explained) / signal.std()
    return Equation(
        [replace(term, weight=scale * term.weight) for term in terms],
        noise,
        noise_scale=np.sqrt(1 - explained),
        intercept=-scale * signal.mean(),
    )


def _total(terms: Sequence[Term], causes: Floats) -> Floats:
    return sum((term(causes) for term in terms), start=np.zeros(len(causes)))
