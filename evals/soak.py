"""Kills studies at random points, on a failing endpoint and a filling disk, and checks each one.

Run it with `python -m igda.evals.soak`. The seed fixes the delays, the limits and the sequence of
faults; which instruction a kill lands on depends on the machine.
"""

import argparse
import logging
import multiprocessing
import resource
import tempfile
import zlib
from collections import Counter
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import Any

from igda import bundled
from igda.evals.mock_endpoint import MockEndpoint, Request, Response
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import known_experiment
from igda.study import Study

GRAPH = "cancer"
FAILING_SHARE = 0.2
FULL_DISK_SHARE = 0.2
_STOPPED_CLEANLY = 3


def _reply(request: Request) -> str:
    """In the form asked for, and fixed by the question."""
    number = zlib.crc32(request.prompt.encode()) % 99 + 1
    if "<decision>" in request.prompt:
        decision = "YES" if number % 2 else "NO"
        return f"<decision>{decision}</decision> <confidence>{number}</confidence>"
    names = [variable.name for variable in bundled.graph(GRAPH).variables]
    return (
        f'{{"causes": [{{"name": "{names[number % len(names)]}", "probability": {number / 100}}}]}}'
    )


def _lab(path: Path, settings: dict[str, Any], acknowledge: Connection, most_bytes: int) -> None:
    """What a user does after each mishap: the same commands again."""
    logging.disable()
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    truth, names = set(bundled.graph(GRAPH).edges), bundled.graph(GRAPH).names
    try:
        study = Study.create(path, bundled.graph_file(GRAPH), **settings)
        while experiments := study.ask():
            edge = known_experiment(experiments[0], names)
            study.tell({edge: edge in truth})
            acknowledge.send(edge)
    except IgdaError:
        raise SystemExit(_STOPPED_CLEANLY) from None


def _attempt(path: Path, settings: dict[str, Any], seconds: float, most_bytes: int) -> int | None:
    """The lab's exit code; None if it had to be killed. Checks what it acknowledged."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("forkserver")
    process = context.Process(target=_lab, args=(path, settings, theirs, most_bytes))
    process.start()
    process.join(seconds)
    code = process.exitcode
    process.kill()
    process.join()
    acknowledged = set()
    while ours.poll():
        acknowledged.add(ours.recv())
    if acknowledged and (lost := acknowledged - {r.edge for r in Study.open(path).results}):
        raise AssertionError(f"Acknowledged results were lost: {lost}")
    if code not in (None, 0, _STOPPED_CLEANLY):
        raise AssertionError(f"The study crashed with exit code {code}.")
    return code


def _outcome(path: Path) -> object:
    study = Study.open(path)
    return study.results, study.history(), study.status().usage.calls


def soak(kills: int, seed: int, folder: Path) -> Counter[str]:
    chance, faults, counts = Random(seed), Random(seed), Counter[str]()

    def flaky(request: Request) -> Response | str:
        if faults.random() >= FAILING_SHARE:
            return _reply(request)
        counts["failed calls"] += 1
        return Response({"error": {"message": "Try again"}}, faults.choice([429, 500, 503]))

    # Each lab is forked with its imports done, so that the kills fall on igda's own work.
    modules = ["igda.study", "igda.agents.graph", "igda.agents.calls.endpoint", "openai.resources"]
    multiprocessing.set_forkserver_preload(modules)
    with MockEndpoint(_reply) as steady, MockEndpoint(flaky) as failing:
        while counts["kills"] < kills:
            number = counts["studies"]
            method = ("igda", "calibrated")[number % 2]
            settings = {"method": method, "model": "mock", "seed": number, "samples": 1}
            path, twin = folder / f"{number}.igda", folder / f"{number}-twin.igda"
            _attempt(twin, settings | {"base_url": steady.url}, 600, resource.RLIM_INFINITY)
            code, patience = None, 0.5
            while code != 0:
                size = path.stat().st_size if path.exists() else 0
                full = chance.random() < FULL_DISK_SHARE
                most_bytes = size + chance.randrange(8192) if full else resource.RLIM_INFINITY
                seconds = 60 if full else chance.uniform(0, patience := patience * 1.05)
                code = _attempt(path, settings | {"base_url": failing.url}, seconds, most_bytes)
                counts["kills"] += code is None
                counts["stops on a full disk"] += full and code == _STOPPED_CLEANLY
            if _outcome(path) != _outcome(twin):
                raise AssertionError(f"{path} did not end as its twin did.")
            counts["studies"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        counts = soak(args.kills, args.seed, Path(folder))
    print(", ".join(f"{count:,} {name}" for name, count in counts.items()))
    print("No acknowledged result was lost, and each study ended as its clean twin did.")


if __name__ == "__main__":
    main()
