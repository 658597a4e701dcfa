"""Which perturbations to do next, and why."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from igda.graphs.arrays import Floats
from igda.graphs.perturbations.posterior import Posterior
from igda.graphs.perturbations.spreading import Design
from igda.graphs.perturbations.trials import Lab, Reading, Trial
from igda.graphs.perturbations.worth import Rehearsal

HOLD_CHOICES = 12
"""How many variables are tried as the next one to hold, for each that is perturbed."""
SHORTLIST = 8
"""How many experiments stay in the running for each place in the batch."""
# A real system tends to fail the same way twice, which the belief takes for fresh evidence.
WORTH_OF_REPEAT = 0.1
WORTH_OF_SAME_VARIABLE = 0.9
LEAST_WORTH = 0.002
"""Below this, an experiment is not proposed. Settling one even bet is worth 0.25."""
LEAST_CHANCE = 0.25
"""A response that is less likely than this goes unmentioned."""
EDGES_NAMED = 3
_FREE = 1e-9
"""Stands in for no cost, so that worth still decides among free experiments."""


class Response(NamedTuple):
    variable: int
    chance: float
    direction: int
    """1 or -1, or 0 if it could well go either way."""


class Proposal(NamedTuple):
    variable: int
    direction: int
    held: tuple[int, ...]
    expected: list[Response]
    """Likeliest first."""
    settles: list[tuple[int, int]]
    """The edges whose doubt it lessens most, best first."""
    worth: float


def propose(
    posterior: Posterior,
    count: int,
    hold: int,
    lab: Lab,
    trials: Sequence[Trial],
    seed: int,
    failed: Collection[Design] = (),
    stakes: Floats | float = 1,
    budget: float = np.inf,
) -> list[Proposal]:
    """The experiments that remove most doubt for their cost, each given those before it.

    There are fewer than `count` if no more are worth doing. None of the `failed` is among them,
    and together they cost at most `budget`. `stakes` is how much each edge's doubt counts.
    """
    if count < 1 or not lab.can_perturb.any() or not lab.can_read.any():
        return []
    rng = np.random.default_rng(seed)
    rehearsal = Rehearsal(posterior, lab.can_read, stakes, rng)
    history = _History(trials, lab, failed)
    designs, worth = _candidates(posterior.probabilities, hold, lab, rehearsal, history)
    proposals: list[Proposal] = []
    while True:
        costs = _costs(designs, lab)
        worth = worth * history.freshness(designs) * (costs <= budget + _FREE)
        order = np.argsort(-worth / np.maximum(costs, _FREE), kind="stable")
        order = order[worth[order] >= LEAST_WORTH][: SHORTLIST * max(count, 4)]
        if not order.size:
            return proposals
        (variable, held), *designs = (designs[index] for index in order)
        direction = int(lab.directions[variable])
        expected = _expected(posterior, variable, direction, held, rng)
        proposals.append(
            Proposal(
                variable,
                direction,
                held,
                [response for response in expected if lab.can_read[response.variable]],
                _foremost(rehearsal.choose((variable, held))),
                float(worth[order[0]]),
            )
        )
        if len(proposals) == count or not designs:
            return proposals
        history.add((variable, held))
        budget -= costs[order[0]]
        worth = rehearsal.worth(designs)


class _History:
    """How often each experiment was done. One that read only some variables counts in part."""

    def __init__(self, trials: Sequence[Trial], lab: Lab, failed: Collection[Design]) -> None:
        self._designs = defaultdict(float, dict.fromkeys(failed, np.inf))
        self._variables: defaultdict[int, float] = defaultdict(float)
        for trial in trials:
            readable = lab.can_read.copy()
            readable[[trial.variable, *trial.held]] = False
            read = np.count_nonzero(trial.readings[readable] != Reading.NOT_READ)
            # Even an empty one counts a little, or it would be proposed for ever.
            self.add((trial.variable, tuple(sorted(trial.held))), (read + 1) / (readable.sum() + 1))

    def add(self, design: Design, share: float = 1) -> None:
        self._designs[design] += share
        self._variables[design[0]] += share

    def freshness(self, designs: list[Design]) -> Floats:
        repeats, alike = np.array([(self._designs[d], self._variables[d[0]]) for d in designs]).T
        return np.asarray(WORTH_OF_REPEAT**repeats * WORTH_OF_SAME_VARIABLE**alike)


def _candidates(
    p: Floats, hold: int, lab: Lab, rehearsal: Rehearsal, history: _History
) -> tuple[list[Design], Floats]:
    """Experiments and their worth. Each variable's held set grows by one, while that helps."""
    # Holding matters for a variable that the change reaches early, and that would pass it on.
    promise = (p + 0.3 * np.minimum(p @ p, 1)) * np.minimum(p.sum(axis=1), 1) * lab.can_hold
    np.fill_diagonal(promise, 0)
    growing: list[Design] = [(each, ()) for each in np.flatnonzero(lab.can_perturb).tolist()]
    designs, worths = list(growing), [rehearsal.worth(growing)]
    record = np.zeros(len(p))
    for _ in range(hold):
        larger = [
            (variable, tuple(sorted((*held, other))))
            for variable, held in growing
            for other in np.argsort(-promise[variable])[: HOLD_CHOICES + len(held)].tolist()
            if promise[variable, other] > 0 and other not in held
        ]
        if not larger:
            break
        designs += larger
        worths.append(rehearsal.worth(larger))
        value = worths[-1] * history.freshness(larger) / np.maximum(_costs(larger, lab), _FREE)
        best = {}
        for design, each in zip(larger, value, strict=True):
            if each > record[design[0]]:
                record[design[0]], best[design[0]] = each, design
        growing = list(best.values())
    return designs, np.concatenate(worths)


def _costs(designs: list[Design], lab: Lab) -> Floats:
    if lab.costs is None:
        return np.ones(len(designs))
    return np.array([lab.costs[[variable, *held]].sum() for variable, held in designs])


def _foremost(by_edge: Floats) -> list[tuple[int, int]]:
    order = np.argsort(-by_edge, axis=None)[:EDGES_NAMED].tolist()
    return [divmod(at, len(by_edge)) for at in order if by_edge.flat[at] > by_edge.max() / 5]


def _expected(
    posterior: Posterior,
    variable: int,
    direction: int,
    held: tuple[int, ...],
    rng: np.random.Generator,
) -> list[Response]:
    """What moves, over all sampled graphs. A variable goes the way of its shortest path."""
    edges = posterior.edges
    chance = np.where(edges["source"] == variable, edges["passes_first"], edges["passes"])
    edges = edges[(rng.random(len(edges)) < chance) & ~np.isin(edges["target"], held)]
    graphs, sources, targets = (edges[name].astype(int) for name in ("graph", "source", "target"))
    moves = np.zeros((posterior.graph_count, len(posterior.probabilities)), dtype=np.int8)
    moves[:, variable] = direction
    while (acts := (moves[graphs, sources] != 0) & (moves[graphs, targets] == 0)).any():
        pushes = moves[graphs[acts], sources[acts]] * edges["sign"][acts]
        moves[graphs[acts], targets[acts]] = pushes
    moves[:, variable] = 0
    chances, leanings = np.abs(moves).mean(axis=0), moves.mean(axis=0)
    directions = np.sign(leanings) * (np.abs(leanings) > chances / 2)
    return [
        Response(each, float(chances[each]), int(directions[each]))
        for each in np.argsort(-chances, kind="stable").tolist()
        if chances[each] >= LEAST_CHANCE
    ]
