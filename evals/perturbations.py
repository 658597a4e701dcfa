"""Measures the F1 of direct edges after n/2, n and 2n perturbations, in two simulated worlds.

Run it with `python -m igda.evals.perturbations tuning`, or `reporting`. Choose constants on the
first split only. `speed` times one round on random graphs.
"""

import argparse
import json
import resource
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from igda import bundled
from igda.agents.judges.embedded import EmbeddedJudge
from igda.graphs import belief
from igda.graphs.arrays import Floats, Ints, Mask, off_diagonal, positions
from igda.graphs.confidence import ConfidenceGraph
from igda.graphs.evidence import Evidence
from igda.graphs.perturbations import Lab, Posterior, Reading, Trial, unresolved
from igda.graphs.perturbations.inference import infer
from igda.graphs.perturbations.selection import propose
from igda.graphs.priors import Prior
from igda.graphs.variables import Variable
from igda.tools.simulated import Paths, RecordedScreen

BUNDLED = Path(bundled.__file__).parent
# Those whose model-labelled first guess is below F1 0.9.
REPORTING = {
    "graphs": "alzheimers_loops arctic brain covid ferry_delays macquarie_island sangiovese "
    "tf_network tillage_runoff tooth_loss",
    "pathways": "aurora_kinase erbb_drugs flt3 hyphae oxidative_stress spatzle tlr5 tol_plasmid",
}
ROWS = {
    "reporting": ["paths:strong", "screens:pathways", "screens:embedded"],
    "tuning": ["paths:partial", "screens:partial", "screens:embedded", "screens:pathways"],
}
"""Each is a world and a first guess."""
SIGN_CHANCE = 0.95
"""That a sign which the judge gave is right."""

World = Callable[[int, int, tuple[int, ...]], Trial]


@dataclass(frozen=True)
class Case:
    name: str
    edges: Mask
    signs: Ints
    prior: Floats
    activating: Floats
    screen: RecordedScreen | None

    def world(self, seed: int) -> World:
        return self.screen or Paths(self.edges, seed=seed)

    def f1(self, predicted: Mask) -> float:
        return float(2 * (predicted & self.edges).sum() / (predicted.sum() + self.edges.sum()))

    def f1_after(self, trials: list[Trial], seed: int) -> float:
        return self.f1(_predicted(infer(self.prior, self.activating, trials, seed)))


def cases(split: str, row: str) -> Iterator[Case]:
    world, guess = row.split(":")
    folder = "graphs" if world == "paths" else "pathways"
    for file in sorted((BUNDLED / folder).glob("*.json")):
        graph = _read(file)
        variables = [Variable(**each) for each in graph["variables"]]
        reported = file.stem in REPORTING[folder].split()
        if reported != (split == "reporting") or not 10 <= len(variables) <= 50:
            continue
        index = positions([each.name for each in variables])
        edges = _matrix(index, [[*edge, 1] for edge in graph["edges"]]) > 0
        signed = zip(graph["edges"], graph.get("signs", []), strict=False)
        signs = _matrix(index, [[*edge, sign] for edge, sign in signed])
        judged, judged_signs = _first_guess(guess, file.stem, variables, edges)
        screen = None
        if world == "screens":
            recorded = _read(BUNDLED / "screens" / file.name)
            screen = RecordedScreen(recorded["variables"], recorded["raised"])
        activating = 0.5 + (SIGN_CHANCE - 0.5) * judged_signs
        yield Case(file.stem, edges, signs, _calibrated(variables, judged), activating, screen)


def _first_guess(
    kind: str, name: str, variables: list[Variable], edges: Mask
) -> tuple[Floats, Ints]:
    """Signed confidences, and the judge's signs."""
    names = [each.name for each in variables]
    unsigned = np.zeros(edges.shape, dtype=int)
    if kind == "embedded":
        graph = ConfidenceGraph(variables=variables)
        return EmbeddedJudge().guess(graph, off_diagonal(len(names))), unsigned
    if kind == "partial":
        return _partly_known(edges, np.random.default_rng(zlib.crc32(name.encode()))), unsigned
    recording = _read(BUNDLED / "recordings" / kind / f"{name}.json")
    signs = _matrix(positions(names), recording.pop("signs", []))
    return Prior(**recording).matrix(names), signs


def _partly_known(edges: Mask, rng: np.random.Generator) -> Floats:
    """A judge that lists most true edges, and some false ones: above all, shortcuts."""
    counts = edges.astype(float)
    lure = 1 + 12 * (counts @ counts > 0) + 5 * ((counts.T @ counts > 0) | edges.T)
    lure *= ~edges & off_diagonal(len(edges))
    true = edges & (rng.random(edges.shape) < rng.uniform(0.65, 1))
    false = rng.random(edges.shape) < lure / lure.sum() * edges.sum() * rng.uniform(1, 2.5)
    log_odds = np.where(
        true,
        rng.normal(rng.uniform(0.2, 1.4), 1.5, edges.shape),
        rng.normal(-1.3, 1.1, edges.shape),
    )
    return np.where(true | false, (100 * np.tanh(log_odds / 2)).clip(-98, 96), -98)


