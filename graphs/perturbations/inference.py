"""From a first guess and trials to a posterior."""

from collections.abc import Callable, Sequence

import numpy as np

from igda.graphs.arrays import Floats, Mask, off_diagonal, sigmoid
from igda.graphs.experiments import MAX_PERTURBED_VARIABLES
from igda.graphs.perturbations.learning import (
    WEAK_SHARE,
    FirstGuess,
    Passing,
    drawn_masking,
    learnt_noise,
)
from igda.graphs.perturbations.posterior import SAMPLED_EDGE, Edges, Posterior
from igda.graphs.perturbations.sampler import (
    ABSENT,
    STRENGTHS,
    Noise,
    Rules,
    Screen,
    Tally,
    sweep,
)
from igda.graphs.perturbations.spreading import connect, no_wiring, setups
from igda.graphs.perturbations.trials import Reading, Trial

WARMING_STEPS, KEPT_STEPS = 14, 28
EFFORTS = {60: (4, 3), 150: (3, 2), MAX_PERTURBED_VARIABLES: (2, 1)}
"""Up to each size: the chains, and the sweeps in a step. The rules are learnt after each step."""
FIRST_NOISE = 0.1
"""A chain starts out doubting the readings this much, so that it does not stick where it began."""
LEAST_DOUBT = 1e-6
"""Readings can be wrong, so they never make an edge certain."""


def infer(
    prior: Floats,
    activating: Floats,
    trials: Sequence[Trial],
    seed: int,
    progress: Callable[[int, int], None] | None = None,
    tested: Floats | None = None,
) -> Posterior:
    """The belief after the trials. The same arguments give the same answer.

    `prior` is each edge's probability, and `activating` the chance that it is positive if it
    exists; in both, 0 and 1 are certain. `tested` is the part of the prior's log-odds that comes
    from each pair's own edge results, which stands however little the rest is trusted. `progress`
    is told how many steps are done, and of how many.
    """
    size, steps = len(prior), WARMING_STEPS + KEPT_STEPS
    if size > MAX_PERTURBED_VARIABLES:
        raise ValueError(
            f"Perturbations work on up to {MAX_PERTURBED_VARIABLES} variables, not {size}."
        )
    chains, sweeps = next(effort for most, effort in EFFORTS.items() if size <= most)
    prior = prior * off_diagonal(size)
    screen, rng = as_screen(size, trials), np.random.default_rng(seed)
    chances = np.zeros((2, size, size))
    graphs: list[Edges] = []
    noises = []
    for index in range(chains):
        guess = FirstGuess(prior, activating, np.zeros_like(prior) if tested is None else tested)
        chain = _Chain(guess, screen, rng)
        for step in range(steps):
            if step < WARMING_STEPS:
                chain.step(sweeps, least_noise=FIRST_NOISE * (1 - step / WARMING_STEPS) ** 2)
            else:
                chances += chain.step(sweeps, graphs=graphs) / (chains * KEPT_STEPS)
                noises.append(chain.noise)
            if progress:
                progress(index * steps + step + 1, chains * steps)
    p = chances.sum(axis=0)
    positive = np.divide(chances[0], p, out=activating.astype(float), where=p > 0)
    edges = np.concatenate(graphs)
    edges["graph"] = np.repeat(np.arange(len(graphs)), [len(graph) for graph in graphs])
    missed, invented, _ = np.mean(noises, axis=0).tolist()
    return Posterior(
        _stored(p if trials else prior, prior),
        _stored(positive if trials else activating, activating),
        len(graphs),
        edges,
        missed,
        invented,
    )


def as_screen(size: int, trials: Sequence[Trial]) -> Screen:
    readings = np.empty((size, len(trials)), dtype=np.int8)
    for index, trial in enumerate(trials):
        readings[:, index] = trial.readings
        readings[[trial.variable, *trial.held], index] = Reading.NOT_READ
    perturbed = np.array([trial.variable for trial in trials], dtype=int)
    directions = np.where(np.abs(readings) == 1, readings, 0).astype(np.int8)
    directions[perturbed, np.arange(len(trials))] = [trial.direction for trial in trials]
    designs = [(trial.variable, trial.held) for trial in trials]
    return Screen(setups(size, designs), perturbed, readings, directions)


