def test_chosen_perturbations_beat_a_screen_and_its_reduction(igda):
    flags = ["--graphs", "covid", "--seeds", 1, "--workers", 1]
    [run] = igda("bench", "--perturbations", *flags, "--json").json
    assert (run["world"], run["guess"], run["signs"]) == ("paths", "strong", None)
    assert run["chosen"][2] > run["random"][1] > run["reduction"]
    assert run["chosen"][2] > run["at_first"]


def test_a_graph_of_the_other_split_is_refused(igda):
    done = igda("bench", "--perturbations", "tuning", "--graphs", "covid")
    assert (done.code, "No graph" in done.err) == (1, True)
