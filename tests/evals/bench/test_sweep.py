"""What a sweep runs, what it pays for, and what it shows a judge."""

import json
from collections import Counter

import pytest

from igda import IgdaError, KnownGraph, Observer, Study, bundled
from igda.evals.bench import plan, sweep
from igda.evals.bench.options import Options

from support import FARM, FARM_EDGES, FARM_PRIOR, KEY, Notices, arbitrary, refusal, verdict


def chat(server, **more):
    return {"model": "m", "base_url": server.url, "samples": 2, **more}


def first_guess_prompts(server):
    prompts = [request.prompt for request in server.requests]
    return [p for p in prompts if "<decision>" in p and "has shown" not in p]


def named(done):
    return {str(run.contender): run for run in done.runs}


def test_a_run_is_what_a_study_gives(swept):
    done = swept(prior="prior.json", methods=["random", "calibrated"], seeds=2)
    for run in done.runs:
        settings = {"method": run.contender.method, "seed": run.seed, "per_round": 4}
        study = Study.create(None, FARM, prior=FARM_PRIOR, **settings)
        study.run(KnownGraph(FARM_EDGES))
        assert [(p.f1, p.precision, p.recall, p.shd) for p in run.rounds] == [
            pytest.approx(round_.score) for round_ in study.history()
        ]
        assert run.judge == "recorded (made up for the tests)"
    assert [round_.experiments for round_ in done.runs[0].rounds] == [0, 4, 8, 12]
    assert len(done.runs) == 4


def test_all_methods_and_seeds_share_one_first_guess_and_every_call_is_counted(swept, serve):
    server = serve()
    done = swept(settings=chat(server), seeds=2)
    assert list(named(done)) == [
        *("igda", "static", "random", "calibrated"),
        *("model-selects", "global-update", "calibrated-listing"),
    ]
    assert list(Counter(first_guess_prompts(server)).values()) == [1] * 12
    by_pair, by_list = done.guesses
    assert (by_pair.spent.calls, by_list.spent.calls) == (12, 8)
    face_value = [run for run in done.runs if "calibrated" not in run.contender.method]
    assert {run.rounds[0].f1 for run in face_value} == {by_pair.f1}
    assert sum(run.last.calls for run in done.runs) == len(server.requests) - 20
    assert named(done)["static"].last.calls == 0
    assert [round_.calls for round_ in named(done)["global-update"].rounds] == [0, 1, 2, 2]
    assert "Secret" not in "".join(request.prompt for request in server.requests)


def test_the_estimate_comes_first_and_is_near(swept, serve, out):
    class Declining(Observer):
        def approve(self, estimate):
            return False

    server = serve()
    given = {"graphs": ["cancer"], "methods": ["igda", "global-update"], "settings": chat(server)}
    with pytest.raises(IgdaError, match="Stopped before the sweep"):
        swept(Declining(), **given)
    assert not server.requests
    assert not out.root.exists()

    options = Options(seeds=1, per_round=4, **given)
    [estimate] = sweep.workload(options, out).estimates
    notices = Notices()
    swept(notices, **given)
    assert f"about {estimate.calls} model calls" in notices.text
    assert estimate.calls == pytest.approx(len(server.requests), rel=0.2)
    assert str(sweep.workload(options, out)).endswith("2 of them done, and takes no model calls.")


def test_other_options_reuse_only_what_they_leave_unchanged(swept, serve):
    server = serve()

    def paid_for(settings=None, **given):
        before = len(server.requests)
        done = swept(methods=["igda"], settings=chat(server, **settings or {}), **given)
        return len(server.requests) - before, done.runs[0]

    first, short = paid_for(rounds=1)
    more, long = paid_for()
    assert (first, first + more) == (12 + short.last.calls, 12 + long.last.calls)
    assert paid_for({"concurrency": 2, "timeout": 9}) == (0, long)
    assert paid_for(rounds=2)[1].rounds == long.rounds[:3]
    calls, other = paid_for(per_round=6)
    assert (calls, len(other.rounds)) == (other.last.calls, 3)
    assert paid_for({"temperature": 1})[0] == first + more


def test_a_changed_prior_or_graph_or_a_damaged_result_is_run_again(swept, farm, out):
    def first_f1():
        return swept(prior="prior.json", methods=["static"]).runs[0].rounds[0].f1

    assert first_f1() == 0.4
    for file in (out.root / "runs").iterdir():
        file.write_text("{")
    assert first_f1() == 0.4
    (farm / "prior.json").write_text(json.dumps({"confidences": [["rain", "soil", 9]]}))
    assert first_f1() == 0.5
    graph = json.loads((farm / "farm.json").read_text())
    (farm / "farm.json").write_text(json.dumps(graph | {"edges": [["rain", "soil"]]}))
    assert first_f1() == 1


