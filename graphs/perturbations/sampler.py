"""A Gibbs sampler over signed graphs, one variable's causes at a time.

In each trial, each edge either would or would not pass a change on, and what moves is what such
edges reach from the perturbed variable. Given those facts for every other edge, a trial says one
thing about a target: how much better its readings fit if the target responds. So the target's
causes can be drawn with their own passing summed out, in cycles too, and two responders can never
explain each other.

Directions are weighed at the target alone, against those read for the causes that moved without it.
That is exact when there is no cycle and the causes were read rightly, and close otherwise.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from igda.graphs.arrays import Floats, Ints
from igda.graphs.perturbations.spreading import (
    ONE,
    WORD,
    Bits,
    Setups,
    Wiring,
    connect,
    disconnect,
    has,
    lowest,
    reached_without,
    spread,
)
from igda.graphs.perturbations.trials import Codes, Reading

STRENGTHS = 2
"""An edge is weak or strong, in every trial alike."""
FORMS = 2 * STRENGTHS
"""An edge's form is its strength, plus `STRENGTHS` if it inhibits."""
ABSENT = -1
DRAWS_PER_TARGET = 3

# How a cause moved: the readings DOWN and UP plus one, with an unknown direction between them.
_DOWN, _UNSIGNED, _UP, _PERTURBED = range(4)
_NOT_READ = int(Reading.NOT_READ)
_MOST_LOG_ODDS = 50.0
_HUGE = 1e100


class Screen(NamedTuple):
    """All trials. Arrays are by variable, then trial."""

    setups: Setups
    perturbed: Ints
    """By trial."""
    readings: Codes
    directions: Codes
    """1 or -1 where a variable is known to have moved that way, or else 0."""


class Noise(NamedTuple):
    """The chances that a reading misses a change, invents one, or goes against its causes."""

    missed: float
    invented: float
    contrary: float


class Rules(NamedTuple):
    """Everything but the graph, which stays fixed through a sweep."""

    odds: Floats
    """Of each edge in each form against no edge, by source, target and form."""
    pass_log_odds: Floats
    """By target, strength, and whether the source is itself perturbed."""
    dilution: float
    """Added to those, times the logarithm of the target's number of causes."""
    noise: Noise


class Tally(NamedTuple):
    """What a sweep saw, to learn the rules from. The last axis is no, then yes."""

    passed: Floats
    """By target, strength, and whether the source is itself perturbed."""
    read_changed: Floats
    """By whether the variable moved."""
    contrary: Floats

    @classmethod
    def empty(cls, size: int) -> Self:
        return cls(np.zeros((size, STRENGTHS, 2, 2)), np.zeros((2, 2)), np.zeros(2))


class _Pull(NamedTuple):
    """What some causes do to their target in each trial."""

    silence: Floats
    """The chance that none passes a change on."""
    total: Floats
    agreeing: Floats
    """Their summed weights: of all, and of those that push the way the target was read."""


@njit(cache=True)
def sweep(
    forms: Codes,
    wiring: Wiring,
    screen: Screen,
    rules: Rules,
    tally: Tally,
    chances: Floats,
    rng: np.random.Generator,
) -> None:
    """Redraw every variable's causes. Adds each edge's chance to `chances`, by sign."""
    evidence: Floats = np.zeros(screen.readings.shape)
    if_changed = np.log((1 - rules.noise.missed) / rules.noise.invented)
    if_unchanged = np.log(rules.noise.missed / (1 - rules.noise.invented))
    for variable in range(len(forms)):
        for trial in range(evidence.shape[1]):
            reading = screen.readings[variable, trial]
            if reading != _NOT_READ:
                evidence[variable, trial] = if_changed if reading else if_unchanged
    for target in range(len(forms)):
        moved = reached_without(target, screen.setups.perturbed, wiring)
        for variable in range(len(forms)):
            for word in range(moved.shape[1]):
                moved[variable, word] &= screen.setups.free[target, word]
        fit = _fit_of_responding(target, moved, wiring, screen.setups.free, evidence)
        for _ in range(DRAWS_PER_TARGET):
            _redraw_cause(target, forms, wiring, moved, fit, screen, rules, chances, rng)
        _redraw_passing(target, forms, wiring, moved, fit, screen, rules, tally, rng)


@njit(cache=True)
def _fit_of_responding(
    target: int, moved: Bits, wiring: Wiring, free: Bits, evidence: Floats
) -> Floats:
    """How many times likelier each trial's readings are if the target responds."""
    reached = moved.copy()
    for word in range(moved.shape[1]):
        reached[target, word] = free[target, word]
    pending = np.zeros(len(moved), dtype=np.bool_)
    pending[target] = True
    spread(reached, pending, target, wiring)
    fit = np.zeros(evidence.shape[1])
    for variable in range(len(moved)):
        for word in range(moved.shape[1]):
            bits = reached[variable, word] & ~moved[variable, word]
            while bits:
                trial = word * WORD + lowest(bits)
                fit[trial] += evidence[variable, trial]
                bits &= bits - ONE
    for trial in range(len(fit)):
        fit[trial] = np.exp(min(fit[trial], _MOST_LOG_ODDS))
    return fit


