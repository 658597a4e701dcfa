"""Outages, caps, kills and other processes lose nothing and pay for nothing twice."""

import signal
import subprocess
import threading
from collections import Counter

import pytest

from igda import IgdaError, Observer, Study

from support import (
    FARM,
    FARM_PRIOR,
    Scripted,
    arbitrary,
    command,
    finding_in,
    in_new_process,
    on_the_farm,
    refusal,
    verdict,
)

pytestmark = pytest.mark.usefixtures("no_backoff")

PAPER = {"method": "igda", "model": "m", "samples": 2, "per_round": 3, "concurrency": 2}


def truthfully(edges):
    return {edge: on_the_farm(*edge) for edge in edges}


def outcome(study):
    return (
        study.confidences(),
        study.ask(),
        sorted((r.round, r.edge, r.present) for r in study.results),
    )


class Gate:
    """Answers as usual until armed; then holds every request after the next few."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()
        self.allowed = None
        self.answered = Counter()

    def arm(self, allowed):
        self.reached.clear()
        self.opened.clear()
        self.allowed = iter(range(allowed))

    def open(self):
        self.allowed = None
        self.opened.set()

    def __call__(self, request):
        if self.allowed is not None and next(self.allowed, None) is None:
            self.reached.set()
            self.opened.wait(60)
        else:
            self.answered[request.prompt] += 1
        return arbitrary(request.prompt)


def stopped_midway(gate, allowed, how, *args):
    gate.arm(allowed)
    with subprocess.Popen(command(*args), stderr=subprocess.PIPE, text=True) as process:
        assert gate.reached.wait(120)
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    gate.open()
    return process.returncode


def test_a_disturbed_study_at_the_command_line_ends_where_an_undisturbed_one_does(serve, farm):
    twin = Study.create(None, farm / "farm.csv", base_url=serve().url, **PAPER)
    twin.run(on_the_farm, rounds=2)

    gate = Gate()
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in PAPER.items()]
    start = ["start", "farm.csv", "lab.igda", "--base-url", serve(gate).url, *flags]
    assert stopped_midway(gate, 4, signal.SIGKILL, *start) == -signal.SIGKILL
    assert stopped_midway(gate, 4, signal.SIGINT, *start) == 130
    in_new_process(*start)

    in_new_process("ask", "lab.igda", "--sheet", "round.csv")
    first, second, third = Study.open("lab.igda").ask()
    lines = (farm / "round.csv").read_text(encoding="utf-8").splitlines()
    lines[1] = lines[1].replace(",,", f",{not on_the_farm(*first)},", 1)
    lines[3] = lines[3].replace(",,", f",{on_the_farm(*third)},", 1)
    (farm / "round.csv").write_text("\n".join(lines), encoding="utf-8")
    assert "1 open experiment" in in_new_process("tell", "lab.igda", "round.csv").stdout
    in_new_process("tell", "lab.igda", *first, on_the_farm(*first), "--replace")

    last = ["tell", "lab.igda", *second, on_the_farm(*second)]
    stopped_midway(gate, 3, signal.SIGKILL, *last)
    assert Study.open("lab.igda").status().due == "local_update"
    in_new_process(*last)
    study = Study.open("lab.igda")
    study.tell(truthfully(study.ask()))

    assert outcome(study) == outcome(twin)
    # At each of the three stops, one reply may have been on its way to the other worker.
    assert gate.answered.total() <= twin.status().usage.calls + 3
    assert study.status().usage.calls == twin.status().usage.calls


def test_a_result_outlives_a_model_outage_and_the_next_command_finishes(serve, tmp_path):
    server = serve()
    study, twin = (
        Study.create(p, FARM, base_url=server.url, **PAPER) for p in (tmp_path / "s", None)
    )
    results = truthfully(study.ask())
    twin.tell(results)

    working, server.respond = server.respond, lambda request: refusal(503, "Down")
    with pytest.raises(IgdaError, match="Down"):
        study.tell(results)
    server.requests.clear()
    reopened = Study.open(tmp_path / "s")
    assert (len(reopened.results), reopened.status().due) == (3, "local_update")
    assert not server.requests

    server.respond = working
    reopened.ask()
    assert outcome(reopened) == outcome(twin)


def test_a_wrong_model_name_can_be_put_right_on_the_same_file(serve, tmp_path):
    server = serve(lambda r: arbitrary(r.prompt) if r.body["model"] == "m" else refusal(404, "No"))
    with pytest.raises(IgdaError, match="Could not ask n"):
        Study.create(tmp_path / "s", FARM, base_url=server.url, model="n")
    assert Study.create(tmp_path / "s", FARM, base_url=server.url, model="m").status().judge == "m"


def test_a_start_that_names_no_model_inherits_none(serve, tmp_path, embedded_model):
    server = serve(lambda request: refusal(401, "No"))
    with pytest.raises(IgdaError):
        Study.create(tmp_path / "s", FARM, base_url=server.url, model="m")
    assert Study.create(tmp_path / "s", FARM).status().judge.startswith("embedded")


def test_a_close_that_was_cut_short_closes_one_round_when_repeated(serve):
    server = serve()
    study = Study.create(None, FARM, base_url=server.url, **PAPER)
    study.tell(truthfully(study.ask()[:2]))
    working, server.respond = server.respond, lambda request: refusal(503, "Down")
    with pytest.raises(IgdaError, match="Down"):
        study.close_round()
    study.withdraw(*study.results[0].edge)
    server.respond = working
    study.close_round()
    assert (study.status().rounds_done, len(study.results)) == (1, 1)


def test_a_cap_stops_cleanly_and_a_higher_one_goes_on(serve, tmp_path):
    server, path = serve(), tmp_path / "s"
    for cap in (5, 5, 9):
        with pytest.raises(IgdaError, match=f"cap of {cap} model calls"):
            Study.create(path, FARM, base_url=server.url, max_calls=cap, **PAPER)
        assert len(server.requests) == Study.open(path).status().usage.calls == cap
    assert Study.open(path, max_calls=12).ask()
    assert len({request.prompt for request in server.requests}) == len(server.requests) == 12


def test_a_dry_run_foretells_the_step_and_saves_nothing(serve, tmp_path):
    server, path = serve(), tmp_path / "s"
    settings = {"base_url": server.url, "input_price": 2, "output_price": 10, **PAPER}
    estimate = Study.create(path, FARM, dry_run=True, **settings).estimate
    assert (list(tmp_path.iterdir()), server.requests) == ([], [])
    assert (estimate.calls, estimate.completions) == (12, 24)
    assert estimate.cost == (2 * estimate.input_tokens + 10 * estimate.output_tokens) / 1e6

    study = Study.create(path, FARM, **settings)
    assert estimate.input_tokens == pytest.approx(study.status().usage.input_tokens, rel=0.02)
    results, before = truthfully(study.ask()), path.read_bytes()
    rehearsal = Study.open(path, dry_run=True)
    rehearsal.tell(results)
    assert (path.read_bytes(), len(server.requests)) == (before, 12)
    study.tell(results)
    assert rehearsal.estimate.calls == len(server.requests) - 12
    assert rehearsal.estimate.output_tokens == study.status().usage.output_tokens - 24 * 20


def test_a_declined_step_costs_nothing(serve):
    class Thrifty(Observer):
        def approve(self, estimate):
            return False

    server = serve()
    with pytest.raises(IgdaError, match="Stopped before the first guess"):
        Study.create(None, FARM, base_url=server.url, observer=Thrifty(), **PAPER)
    assert not server.requests


def test_many_processes_telling_at_once_lose_nothing_and_close_the_round_once(serve, tmp_path):
    server, path = serve(), tmp_path / "s"
    study, twin = (Study.create(p, FARM, base_url=server.url, **PAPER) for p in (path, None))
    results = truthfully(study.ask())
    twin.tell(results)
    tellers = [command("tell", path, *edge, result) for edge, result in results.items()]
    processes = [subprocess.Popen(teller) for teller in tellers * 2]
    assert [process.wait(120) for process in processes] == [0] * 6
    assert outcome(study) == outcome(twin)
    assert study.status().usage.calls == twin.status().usage.calls


def test_a_correction_made_during_an_update_is_saved_at_once_and_undoes_it(tmp_path):
    asked, release = threading.Event(), threading.Event()

    def script(prompt):
        asked.set()
        release.wait(60)
        return verdict(77 if finding_in(prompt) else 1)

    path, model = tmp_path / "s", Scripted(script=script)
    study = Study.create(path, FARM, method="igda", model=model, prior=FARM_PRIOR, per_round=1)
    [edge] = study.ask()
    waiting = threading.Event()

    class Patient(Observer):
        def notice(self, message):
            waiting.set()

    other = Study.open(path, observer=Patient())
    threads = [
        threading.Thread(target=study.tell, args=({edge: True},)),
        threading.Thread(target=other.tell, args=({edge: False},), kwargs={"replace": True}),
    ]
    for thread, event in zip(threads, (asked, waiting), strict=True):
        thread.start()
        assert event.wait(60)
    assert [result.present for result in Study.open(path).results] == [False]
    release.set()
    for thread in threads:
        thread.join()
    assert study.status().rounds_done == 1
    assert 77 not in study.confidences().values()
