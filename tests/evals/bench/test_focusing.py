def test_a_focus_saves_edge_tests(igda, monkeypatch):
    monkeypatch.setattr("igda.evals.bench.focusing._ROWS", [("edge", "paths", "strong")])
    runs = igda("bench", "--focus", "--graphs", "tooth_loss", "--workers", 1, "--json").json
    assert all(run["at_first"] < 0.9 <= run["focused"]["f1"] for run in runs)
    focused, without = (sum(run[k]["experiments"] for run in runs) for k in ("focused", "without"))
    assert focused < without


def test_a_graph_of_the_other_split_is_refused(igda):
    done = igda("bench", "--focus", "tuning", "--graphs", "tooth_loss")
    assert (done.code, "No graph" in done.err) == (1, True)