def _calibrated(variables: list[Variable], judged: Floats) -> Floats:
    none = np.zeros(judged.shape, dtype=int)
    judged = np.where(off_diagonal(len(judged)), judged, np.nan)
    evidence = Evidence(variables, judged, none, none, none > 0, none > 0, none > 0)
    return belief.probabilities(belief.fit(evidence), evidence)


def chosen(case: Case, seed: int, hold: int) -> dict[str, float]:
    """A study of up to 2n experiments, in rounds of n // 10."""
    size, world = len(case.edges), case.world(seed)
    lab = Lab.unrestricted(size)
    trials: list[Trial] = []
    posterior = infer(case.prior, case.activating, trials, seed)
    figures, covered = {"at first": case.f1(_predicted(posterior))}, []
    for label, budget in _budgets(size).items():
        while len(trials) < budget:
            count, round_seed = (
                min(max(1, size // 10), budget - len(trials)),
                1000 * seed + len(trials),
            )
            if not (proposals := propose(posterior, count, hold, lab, trials, round_seed)):
                break
            trials += [world(each.variable, each.direction, each.held) for each in proposals]
            posterior = infer(case.prior, case.activating, trials, round_seed)
            predicted = _predicted(posterior)
            low, high = np.quantile(posterior.scores(predicted).f1, [0.05, 0.95], method="nearest")
            covered.append(low <= case.f1(predicted) <= high)
        figures[label] = case.f1(_predicted(posterior))
    if case.signs.any():
        right = (posterior.activating > 0.5) == (case.signs > 0)
        figures["signs"] = float(right[case.signs != 0].mean())
    return figures | {"interval holds": float(np.mean(covered))}


def rivals(case: Case, seed: int) -> dict[str, float]:
    """Every variable in random order, twice over. After n, that is every variable once."""
    size, world, rng = len(case.edges), case.world(seed), np.random.default_rng(seed)
    order = [*rng.permutation(size).tolist(), *rng.permutation(size).tolist()]
    trials = [world(variable, -1, ()) for variable in order]
    figures = {
        f"random {label}": case.f1_after(trials[:budget], seed)
        for label, budget in _budgets(size).items()
    }
    return figures | {"reduction": case.f1(_reduction(trials[:size]))}


def _reduction(screen: list[Trial]) -> Mask:
    """The responses that no two others explain. Variables that move each other explain nothing."""
    moves = np.zeros((len(screen), len(screen)), dtype=bool)
    for trial in screen:
        moves[trial.variable] = ~np.isin(trial.readings, [Reading.UNCHANGED, Reading.NOT_READ])
    one_way = (moves & ~moves.T).astype(int)
    return np.asarray(moves & (one_way @ one_way == 0))


def speed(size: int, hold: int) -> str:
    """One round after 2n experiments, on a random graph with cycles and two edges a variable."""
    rng = np.random.default_rng(0)
    edges = (rng.random((size, size)) < 2 / size) & off_diagonal(size)
    prior = _calibrated([Variable(name=f"v{n}") for n in range(size)], _partly_known(edges, rng))
    world, lab = Paths(edges, rng.choice([1, 1, -1], edges.shape)), Lab.unrestricted(size)
    trials = [world(variable % size, -1) for variable in range(2 * size)]
    times = [time.process_time()]
    posterior = infer(prior, np.full(edges.shape, 0.5), trials, 0)
    times.append(time.process_time())
    propose(posterior, size // 10, hold, lab, trials, 0)
    times.append(time.process_time())
    stored = posterior.to_bytes()
    times.append(time.process_time())
    unresolved(Posterior.from_bytes(stored), hold, lab)
    inferring, proposing, _, reading = np.diff([*times, time.process_time()])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return (
        f"{size} variables: infer {inferring:.2f} s, propose {proposing:.2f} s, read back and "
        f"unresolved {reading:.3f} s, stored {len(stored) // 1024} kB, peak {peak} MB"
    )


def _budgets(size: int) -> dict[str, int]:
    return {"n/2": size // 2, "n": size, "2n": 2 * size}


def _predicted(posterior: Posterior) -> Mask:
    return belief.best_prediction(posterior.probabilities)[0]


def _matrix(index: dict[str, int], entries: list[list[Any]]) -> Ints:
    matrix = np.zeros((len(index), len(index)), dtype=int)
    for source, target, value in entries:
        matrix[index[source], index[target]] = value
    return matrix


def _read(file: Path) -> Any:
    return json.loads(file.read_bytes())


def _means(runs: list[dict[str, float]]) -> str:
    return "  ".join(f"{name} {np.mean([run[name] for run in runs]):.3f}" for name in runs[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=[*ROWS, "speed"])
    parser.add_argument("--rows", nargs="+", help="such as screens:embedded")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--hold", type=int, default=1)
    options = parser.parse_args()
    if options.split == "speed":
        speed(10, options.hold)  # Loads the compiled code.
        for size in (30, 100, 300):
            print(speed(size, options.hold), flush=True)
        return
    for row in options.rows or ROWS[options.split]:
        runs = []
        for case in cases(options.split, row):
            seeds = range(options.seeds)
            runs += [chosen(case, seed, options.hold) | rivals(case, seed) for seed in seeds]
            print(f"  {case.name:18} {_means(runs[-options.seeds :])}", flush=True)
        print(f"{row:20} {_means(runs)}", flush=True)


if __name__ == "__main__":
    main()