def test_a_cap_stops_the_sweep_and_lifting_it_loses_no_reply(swept, serve):
    server = serve()
    with pytest.raises(IgdaError, match="cap of 5"):
        swept(methods=["static"], settings=chat(server, max_calls=5))
    swept(methods=["static"], settings=chat(server))
    assert len(server.requests) == 12


def test_with_names_hidden_a_judge_sees_nothing_of_the_graph(swept, serve):
    def knowing(request):
        known = any(f'Does "{s}" directly affect "{t}"' in request.prompt for s, t in FARM_EDGES)
        return verdict(90 if known else -90)

    server = serve(knowing)
    runs = named(swept(methods=["igda"], hide_names=True, settings=chat(server)))
    assert [run.right_from_the_start for run in runs.values()] == [True, False]
    assert runs["igda (names hidden)"].last.f1 == 1
    hidden = "".join(request.prompt for request in server.requests if '"X1"' in request.prompt)
    assert hidden
    assert not any(word in hidden for word in [*FARM, *FARM.values(), "wheat"])


def test_hidden_names_keep_the_shape_but_neither_aliases_nor_order():
    asia = bundled.graph("asia")
    hidden = plan.with_names_hidden(asia)
    backwards = asia.model_copy(update={"variables": asia.variables[::-1]})
    assert plan.with_names_hidden(backwards) == hidden
    assert {(v.description, v.alias) for v in hidden.variables} == {("", None)}
    assert (hidden.domain, hidden.provenance) == ("", {})
    degrees = [sorted(d for _, d in graph.to_networkx().in_degree) for graph in (asia, hidden)]
    assert degrees[0] == degrees[1]


def test_another_model_updates_and_others_guess_each_at_its_own_server(swept, serve):
    big, small = serve(), serve()
    others = {"update_model": f"small@{small.url}", "judges": ["third", "prior.json"]}
    runs = named(swept(methods=["static"], settings=chat(big), **others))
    assert {name: run.judge for name, run in runs.items()} == {
        "static": "m",
        "igda (updates by small)": "m; updates by small",
        "static (guess by third)": "third",
        "static (guess by prior.json)": "recorded (made up for the tests)",
    }
    assert Counter(request.body["model"] for request in big.requests) == {"m": 12, "third": 12}
    assert len(small.requests) == runs["igda (updates by small)"].last.calls > 0
    assert not first_guess_prompts(small)


def test_after_a_recording_the_embedded_judge_updates_and_says_so(swept, embedded_model):
    runs = named(swept(graphs=["covid"], prior="simulated", methods=["igda", "static"], rounds=5))
    assert runs["igda"].judge == runs["static"].judge + "; updates by embedded"
    assert runs["igda"].last.brier != runs["static"].last.brier


def test_a_failing_run_is_named_and_no_key_reaches_a_file(swept, serve, out, monkeypatch):
    def respond(request):
        refused = "has shown" in request.prompt
        return refusal(401, f"Bad key {KEY}") if refused else arbitrary(request.prompt)

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = serve(respond)
    with pytest.raises(IgdaError, match="farm, igda, seed 0: Could not ask m"):
        swept(methods=["static", "igda"], settings=chat(server))
    assert KEY in server.requests[-1].headers["authorization"]
    files = [path for path in out.root.rglob("*") if path.is_file()]
    assert len([file for file in files if file.suffix == ".json"]) == 1
    assert not any(KEY.encode() in file.read_bytes() for file in files)


def test_git_takes_the_acyclic_graphs_and_the_rows_asked_for(swept):
    pytest.importorskip("jax")
    small = ["distribution_steps=20", "graph_steps=10", "warm_up_epochs=1"]
    given = {"git_rows": ["20x100"], "git_settings": small, "methods": ["git"]}
    done = swept(graphs=["arctic", "cancer"], **given)
    assert [(run.graph, str(run.contender), run.judge) for run in done.runs] == [
        ("cancer", "git", "none (5000x100 rows from random tables)"),
        ("cancer", "git (rows 20x100)", "none (20x100 rows from random tables)"),
    ]
    full, starved = done.runs
    assert [round_.share_tested for round_ in full.rounds] == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert full.rounds[0].f1 == 0 < full.last.f1
    assert full.rounds != starved.rounds
    with pytest.raises(IgdaError, match="only graphs without cycles"):
        swept(graphs=["arctic"], **given)
    with pytest.raises(IgdaError, match="no BIF file"):
        swept(graphs=["cancer"], bif="missing", **given)
