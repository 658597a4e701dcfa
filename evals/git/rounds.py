"""The loops around the learner: GIT as section 4 of the IGDA paper runs it, and plain ENCO."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from igda.evals.git.settings import GitSettings
from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.errors import IgdaError, missing_extra

if TYPE_CHECKING:
    from igda.evals.git.learner import Enco

Sampler = Callable[[int, int | None], Ints]
"""Gives so many rows, with the variable at this position forced, or with none."""


@dataclass(frozen=True)
class GitRound:
    number: int
    target: int | None
    """The variable intervened on; None in round 0, which has only observational rows."""
    probabilities: Floats
    predicted: Mask


def run_git(
    categories: Sequence[int], sample: Sampler, settings: GitSettings, seed: int
) -> Iterator[GitRound]:
    """Rounds 0 to n. Each after the first intervenes on a new variable, then trains further."""
    rng = np.random.default_rng(seed)
    # Shuffled, this is both the random order and the way that ties fall.
    waiting: list[int] = rng.permutation(len(categories)).tolist()
    learner = _warmed_up(categories, sample, settings, rng)
    yield GitRound(0, None, learner.probabilities(), learner.predicted())
    for number in range(1, len(categories) + 1):
        scored = settings.targets == "gradient" and len(waiting) > 1
        target = waiting.pop(int(learner.gradient_scores(waiting).argmax()) if scored else 0)
        learner.add_intervention(target, sample(settings.interventional_rows, target))
        learner.train(settings.epochs)
        yield GitRound(number, target, learner.probabilities(), learner.predicted())


def run_enco(categories: Sequence[int], sample: Sampler, settings: GitSettings, seed: int) -> Mask:
    """The graph after `settings.epochs`, given interventions on every variable at the start."""
    learner = _warmed_up(categories, sample, settings, np.random.default_rng(seed))
    for target in range(len(categories)):
        learner.add_intervention(target, sample(settings.interventional_rows, target))
    learner.train(settings.epochs)
    return learner.predicted()


def _warmed_up(
    categories: Sequence[int], sample: Sampler, settings: GitSettings, rng: np.random.Generator
) -> "Enco":
    try:
        from igda.evals.git.learner import Enco
    except ModuleNotFoundError:
        raise missing_extra("The GIT baseline", "git") from None
    if len(categories) < 2 or min(categories) < 1:
        raise IgdaError("ENCO needs two variables or more, each with at least one category.")
    learner = Enco(categories, sample(settings.observational_rows, None), settings, rng)
    learner.train(settings.warm_up_epochs)
    return learner
