"""`igda bench` as a user runs it: on processes, on a cluster, killed, and with bad input."""

import csv
import subprocess
import sys
import threading
from collections import Counter

import pytest

from igda import IgdaError
from igda.evals.bench import workers

from support import arbitrary, command


def test_quick_covers_four_methods_and_dask_gives_equal_results(igda, tmp_path, embedded_model):
    distributed = pytest.importorskip("distributed")
    flags = ["bench", "--quick", "--graphs", "asia", "--seeds", 2, "--out"]
    here = igda(*flags, tmp_path / "here", "--workers", 1)
    assert "Judge: embedded (MiniLM similarity, not a language model)" in here.out
    assert "runs: 8 of 8" in here.err
    rows = list(csv.DictReader((tmp_path / "here/results.csv").open()))
    methods = Counter(row["method"] for row in rows)
    assert methods == dict.fromkeys(["igda", "static", "random", "calibrated"], 2 * 11)

    with distributed.LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    ) as cluster:
        there = igda(*flags, tmp_path / "there", "--dask", cluster.scheduler_address, "--json")
        assert cluster.scheduler.n_tasks == 8
    assert len(there.json["standings"]) == 4
    assert list(csv.DictReader((tmp_path / "there/results.csv").open())) == rows


def test_a_killed_sweep_leaves_no_worker_and_pays_for_no_reply_twice(igda, serve, tmp_path):
    psutil = pytest.importorskip("psutil")
    reached, killed = threading.Event(), threading.Event()

    def respond(request):
        if len(server.requests) == 30:
            reached.set()
            killed.wait()
        return arbitrary(request.prompt)

    server = serve(respond)
    flags = ["bench", "--graphs", "cancer", "--methods", "igda", "--seeds", 1, "--per-round", 4]
    flags += ["--model", "m", "--base-url", server.url, "--concurrency", 1, "--out", tmp_path]
    with subprocess.Popen(command(*flags), stderr=subprocess.DEVNULL) as process:
        assert reached.wait(200)
        children = psutil.Process(process.pid).children()
        process.kill()
    _, alive = psutil.wait_procs(children, timeout=60)
    killed.set()
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)

    [standing] = igda(*flags, "--json").json["standings"]
    assert standing["last_f1"] == 1
    assert len(server.requests) == 20 + standing["calls"] + 1  # the one in flight at the kill


def test_a_dry_run_counts_the_papers_first_guess_and_calls_nothing(igda, serve):
    server = serve()
    flags = ["--graphs", "brain", "--methods", "static", "--model", "m", "--base-url", server.url]
    [estimate] = igda("bench", *flags, "--dry-run", "--json").json["estimates"]
    assert (estimate["calls"], estimate["completions"]) == (870, 13_920)
    assert not server.requests


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--graphs asa", "Did you mean 'asia'"),
        ("--methods statik", "Did you mean 'static'"),
        ("--methods global-update", "needs a chat model"),
        ("--seeds 0", "seeds"),
        ("--round-share nan", "round_share"),
        ("--git-rows many", "git_rows"),
        ("--workers 0", "at least one worker"),
        ("--hide-names", "cannot hide"),
        ("--update-model strong", "cannot update"),
        ("--judges m@http://me:key@127.0.0.1/v1", "may hold no key"),
        ("--base-url http://127.0.0.1/v1", "add --model"),
        ("--savings --rounds 3", "has no rounds"),
        ("--savings --judges some-model", "folder of priors"),
    ],
)
def test_bad_input_is_explained_before_any_work(igda, tmp_path, flags, message):
    usual = ["--graphs", "asia", "--prior", "simulated", "--out", tmp_path / "out"]
    printed = igda("bench", *usual, *flags.split())
    assert printed.code == 1
    assert message in printed.err
    assert not (tmp_path / "out").exists()


def test_it_neither_overwrites_other_results_nor_mistakes_a_graph_for_a_bundled_one(igda, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    assert "of something else" in igda("bench", "--quick", "--out", tmp_path).err
    (tmp_path / "asia.csv").write_text("source,target\nDyspnoea,Smoking\n")
    flags = ["--graphs", tmp_path / "asia.csv", "--prior", "simulated", "--out", tmp_path / "out"]
    assert "not the bundled asia" in igda("bench", *flags).err


def test_without_the_embedded_model_it_says_what_runs_offline(igda, tmp_path, monkeypatch):
    def offline(graph):
        raise IgdaError("The download failed.")

    monkeypatch.setattr("igda.agents.judges.embedded._likeness", offline)
    printed = igda("bench", "--quick", "--out", tmp_path)
    advice = printed.err.split("add ")[1].strip(".\n").split()
    assert igda("bench", "--quick", *advice, "--dry-run", "--json").json["runs"] == 60


def test_a_cluster_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(IgdaError, match="--extra dask"), workers.on_dask("unused"):
        pass


def test_only_the_bench_command_loads_the_evaluation():
    script = """import sys; from igda.cli import main; main(["graphs"])
print([name for name in sys.modules if name.startswith("igda.evals")])"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[]"


@pytest.mark.parametrize(("name", "flag"), [("bench", "--dag"), ("graphs", "--quick")])
def test_a_flag_of_another_command_is_refused(igda, capsys, name, flag):
    with pytest.raises(SystemExit, match="2"):
        igda(name, flag)
    assert f"unrecognized arguments: {flag}" in capsys.readouterr().err