@njit(cache=True, error_model="numpy")
def _redraw_cause(
    target: int,
    forms: Codes,
    wiring: Wiring,
    moved: Bits,
    fit: Floats,
    screen: Screen,
    rules: Rules,
    chances: Floats,
    rng: np.random.Generator,
) -> None:
    """Take away one cause or none, then put in any one, or none, by how well it fits."""
    size = len(forms)
    causes = _causes(target, forms)
    count, place = len(causes), int(rng.random() * (len(causes) + 1))
    if place < count:
        dropped = causes[place]
        forms[dropped, target] = ABSENT
        disconnect(wiring, dropped, target)
        count -= 1
        causes[place] = causes[count]
        causes = causes[:count]

    passes = _pass_chances(target, count + 1, rules)
    pull = _pull(target, causes, forms, passes, moved, screen)
    gains = _gains(target, pull, passes, fit, screen, rules.noise.contrary)
    weights, scales = _products(gains, moved, screen)

    # Without a further cause, those that remain are less diluted.
    alone = _pull(target, causes, forms, _pass_chances(target, count, rules), moved, screen)
    log_none = np.log((count + 2) / (count + 1))  # The chances of this same choice being offered.
    for trial in range(len(fit)):
        if pull.total[trial]:
            signed = screen.directions[target, trial] != 0
            log_none += np.log(
                _likelihood_of(alone, trial, fit[trial], signed, rules.noise.contrary)
                / _likelihood_of(pull, trial, fit[trial], signed, rules.noise.contrary)
            )

    top = log_none
    for source in range(size):
        closed = rules.odds[source, target, 0] + rules.odds[source, target, STRENGTHS] == 0
        if closed or forms[source, target] != ABSENT:
            scales[source] = -np.inf
        top = max(top, scales[source])
    total, unscaled = np.exp(log_none - top), np.exp(-top)
    for source in range(size):
        scale = np.exp(scales[source] - top) if scales[source] else unscaled
        for form in range(FORMS):
            weights[source, form] *= scale * rules.odds[source, target, form]
            total += weights[source, form]

    for source in causes:
        chances[source, target, forms[source, target] // STRENGTHS] += 1 / DRAWS_PER_TARGET
    left, share = rng.random() * total, 1 / (total * DRAWS_PER_TARGET)
    for source in range(size):
        for form in range(FORMS):
            weight = weights[source, form]
            chances[source, target, form // STRENGTHS] += weight * share
            if 0 <= left < weight:
                forms[source, target] = form
                connect(wiring, source, target)
            left -= weight


@njit(cache=True)
def _causes(target: int, forms: Codes) -> Ints:
    causes, count = np.empty(len(forms), dtype=np.int64), 0
    for source in range(len(forms)):
        if forms[source, target] != ABSENT:
            causes[count] = source
            count += 1
    return causes[:count]


@njit(cache=True, error_model="numpy")
def _pass_chances(target: int, causes: int, rules: Rules) -> Floats:
    """By strength, and whether the source is itself perturbed."""
    passes = np.empty((STRENGTHS, 2))
    diluted = rules.dilution * np.log(max(causes, 1))
    for strength in range(STRENGTHS):
        for first in range(2):
            log_odds = min(rules.pass_log_odds[target, strength, first] + diluted, 6.0)
            passes[strength, first] = 1 / (1 + np.exp(-log_odds))
    return passes


@njit(cache=True)
def _pull(
    target: int, causes: Ints, forms: Codes, passes: Floats, moved: Bits, screen: Screen
) -> _Pull:
    trials, directions, perturbed = len(screen.perturbed), screen.directions, screen.perturbed
    silence, total, agreeing = np.ones(trials), np.zeros(trials), np.zeros(trials)
    for source in causes:
        strength = forms[source, target] % STRENGTHS
        sign = 1 if forms[source, target] < STRENGTHS else -1
        for word in range(moved.shape[1]):
            bits = moved[source, word]
            while bits:
                trial = word * WORD + lowest(bits)
                bits &= bits - ONE
                chance = passes[strength, int(perturbed[trial] == source)]
                agreement = sign * directions[source, trial] * directions[target, trial]
                silence[trial] *= 1 - chance
                total[trial] += chance
                agreeing[trial] += chance * (1 + agreement) / 2
    return _Pull(silence, total, agreeing)


@njit(cache=True, inline="always")
def _likelihood(silence: float, agreeing_share: float, fit: float, contrary: float) -> float:
    """Of a trial's readings, as a multiple of their likelihood if the target stays still.

    Without directions the share is one half, and they make no difference.
    """
    return silence + (1 - silence) * fit * 2 * (contrary + (1 - 2 * contrary) * agreeing_share)


@njit(cache=True, inline="always")
def _likelihood_of(pull: _Pull, trial: int, fit: float, signed: bool, contrary: float) -> float:
    share = pull.agreeing[trial] / pull.total[trial] if signed and pull.total[trial] else 0.5
    return _likelihood(pull.silence[trial], share, fit, contrary)


@njit(cache=True, error_model="numpy")
def _gains(
    target: int, pull: _Pull, passes: Floats, fit: Floats, screen: Screen, contrary: float
) -> Floats:
    """What a further cause multiplies the likelihood by: by trial, how it moved, and its form."""
    gains = np.empty((len(fit), 4, FORMS))
    directions = screen.directions
    for trial in range(len(fit)):
        read = directions[target, trial]
        scale = 1 / _likelihood_of(pull, trial, fit[trial], read != 0, contrary)
        for strength in range(STRENGTHS):
            for first in range(2):
                chance = passes[strength, first]
                silence = pull.silence[trial] * (1 - chance)
                share, swing = 0.5, 0.0
                if read:
                    part = 1 / (pull.total[trial] + chance)
                    share, swing = (pull.agreeing[trial] + chance / 2) * part, chance / 2 * part
                # The likelihood is linear in the share, so pushing up and down are mirror images.
                middle = scale * _likelihood(silence, share, fit[trial], contrary)
                up = scale * _likelihood(silence, share + read * swing, fit[trial], contrary)
                lift = up - middle
                if first:
                    lift *= directions[screen.perturbed[trial], trial]
                    gains[trial, _PERTURBED, strength] = middle + lift
                    gains[trial, _PERTURBED, strength + STRENGTHS] = middle - lift
                else:
                    for how in (_DOWN, _UNSIGNED, _UP):
                        gains[trial, how, strength] = middle + (how - 1) * lift
                        gains[trial, how, strength + STRENGTHS] = middle - (how - 1) * lift
    return gains


@njit(cache=True, error_model="numpy")
def _products(gains: Floats, moved: Bits, screen: Screen) -> tuple[Floats, Floats]:
    """Each source's gains over the trials in which it moved, and the log of a factor taken out."""
    directions, perturbed = screen.directions, screen.perturbed
    products, scales = np.empty((len(moved), FORMS)), np.zeros(len(moved))
    for source in range(len(moved)):
        # The hottest loop. One number for each form, and unsigned indices, keep it in registers.
        a = b = c = d = 1.0
        factors = 0
        for word in range(moved.shape[1]):
            bits = moved[source, word]
            while bits:
                trial = np.uint64(word * WORD + lowest(bits))
                bits &= bits - ONE
                how = np.uint8(directions[source, trial] + 1)
                if perturbed[trial] == source:
                    how = np.uint8(_PERTURBED)
                a, b = a * gains[trial, how, 0], b * gains[trial, how, 1]
                c, d = c * gains[trial, how, 2], d * gains[trial, how, 3]
                factors += 1
                if factors & 7:
                    continue
                total = a + b + c + d
                if not 1 / _HUGE < total < _HUGE:
                    scales[source] += np.log(total)
                    a, b, c, d = a / total, b / total, c / total, d / total
        products[source, 0], products[source, 1] = a, b
        products[source, 2], products[source, 3] = c, d
    return products, scales


@njit(cache=True, error_model="numpy")
def _redraw_passing(
    target: int,
    forms: Codes,
    wiring: Wiring,
    moved: Bits,
    fit: Floats,
    screen: Screen,
    rules: Rules,
    tally: Tally,
    rng: np.random.Generator,
) -> None:
    """Draw whether the target responded in each trial, and then which causes passed a change on."""
    causes = _causes(target, forms)
    passes = _pass_chances(target, len(causes), rules)
    pull = _pull(target, causes, forms, passes, moved, screen)
    passing, free = wiring.passing, screen.setups.free
    for source in causes:
        for word in range(moved.shape[1]):
            passing[source, target, word] = 0
    for trial in range(len(fit)):
        if not has(free, target, trial):
            continue
        silence, signed = pull.silence[trial], screen.directions[target, trial] != 0
        likelihood = _likelihood_of(pull, trial, fit[trial], signed, rules.noise.contrary)
        responded = silence < 1 and rng.random() * likelihood >= silence
        reading = screen.readings[target, trial]
        if reading != _NOT_READ:
            tally.read_changed[int(responded), int(reading != 0)] += 1
        if responded and signed and pull.agreeing[trial] in (0.0, pull.total[trial]):
            tally.contrary[int(pull.agreeing[trial] == 0)] += 1
        unexplained = responded
        for source in causes:
            strength, first = forms[source, target] % STRENGTHS, screen.perturbed[trial] == source
            chance = passes[strength, int(first)]
            if has(moved, source, trial):
                # While no cause has passed it on, one of those that are left must.
                passed = responded and rng.random() * (1 - silence * unexplained) < chance
                silence /= 1 - chance
                unexplained = unexplained and not passed
                tally.passed[target, strength, int(first), int(passed)] += 1
            else:
                passed = rng.random() < chance
            if passed:
                passing[source, target, trial // WORD] |= ONE << np.uint64(trial % WORD)