def _stored(chances: Floats, prior: Floats) -> Floats:
    """As precise as they are saved, so that a posterior is the same when it is read back."""
    kept = np.where((prior == 0) | (prior == 1), prior, chances.clip(LEAST_DOUBT, 1 - LEAST_DOUBT))
    return kept.astype(np.float32).astype(float)


class _Chain:
    """Draws the graph and the rules in turn.

    The sampler knows only the edges that can show. No reading bears on those that never do, so
    they are drawn here, from the first guess alone.
    """

    def __init__(self, guess: FirstGuess, screen: Screen, rng: np.random.Generator) -> None:
        size, words = screen.setups.free.shape
        self._guess, self._passing, self._screen, self._rng = guess, Passing(size), screen, rng
        self.noise = Noise(FIRST_NOISE, FIRST_NOISE, FIRST_NOISE)
        strong = 1 + STRENGTHS * (guess.activating() < 0.5)
        self._forms = np.where(guess.edges() > 0.5, strong, ABSENT).astype(np.int8)
        self._wiring = no_wiring(size, words)
        for source, target in np.argwhere(self._forms != ABSENT):
            connect(self._wiring, source, target)
            self._wiring.passing[source, target] = screen.setups.free[target]

    def step(
        self, sweeps: int, least_noise: float = 0, graphs: list[Edges] | None = None
    ) -> Floats:
        """Returns each edge's chance of activating, and of inhibiting. Adds to `graphs`."""
        p, activating = self._guess.edges(), self._guess.activating()
        signs = np.array([activating, 1 - activating])
        usual = self._passing.masking(p.sum(axis=0))
        masking = drawn_masking(usual, p, self._forms != ABSENT, self._rng)
        shows = p * (1 - masking)
        hidden = (p - shows) / (1 - shows)
        odds = np.multiply.outer(np.moveaxis(signs * shows / (1 - shows), 0, -1), _STRENGTH_SHARES)
        rules = Rules(
            np.ascontiguousarray(odds).reshape(*p.shape, -1),
            self._passing.log_odds(),
            self._passing.dilution(),
            Noise(*(max(rate, least_noise) for rate in self.noise)),
        )
        shown = np.zeros((*p.shape, 2))
        for _ in range(sweeps):
            tally = Tally.empty(len(p))
            sweep(self._forms, self._wiring, self._screen, rules, tally, shown, self._rng)
            if graphs is not None:
                present = (self._forms != ABSENT) | (self._rng.random(p.shape) < hidden)
                graphs.append(self._sampled(present, activating, rules))

        inhibits = self._forms >= STRENGTHS
        showing = self._forms != ABSENT
        self._guess.learn(showing & ~inhibits, inhibits, masking, self._rng)
        self._passing.learn(showing.sum(axis=0), tally, self._rng)
        self.noise = learnt_noise(tally, self._rng)
        by_sign = np.moveaxis(shown, -1, 0) / sweeps
        return np.asarray(by_sign + (1 - by_sign.sum(axis=0)) * hidden * signs)

    def _sampled(self, present: Mask, activating: Floats, rules: Rules) -> Edges:
        sources, targets = np.nonzero(present)
        forms = self._forms[sources, targets]
        shows = forms != ABSENT
        causes = np.maximum(np.bincount(targets, shows)[targets], 1)
        log_odds = rules.pass_log_odds[targets, forms % STRENGTHS].T
        guessed = self._rng.random(len(forms)) < activating[sources, targets]
        edges = np.empty(len(forms), dtype=SAMPLED_EDGE)
        edges["source"], edges["target"] = sources, targets
        edges["sign"] = np.where(np.where(shows, forms < STRENGTHS, guessed), 1, -1)
        passes = shows * sigmoid(log_odds + rules.dilution * np.log(causes))
        edges["passes"], edges["passes_first"] = passes
        return edges


_STRENGTH_SHARES = np.array([WEAK_SHARE, 1 - WEAK_SHARE])
