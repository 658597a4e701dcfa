"""The time of a round and of each command, and the size of the file, as a study grows."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from igda import bundled
from igda.graphs.described import DescribedGraph
from igda.graphs.experiments import Kind, Perturbation
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge, Variable
from igda.study import Study
from igda.tools import KnownGraph

_BY_SIZE = {8: "asia", 70: "hepar2", 222: "neuropathic_full"}


def graph_of(size: int, rng: np.random.Generator) -> DescribedGraph:
    """A bundled graph of that size, or a random one with two edges a variable."""
    if size in _BY_SIZE:
        return bundled.graph(_BY_SIZE[size])
    names = [f"variable {number}" for number in range(size)]
    edges = {Edge(*rng.choice(names, 2, replace=False).tolist()) for _ in range(2 * size)}
    return DescribedGraph(variables=[Variable(name=name) for name in names], edges=sorted(edges))


def noisy_prior(graph: DescribedGraph, rng: np.random.Generator) -> Prior:
    names, edges = [variable.name for variable in graph.variables], set(graph.edges)
    pairs = [(source, target) for source in names for target in names if source != target]
    signed = 100 * np.tanh(rng.normal([1.5 * (pair in edges) - 1.5 for pair in pairs]))
    rows = [(*pair, round(value)) for pair, value in zip(pairs, signed.tolist(), strict=True)]
    return Prior(source="simulated from the true graph, for timing", confidences=rows)


def seconds_of(*arguments: object) -> float:
    def once() -> float:
        started = time.perf_counter()
        command = [sys.executable, "-m", "igda", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started

    return median(once() for _ in range(3))


def measure(
    size: int, rounds: int, share: float | None, kind: Kind, folder: Path
) -> dict[str, str]:
    rng = np.random.default_rng(size)
    graph, path = graph_of(size, rng), folder / f"{size}.igda"
    per_round = max(1, round(share * size * (size - 1))) if share else 5
    per_round = max(1, size // 10) if kind == "perturbation" else per_round
    prior = noisy_prior(graph, rng)
    study = Study.create(path, graph.variables, prior=prior, per_round=per_round, experiments=kind)
    tool = KnownGraph(graph.edges)
    if kind == "perturbation":  # late in a study, when there is most to weigh
        screen = [Perturbation(name, read=tuple(graph.names)) for name in graph.names]
        for _ in range(2):
            study.tell(dict(tool(screen)), repeat=True, advance=False)
        study.close_round()
    times: list[float] = []
    while len(times) < rounds and study.ask():
        started = time.perf_counter()
        study.run(tool, rounds=1)
        times.append(time.perf_counter() - started)
    first, *_, last = (variable.name for variable in graph.variables)
    commands = {
        "status": seconds_of("status", path),
        "ask": seconds_of("ask", path),
        "why": seconds_of("why", path, first, last),
        "export": seconds_of("export", path, folder / "graph.graphml"),
        "tell": seconds_of("tell", path, first, last, "inconclusive", "--replace"),
    }
    return {
        "variables": str(size),
        "a round": str(per_round),
        "rounds": str(len(times)),
        "first 5, s": f"{median(times[:5]):.3f}",
        "last 5, s": f"{median(times[-5:]):.3f}",
        "memory, MB": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f}",
        "file, MB": f"{path.stat().st_size / 1e6:.1f}",
    } | {f"`{name}`, s": f"{seconds:.2f}" for name, seconds in commands.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[8, 70, 222, 700])
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--share", type=float, help="Of all pairs, a round. Default: five pairs.")
    parser.add_argument("--experiments", choices=["edge", "perturbation"], default="edge")
    args = parser.parse_args()
    print(f"--help: {seconds_of('--help'):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for size in args.sizes:
            row = measure(size, args.rounds, args.share, args.experiments, Path(folder))
            if size == args.sizes[0]:
                print("|", " | ".join(row), "|")
            print("|", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()
