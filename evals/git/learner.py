"""ENCO as an object that takes rows, trains and predicts. It never sees the true graph."""

from collections.abc import Sequence

import jax
import numpy as np

from igda.evals.git.conditionals import fit_conditionals, initial_conditionals, network_optimiser
from igda.evals.git.settings import GitSettings
from igda.evals.git.structure import fit_graph, initial_graph_fit
from igda.evals.git.targeting import gradient_score
from igda.graphs.arrays import Floats, Ints, Mask
from igda.graphs.errors import IgdaError


class Enco:
    def __init__(
        self,
        categories: Sequence[int],
        observations: Ints,
        settings: GitSettings,
        rng: np.random.Generator,
    ) -> None:
        size = len(categories)
        self._categories = np.array(categories)
        # JAX compiles once for each distinct settings, so blank those that only the caller reads.
        unused = {"targets": "gradient", "warm_up_epochs": 0, "epochs": 1}
        self._settings = settings.model_copy(update=unused)
        self._rng = rng
        self._observations = self._checked(observations, settings.observational_rows)
        self._interventions = np.zeros((size, settings.interventional_rows, size), dtype=int)
        self._tested = np.zeros(size, dtype=bool)
        self._conditionals = initial_conditionals(categories, settings.width, rng)
        self._moments = network_optimiser(settings).init(self._conditionals)
        self._graph = initial_graph_fit(size)

    def add_intervention(self, target: int, rows: Ints) -> None:
        # Fresh arrays, since JAX may still be reading the old ones in the background.
        self._interventions, self._tested = self._interventions.copy(), self._tested.copy()
        self._interventions[target] = self._checked(rows, self._settings.interventional_rows)
        self._tested[target] = True

    def train(self, epochs: int) -> None:
        """Fit the networks and the graph in turn; before any intervention, the networks alone."""
        for _ in range(epochs):
            self._fit_conditionals()
            if self._tested.any():
                self._fit_graph()

    def gradient_scores(self, candidates: Sequence[int]) -> Floats:
        key, logits = self._key(), self._graph.logits
        scores = [
            gradient_score(self._conditionals, logits, node, self._categories, key, self._settings)
            for node in candidates
        ]
        return np.array(scores, dtype=float)

    def probabilities(self) -> Floats:
        return np.array(self._graph.logits.probabilities(), dtype=float)

    def predicted(self) -> Mask:
        existence, direction = map(np.asarray, self._graph.logits)
        return (existence > 0) & (direction > 0)

    def _fit_conditionals(self) -> None:
        self._conditionals, self._moments = fit_conditionals(
            self._conditionals,
            self._moments,
            self._observations,
            self._graph.logits.probabilities(),
            self._key(),
            self._settings,
        )

    def _fit_graph(self) -> None:
        tested, steps = np.flatnonzero(self._tested), self._settings.graph_steps
        cycles = [self._rng.permutation(tested) for _ in range(0, steps, len(tested))]
        self._graph = fit_graph(
            self._graph,
            self._conditionals,
            self._interventions,
            self._tested,
            np.concatenate(cycles)[:steps],
            self._key(),
            self._settings,
        )

    def _key(self) -> jax.Array:
        return jax.random.key(self._rng.integers(2**31))

    def _checked(self, rows: Ints, count: int) -> Ints:
        shape = (count, len(self._categories))
        if rows.shape != shape:
            raise IgdaError(f"ENCO asked for rows of shape {shape}, and got {rows.shape}.")
        whole = np.issubdtype(rows.dtype, np.integer)
        if not whole or ((rows < 0) | (rows >= self._categories)).any():
            raise IgdaError(
                "ENCO needs categorical rows: integers from 0 to one less than the number of "
                "the variable's categories."
            )
        return rows
