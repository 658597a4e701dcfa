"""Times the web page in Chromium at each size, and its traces at 100,000 calls."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from igda import KnownGraph, Study
from igda.agents.record.calls import Call, Reply
from igda.evals.speed.rounds import graph_of, noisy_prior

ROUNDS = 10
IGDA = [sys.executable, "-m", "igda"]


def study_of(size, folder):
    rng = np.random.default_rng(size)
    graph = graph_of(size, rng)
    study = Study.create(
        Path(folder, f"{size}.igda"), graph.variables, prior=noisy_prior(graph, rng)
    )
    study.run(KnownGraph(graph.edges), rounds=ROUNDS)
    return study


@contextmanager
def served(study):
    with subprocess.Popen(
        [*IGDA, "serve", study.path], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def timed(action):
    started = time.perf_counter()
    action()
    return f"{time.perf_counter() - started:.2f}"


def time_graph(page, study):
    cards = page.locator(".experiments > li")
    edge = dict(zip(("source", "target"), study.ask()[0], strict=True))

    def answer():
        count = cards.count()
        cards.first.get_by_role("button", name="Absent").click()
        cards.nth(count - 1).wait_for(state="detached")

    with served(study) as address:
        seconds = [
            timed(lambda: (page.goto(address), cards.first.wait_for())),
            timed(lambda: page.request.get(f"{address}api/edge", params=edge)),
            timed(lambda: page.request.get(f"{address}api/progress")),
            timed(answer),
        ]
    report = study.path.with_suffix(".html")
    export = [*IGDA, "export", study.path, report]
    seconds.append(timed(lambda: subprocess.run(export, check=True, capture_output=True)))
    print(
        "|",
        len(study.variables),
        "|",
        " | ".join(seconds),
        f"| {report.stat().st_size / 1e6:.1f} |",
    )


def time_traces(page, study):
    replies = [Reply(text="reply " * 100, value=50)]
    call = Call(round=0, node="local_update", model="m", question="word " * 80, replies=replies)
    for round_ in range(50):
        study.calls.add([call.model_copy(update={"round": round_})] * 2000)
    rows = page.locator(".calls td:first-child")

    def search():
        page.get_by_label("Search the calls").fill("nowhere")
        rows.first.wait_for(state="detached")

    with served(study) as address:
        print("load", timed(lambda: (page.goto(f"{address}#traces"), rows.first.wait_for())))
        print(
            "next 100",
            timed(lambda: (rows.last.scroll_into_view_if_needed(), rows.nth(199).wait_for())),
        )
        print(
            "open", timed(lambda: (rows.first.click(), page.locator(".call pre").first.wait_for()))
        )
        print("search", timed(search))


with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
    page = browser.new_page()
    page.set_default_timeout(300_000)
    print("| variables | load | history | progress | answer | report | MB |")
    for size in (8, 70, 222, 700):
        time_graph(page, study_of(size, folder))
    time_traces(page, Study.open(Path(folder, "8.igda")))
