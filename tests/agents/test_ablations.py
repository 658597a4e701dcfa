"""The two prompt ablations: what the model is shown, and what is made of its replies."""

import pytest

from igda import IgdaError, Study

from support import FARM, FARM_PRIOR, Scripted, arbitrary, listed_pairs, pair_in, verdict


def study_with(script, method, **settings):
    model = Scripted(script=script)
    settings = {"per_round": 2, **settings}
    return Study.create(None, FARM, method=method, model=model, prior=FARM_PRIOR, **settings), model


def naming(*pairs):
    return listed_pairs("experiments", dict.fromkeys(pairs, 1))


def test_the_model_sees_the_predicted_graph_without_confidences_and_names_the_experiments():
    chosen = [("yield", "pests"), ("soil", "rain")]
    study, model = study_with(lambda _: naming(*chosen, ("rain", "soil")), "model-selects")
    assert set(study.ask()) == set(chosen)
    [prompt] = model.prompts
    assert 'you now predict:\n"rain" -> "soil"\n"rain" -> "yield"\n\n' in prompt
    assert "70" not in prompt


@pytest.mark.parametrize(
    "bad", ["No idea.", naming(), naming(("rain", "snow")), naming(("rain", "rain"))]
)
def test_a_choice_with_nothing_to_test_is_asked_for_again(bad):
    replies = iter([bad, naming(("Yield", "pests"))])
    study, _ = study_with(lambda _: next(replies), "model-selects", per_round=1)
    assert study.ask() == [("yield", "pests")]
    assert [call.status for call in study.trace(node="select")] == ["unreadable", "ok"]


def test_a_tested_pair_is_not_proposed_again_and_lots_fill_the_round():
    def script(prompt):
        return arbitrary(prompt) if "<decision>" in prompt else naming(("rain", "soil"))

    study, model = study_with(script, "model-selects")
    first = study.ask()
    assert [edge.reason.startswith("Named") for edge in first] == [True, False]
    study.tell(dict.fromkeys(first, True))
    assert len(set(study.ask()) - set(first)) == 2
    assert '"rain" -> "soil"' in model.prompts[-1].split("do not choose them")[1]
    assert [call.status for call in study.trace(node="select", round=2)][-1] == "missing"


def test_its_local_updates_neither_show_nor_keep_a_confidence():
    def script(prompt):
        if "<decision>" in prompt:
            return verdict(100 if pair_in(prompt) == ("rain", "pests") else -7)
        return naming(("rain", "soil"), ("yield", "rain"))

    study, model = study_with(script, "model-selects", per_round=1)
    study.tell({("rain", "soil"): True})
    confidences = study.confidences()
    assert (confidences["rain", "pests"], confidences["rain", "yield"]) == (50, -50)
    assert confidences["soil", "yield"] == -10
    updates = [prompt for prompt in model.prompts if "<decision>" in prompt]
    assert len(updates) == 4
    assert not any("with confidence" in prompt for prompt in updates)


def test_one_prompt_with_the_whole_graph_replaces_the_local_updates():
    changes = {("pests", "yield"): 65, ("rain", "soil"): -30, ("soil", "yield"): -99}
    study, model = study_with(lambda _: listed_pairs("changes", changes), "global-update")
    assert study.ask() == [("soil", "yield"), ("rain", "yield")]
    study.tell({("soil", "yield"): True, ("rain", "yield"): False})

    [prompt] = model.prompts
    assert '"rain" -> "soil": YES 70' in prompt
    assert '"yield" -> "pests": NO 80' in prompt
    assert '"rain" does not directly affect "yield"' in prompt
    confidences = study.confidences()
    assert [confidences[pair] for pair in changes] == [65, -30, 100]
    assert confidences["yield", "pests"] == -80


@pytest.mark.parametrize(
    "bad",
    [
        '{"changes": "none"}',
        '{"changes": ["rain"]}',
        '{"changes": [{"source": "rain", "target": "soil"}]}',
        listed_pairs("changes", {("rain", "snow"): 50}),
        listed_pairs("changes", {("rain", "soil"): 500}),
    ],
)
def test_an_unreadable_global_update_is_asked_for_again_and_no_change_is_an_answer(bad):
    replies = iter([bad, '{"changes": []}'])
    study, _ = study_with(lambda _: next(replies), "global-update")
    study.tell(dict.fromkeys(study.ask(), False))
    assert [call.status for call in study.trace()] == ["unreadable", "ok"]
    assert study.confidences()["rain", "soil"] == 70


def test_a_small_context_is_shown_only_the_predicted_edges():
    study, model = study_with(arbitrary, "global-update", context_tokens=256)
    study.tell(dict.fromkeys(study.ask(), False))
    assert "YES 70" in model.prompts[0]
    assert "NO 80" not in model.prompts[0]


@pytest.mark.parametrize("method", ["model-selects", "global-update"])
def test_it_needs_a_chat_model(method):
    with pytest.raises(IgdaError, match="needs a chat model"):
        Study.create(None, FARM, method=method, prior=FARM_PRIOR)
