"""The readings that are least likely, by everything but that reading. It needs numpy alone."""

import numpy as np
from pydantic import BaseModel

from igda.graphs.arrays import Floats
from igda.graphs.perturbations.posterior import Posterior
from igda.graphs.perturbations.trials import Reading, Trial

LONGEST_UNREAD_PATH = 3
UNLIKELY = 0.05


class Misfits(BaseModel):
    readings: list[tuple[int, int, float]]
    """The trial, the variable and the reading's chance, the least likely first."""


def misfits(posterior: Posterior, trials: list[Trial]) -> Misfits:
    chances = _chances(posterior, trials)
    unlikely = [(*at, chances[*at]) for at in np.argwhere(chances < UNLIKELY).tolist()]
    return Misfits(readings=sorted(unlikely, key=lambda each: each[2]))


def _chances(posterior: Posterior, trials: list[Trial]) -> Floats:
    """A row for each trial, with 1 for what was not read.

    In each sampled graph, a reading follows from those of its variable's causes. The graphs have
    already bent to fit it, and the harmonic mean over them undoes that.
    """
    edges, size = posterior.edges, len(posterior.probabilities)
    edges = edges[edges["passes_first"] > 0]
    graphs, sources, targets = (edges[name].astype(int) for name in ("graph", "source", "target"))
    passes, passes_first = (edges[name].astype(float) for name in ("passes", "passes_first"))
    chances = np.ones((len(trials), size))
    for row, trial in zip(chances, trials, strict=True):
        readings = trial.readings.copy()
        readings[list(trial.held)], readings[trial.variable] = Reading.UNCHANGED, trial.direction
        ways, unread = np.where(abs(readings) == 1, readings, 0), readings == Reading.NOT_READ
        moved = (readings != Reading.UNCHANGED) & ~unread
        acting = np.flatnonzero((moved | unread)[sources])
        acting = acting[ways[sources[acting]] * edges["sign"][acting] * ways[targets[acting]] >= 0]
        graph, source, target = graphs[acting], sources[acting], targets[acting]
        strength = np.where(source == trial.variable, passes_first[acting], passes[acting])
        moves = np.zeros((posterior.graph_count, size))
        for _ in range(1 + LONGEST_UNREAD_PATH * unread.any()):
            pushes = strength * np.where(unread[source], moves[graph, source], 1)
            stays = np.bincount(graph * size + target, np.log1p(-0.999 * pushes), moves.size)
            moves = -np.expm1(stays).reshape(moves.shape)
        seen = posterior.invented + moves * (1 - posterior.missed - posterior.invented)
        row[:] = 1 / (1 / np.where(moved, seen, 1 - seen)).mean(axis=0)
        row[unread] = row[[trial.variable, *trial.held]] = 1
    return chances
