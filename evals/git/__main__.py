"""Checks of the baseline: `python -m igda.evals.git {recover,compare} GRAPH [--bif FILE]`."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from igda.evals.git import GitSettings, run_enco, run_git
from igda.evals.sampling import CategoricalNetwork, from_bif, random_tables
from igda.graphs.arrays import Mask
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, validating
from igda.graphs.metrics import score_masks, true_mask

# The data sizes, λ and length of ENCO's own runs on small published networks.
AMPLE = GitSettings(
    observational_rows=50_000,
    interventional_rows=512,
    sparsity=0.002,
    epochs=100,
    distribution_steps=1_000,
    graph_batch=128,
)


def recover(networks: list[CategoricalNetwork], truth: Mask, settings: GitSettings) -> None:
    """Print how far ENCO ends from the true graph, given ample data."""
    for seed, network in enumerate(networks):
        score = score_masks(
            run_enco(network.categories, network.sampler(seed), settings, seed), truth
        )
        print(f"seed {seed}: SHD {score.shd}, F1 {score.f1:.2f}", flush=True)


def compare(networks: list[CategoricalNetwork], truth: Mask, shared: GitSettings) -> None:
    """Print F1 by round for gradient and random targets, on the same rows."""
    areas = []
    for targets in ("gradient", "random"):
        settings = shared.model_copy(update={"targets": targets})
        started = time.process_time()
        curves = np.array([_f1s(net, truth, settings, seed) for seed, net in enumerate(networks)])
        seconds = (time.process_time() - started) / len(networks)
        areas.append(curves.mean(axis=1))
        print(f"{targets}: mean F1 {curves.mean():.3f}, {seconds:.1f} CPU s a run")
        print("  by round:", *(f"{f1:.2f}" for f1 in curves.mean(axis=0)), flush=True)
    if len(networks) > 1:
        gains = areas[0] - areas[1]
        error = gains.std(ddof=1) / np.sqrt(len(gains))
        print(f"gradient − random: {gains.mean():+.3f} ± {error:.3f} (standard error)")


def _f1s(network: CategoricalNetwork, truth: Mask, settings: GitSettings, seed: int) -> list[float]:
    rounds = run_git(network.categories, network.sampler(seed), settings, seed)
    return [score_masks(step.predicted, truth).f1 for step in rounds if step.target is not None]


def main(argv: list[str] | None = None) -> None:
    checks = {"recover": (recover, AMPLE), "compare": (compare, GitSettings())}
    parser = argparse.ArgumentParser(prog="python -m igda.evals.git")
    parser.add_argument(
        "check",
        choices=checks,
        help="recover: ENCO on ample data; compare: gradient targets against random ones",
    )
    parser.add_argument(
        "graph", type=Path, help="a graph as JSON, like those in src/igda/bundled/graphs"
    )
    parser.add_argument("--bif", type=Path, help="the graph's tables (default: random ones)")
    parser.add_argument("--seeds", type=int, default=5, help="how many runs (default: 5)")
    parser.add_argument(
        "--set", nargs="+", default=[], metavar="NAME=VALUE", help="change fields of GitSettings"
    )
    args = parser.parse_args(argv)
    if args.seeds < 1:
        parser.error("--seeds must be at least 1")
    check, defaults = checks[args.check]
    changes = dict(change.partition("=")[::2] for change in args.set)
    try:
        with validating("--set"):
            settings = GitSettings.model_validate(defaults.model_dump() | changes)
        with validating(args.graph):
            graph = DescribedGraph.model_validate_json(args.graph.read_bytes())
        published = args.bif and from_bif(args.bif, graph)
        networks = [published or random_tables(graph, seed) for seed in range(args.seeds)]
        check(networks, true_mask(graph), settings)
    except (IgdaError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
