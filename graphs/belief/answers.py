"""The judge's answers on the scales that the belief uses, and their general character."""

from dataclasses import dataclass

import numpy as np

from igda.graphs.arrays import Floats, Mask, off_diagonal
from igda.graphs.belief.results import logit

DOUBT = 0.01
"""No answer is taken as surer than this."""
EDGES_PER_VARIABLE = 1.8
"""Stands in for the answers of a judge that gave none."""
LEAST_SPREAD = 0.3
"""Keeps slight differences between nearly equal answers slight."""


@dataclass(frozen=True)
class Answers:
    missing: Mask
    chance: Floats
    """The stated probability, or the judge's average where it stated none."""
    log_odds: Floats
    standard: Floats
    """Log-odds in standard deviations from the judge's mean; 0 on the diagonal."""


def read_answers(judged: Floats) -> Answers:
    size = len(judged)
    pairs = off_diagonal(size)
    missing = np.isnan(judged) | ~pairs
    chance = np.clip((judged + 100) / 200, DOUBT, 1 - DOUBT)
    chance[missing] = (
        min(EDGES_PER_VARIABLE / size, 0.5) if missing.all() else chance[~missing].mean()
    )
    log_odds = logit(chance)
    said = log_odds[pairs]
    standard = (log_odds - said.mean()) / max(said.std(), LEAST_SPREAD)
    np.fill_diagonal(standard, 0)
    np.fill_diagonal(chance, 0)
    return Answers(missing, chance, log_odds, standard)


def traits(answers: Answers) -> dict[str, float]:
    """What can be said of a judge before any result. Each is near 0 for a middling one."""
    size = len(answers.chance)
    pairs = off_diagonal(size)
    claimed_per_variable = np.clip((answers.chance[pairs] - DOUBT).sum() / size, 1, 16)
    return {
        "constant": 1.0,
        "symmetry": float(2 * (answers.standard * answers.standard.T)[pairs].mean() - 1),
        "density": float(np.log(claimed_per_variable / 4)),
        "leaning": float(answers.log_odds[pairs].mean() + 2),
    }
