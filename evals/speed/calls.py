"""How near the first guess comes to the rate that latency and concurrency allow."""

import argparse
import asyncio
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from igda.agents.calls import background
from igda.evals.mock_endpoint import MockEndpoint, Request
from igda.study import Study


def _serve(latency: float, pipe: Connection) -> None:
    def respond(request: Request) -> str:
        server.requests.clear()
        time.sleep(latency)
        return "Because. <decision>NO</decision> <confidence>70</confidence>"

    with MockEndpoint(respond) as server:
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def slow_endpoint(latency: float) -> Iterator[str]:
    """In a process of its own, so that its CPU time is not counted as ours."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(latency, theirs), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


def cpu_of_the_library(url: str, text: str, samples: int, concurrency: int) -> float:
    """Seconds a prompt through langchain-openai alone, which igda cannot save."""
    model = ChatOpenAI(model="mock", base_url=url, api_key=SecretStr("none"), n=samples)
    each = 10

    async def work() -> None:
        for _ in range(each):
            await model.agenerate([[HumanMessage(text)]])

    async def together() -> None:
        await asyncio.gather(*(work() for _ in range(concurrency)))

    before = time.process_time()
    background.run(together())
    return (time.process_time() - before) / (each * concurrency)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variables", type=int, default=30)
    parser.add_argument("--latency", type=float, default=1)
    parser.add_argument("--concurrency", type=int, default=64)
    parser.add_argument("--samples", type=int, default=16)
    args = parser.parse_args()
    with slow_endpoint(args.latency) as url, tempfile.TemporaryDirectory() as folder:
        settings = {"method": "igda", "model": "mock", "base_url": url, "samples": args.samples}
        Study.create(None, ["a", "b"], **settings)  # pays for the imports
        started, cpu_before = time.perf_counter(), time.process_time()
        path = Path(folder, "study.igda")
        names = [f"variable {number}" for number in range(args.variables)]
        study = Study.create(path, names, concurrency=args.concurrency, **settings)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_before
        calls = study.status().usage.calls
        print(f"{calls:,} prompts of {args.samples} samples in {seconds:.2f} s")
        if args.latency:
            print(f"{calls * args.latency / args.concurrency / seconds:.1%} of the possible rate")
        text = next(study.trace()).prompt
        bare = cpu_of_the_library(url, text, args.samples, args.concurrency)
        print(f"{1000 * cpu / calls:.1f} ms of CPU a prompt; the library alone: {1000 * bare:.1f}")
        print(
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB of memory at most"
        )
        print(f"{path.stat().st_size / 1e6:.1f} MB on disk")


if __name__ == "__main__":
    main()
