from itertools import permutations, product

import numpy as np
import pytest

from igda.graphs.perturbations import Reading, Trial
from igda.graphs.perturbations.inference import as_screen
from igda.graphs.perturbations.sampler import ABSENT, Noise, Rules, Tally, sweep
from igda.graphs.perturbations.spreading import no_wiring

PAIRS = list(permutations(range(3), 2))
CODES = {
    ".": Reading.UNCHANGED,
    "x": Reading.CHANGED,
    "?": Reading.NOT_READ,
    "+": Reading.UP,
    "-": Reading.DOWN,
}


def trial(variable, marks, held=()):
    return Trial(variable, 1, held, np.array([CODES[mark] for mark in marks], dtype=np.int8))


def some_rules(allowed, noise):
    rng = np.random.default_rng(0)
    odds = rng.uniform(0.03, 0.3, (3, 3, 4)) * allowed[..., None]
    return Rules(odds, rng.normal(1, 1, (3, 2, 2)), -0.7, noise)


def sampled(rules, trials, sweeps=20_000):
    screen, rng = as_screen(3, trials), np.random.default_rng(0)
    forms, wiring = np.full((3, 3), ABSENT, np.int8), no_wiring(3, screen.setups.free.shape[1])
    chances, tally = np.zeros((3, 3, 2)), Tally.empty(3)
    for _ in range(sweeps):
        sweep(forms, wiring, screen, rules, tally, chances, rng)
    return chances / sweeps


def pass_chance(rules, graph, edge, perturbed):
    causes = sum(target == edge[1] for _, target in graph)
    log_odds = rules.pass_log_odds[edge[1], graph[edge] % 2, int(edge[0] == perturbed)]
    return 1 / (1 + np.exp(-log_odds - rules.dilution * np.log(causes)))


def unsigned_likelihood(rules, graph, seen):
    """Summed over every set of edges that may have passed the change on."""
    total = 0
    chances = [pass_chance(rules, graph, edge, seen.variable) for edge in graph]
    for passed in product([False, True], repeat=len(graph)):
        weight = np.prod([c if p else 1 - c for c, p in zip(chances, passed, strict=True)])
        moved = {seen.variable}
        for _ in range(2):
            reached = {t for (s, t), p in zip(graph, passed, strict=True) if p and s in moved}
            moved |= reached - set(seen.held)
        for variable, reading in enumerate(seen.readings):
            if reading != Reading.NOT_READ:
                changed = 1 - rules.noise.missed if variable in moved else rules.noise.invented
                weight *= changed if reading else 1 - changed
        total += weight
    return total


def signed_likelihood(rules, graph, seen):
    """For readings that are all right, with no cycle: a product over the targets."""
    moves = np.where(seen.readings == Reading.NOT_READ, 0, seen.readings)
    moves[seen.variable] = seen.direction
    total = 1
    for target in np.flatnonzero(seen.readings != Reading.NOT_READ):
        edges = [edge for edge in graph if edge[1] == target and moves[edge[0]]]
        chances = np.array([pass_chance(rules, graph, edge, seen.variable) for edge in edges])
        if not moves[target]:
            total *= np.prod(1 - chances)
            continue
        if not edges:
            return 0
        agrees = [moves[e[0]] * (1 if graph[e] < 2 else -1) == moves[target] for e in edges]
        share, contrary = chances @ agrees / chances.sum(), rules.noise.contrary
        total *= (1 - np.prod(1 - chances)) * (share * (1 - contrary) + (1 - share) * contrary)
    return total


def enumerated(rules, trials, likelihood, forms, odds):
    pairs = [pair for pair in PAIRS if odds[pair].any()]
    chances, total = np.zeros((3, 3, 2)), 0
    for choice in product([ABSENT, *forms], repeat=len(pairs)):
        graph = {pair: form for pair, form in zip(pairs, choice, strict=True) if form != ABSENT}
        weight = np.prod([odds[edge][form] for edge, form in graph.items()])
        weight *= np.prod([likelihood(rules, graph, seen) for seen in trials])
        total += weight
        for edge, form in graph.items():
            chances[edge][form // 2] += weight
    return chances / total


def test_it_matches_enumeration_with_cycles_holds_gaps_and_disagreeing_repeats():
    rules = some_rules(~np.eye(3, dtype=bool), Noise(0.1, 0.05, 0.1))
    trials = [
        trial(0, "?xx"),
        trial(0, "?.x"),
        trial(0, "??.", held=(1,)),
        trial(1, "x?x"),
        trial(2, "x??"),
    ]
    either_sign = rules.odds[..., :2] + rules.odds[..., 2:]
    exact = enumerated(rules, trials, unsigned_likelihood, range(2), either_sign).sum(axis=-1)
    assert sampled(rules, trials).sum(axis=-1) == pytest.approx(exact, abs=0.015)


def test_it_matches_enumeration_of_signs_without_a_cycle():
    rules = some_rules(np.triu(np.ones((3, 3), bool), 1), Noise(1e-5, 1e-5, 0.1))
    trials = [trial(0, "?+-"), trial(0, "?++"), trial(1, ".?-"), trial(0, "?..")]
    exact = enumerated(rules, trials, signed_likelihood, range(4), rules.odds)
    assert sampled(rules, trials) == pytest.approx(exact, abs=0.015)


def test_overwhelming_evidence_from_hundreds_of_trials_does_not_overflow():
    rules = some_rules(~np.eye(3, dtype=bool), Noise(0.01, 0.001, 0.01))
    trials = [trial(0, "?+-"), trial(1, ".?-"), trial(0, "??.", held=(1,)), trial(2, "..?")] * 150
    chances = sampled(rules, trials, sweeps=200)
    expected = np.zeros((3, 3, 2))
    expected[0, 1, 0] = expected[1, 2, 1] = 1
    assert chances == pytest.approx(expected, abs=0.05)
