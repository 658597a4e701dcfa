"""Algorithm 1, followed through cases worked out on paper."""

from collections import Counter
from itertools import cycle

import pytest

from igda import Study

from support import FARM, Scripted, finding_in, pair_in, verdict

# Each pair's 16 samples repeat these two values.
SAMPLES = {
    ("A", "B"): (90, -70),  # mean +10
    ("A", "C"): (-20, -20),  # -20
    ("B", "A"): (-100, -100),  # -100: the model is certain
    ("B", "C"): (40, 80),  # +60
    ("C", "A"): (-90, -70),  # -80
    ("C", "B"): (50, -50),  # 0, which counts as an edge
}
UPDATES = {  # (tested pair, neighbour)
    (("A", "B"), ("A", "C")): 30,
    (("C", "B"), ("C", "A")): -40,
    (("A", "C"), ("B", "C")): 90,
}


def test_two_rounds_on_three_variables():
    samples = {pair: cycle(values) for pair, values in SAMPLES.items()}

    def script(prompt):
        tested, pair = finding_in(prompt), pair_in(prompt)
        return verdict(UPDATES[tested, pair] if tested else next(samples[pair]))

    model = Scripted(script=script)
    study = Study.create(None, ["A", "B", "C"], method="igda", model=model, per_round=2)

    assert Counter(map(pair_in, model.prompts)) == dict.fromkeys(SAMPLES, 16)
    assert study.confidences() == {pair: sum(values) / 2 for pair, values in SAMPLES.items()}
    assert set(study.graph().edges) == {("A", "B"), ("B", "C"), ("C", "B")}
    assert study.ask() == [("C", "B"), ("A", "B")]

    model.prompts.clear()
    study.tell({("C", "B"): False, ("A", "B"): True})

    assert len(model.prompts) == 2
    [on_a_to_c] = [prompt for prompt in model.prompts if pair_in(prompt) == ("A", "C")]
    assert '"A" directly affects "B"' in on_a_to_c
    assert "you predict NO, with confidence 20" in on_a_to_c
    assert study.confidences() == {
        ("A", "B"): 100,
        ("A", "C"): 30,
        ("B", "A"): -100,
        ("B", "C"): 60,
        ("C", "A"): -40,
        ("C", "B"): -100,
    }
    assert study.ask() == [("A", "C"), ("C", "A")]

    model.prompts.clear()
    study.tell({("A", "C"): False, ("C", "A"): False})

    # B → A shares a target with C → A, but is at -100: no update, and selected last.
    assert [pair_in(prompt) for prompt in model.prompts] == [("B", "C")]
    assert study.confidences()["B", "C"] == 90
    assert study.ask() == [("B", "C"), ("B", "A")]


def test_updates_of_one_round_start_from_the_same_value_and_are_averaged():
    prior = {"default": -90, "confidences": [["A", "B", 1], ["D", "C", 2], ["A", "C", 50]]}

    def script(prompt):
        return verdict({("A", "B"): 80, ("D", "C"): -20}[finding_in(prompt)])

    model = Scripted(script=script)
    study = Study.create(None, list("ABCD"), method="igda", model=model, prior=prior, per_round=2)
    study.tell({("A", "B"): True, ("D", "C"): False})

    on_a_to_c = [prompt for prompt in model.prompts if pair_in(prompt) == ("A", "C")]
    assert ["predict YES, with confidence 50" in prompt for prompt in on_a_to_c] == [True, True]
    assert study.confidences()["A", "C"] == (80 - 20) / 2
    assert study.confidences()["B", "A"] == -90


@pytest.mark.parametrize(
    ("neighbours", "updated"),
    [("same", {"AC", "CB"}), ("any", {"AC", "CB", "BA", "BC", "CA"})],
)
def test_which_pairs_are_neighbours(neighbours, updated):
    model, prior = Scripted(), {"default": -90, "confidences": [["A", "B", 1]]}
    settings = {"method": "igda", "per_round": 1, "neighbours": neighbours}
    Study.create(None, list("ABC"), model=model, prior=prior, **settings).tell({("A", "B"): True})
    assert {"".join(pair_in(prompt)) for prompt in model.prompts} == updated


def test_a_pair_with_no_readable_answer_is_not_predicted_and_is_selected_first():
    model = Scripted(script=lambda p: "Hm." if pair_in(p) == ("soil", "rain") else verdict(1))
    study = Study.create(None, FARM, method="igda", model=model, samples=1)
    assert ("soil", "rain") not in study.confidences()
    assert len(study.graph().edges) == 11
    assert study.ask()[0] == ("soil", "rain")


@pytest.mark.parametrize("method", ["static", "random"])
def test_baselines_never_update(method):
    model = Scripted()
    study = Study.create(None, FARM, method=method, model=model, samples=1)
    before, asked = study.confidences(), study.ask()
    study.tell(dict.fromkeys(asked, True))
    assert len(model.prompts) == 12
    assert study.confidences() == before | dict.fromkeys(asked, 100)


def test_updates_may_use_another_model():
    first, second = Scripted(), Scripted()
    study = Study.create(None, FARM, method="igda", model=first, update_model=second, samples=1)
    study.run(lambda source, target: True, rounds=1)
    assert not any(map(finding_in, first.prompts))
    assert second.prompts
    assert all(map(finding_in, second.prompts))
