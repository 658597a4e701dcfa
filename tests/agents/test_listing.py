"""How the default method asks a chat model."""

import itertools

import pytest

from igda import Study, bundled
from igda.evals.mock_endpoint import completion

from support import FARM, FARM_PRIOR, Scripted, arbitrary, listing, offered_in, refusal, subject_in


def judged(study):
    evidence = study.state.evidence
    return {
        edge: evidence.judged[evidence.cell(edge)] for edge in evidence.edges(evidence.unsettled)
    }


def test_thirty_variables_take_ninety_completions_under_a_schema(serve):
    server = serve()
    study = Study.create(None, bundled.graph_file("brain"), model="m", base_url=server.url)
    assert sum(request.body.get("n", 1) for request in server.requests) == 90
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    names = schema["properties"]["causes"]["items"]["properties"]["name"]["enum"]
    assert sorted(names) == sorted(variable.name for variable in study.variables)


def test_samples_differ_in_order_and_share_all_before_the_question():
    model = Scripted()
    Study.create(None, list("ABCDEFGH"), model=model)
    preambles = {prompt.split("The variable in question")[0] for prompt in model.prompts}
    assert (len(model.prompts), len(preambles)) == (24, 3)


def test_samples_are_averaged_and_an_empty_list_is_an_answer():
    lists = iter([{"rain": 0.9}, {"rain": 0.6, "soil": 0.9}, {}])

    def script(prompt):
        return listing("causes", next(lists) if subject_in(prompt) == "soil" else {})

    model = Scripted(script=script)
    said = judged(Study.create(None, FARM, model=model))
    assert len(model.prompts) == 12
    assert said.pop(("rain", "soil")) == pytest.approx((80 + 20 - 98) / 3, abs=0.01)
    assert set(said.values()) == {-98}


def test_an_invented_name_is_no_answer():
    def script(prompt):
        return listing("causes", {"sun": 0.9} if subject_in(prompt) == "soil" else {})

    study = Study.create(None, FARM, model=Scripted(script=script), samples=1)
    assert study.status().unjudged == 3
    assert not study.graph().in_edges("soil")
    assert [call.target for call in study.trace(status="missing")] == ["soil"]


def test_half_an_emoji_in_a_reason_can_be_saved():
    reply = r'{"causes": [{"name": "rain", "probability": 0.9, "reason": "wet \ud83c"}]}'
    study = Study.create(None, FARM, model=Scripted(script=lambda prompt: reply), samples=1)
    assert study.why("rain", "soil").history[0].reasoning[0].text == "90%: wet ?"


def test_repeats_that_disagree_are_shown_as_one_count():
    model = Scripted()
    study = Study.create(None, FARM, prior=FARM_PRIOR, model=model, error_rate=0.2, per_round=12)
    for present in (True, False):
        study.tell({("rain", "soil"): present})
        study.close_round()
    assert '1 of 2 experiments found a direct effect of "rain" on "soil"' in model.prompts[-1]


def test_a_server_without_schemas(serve):
    no = refusal(400, "Unknown field")
    server = serve(lambda r: no if "response_format" in r.body else arbitrary(r.prompt))
    study = Study.create(None, FARM, model="m", base_url=server.url, concurrency=1)
    assert study.status().unjudged == 0
    assert len(server.requests) == 12 + 1


@pytest.mark.parametrize("settings", [{"context_tokens": 900}, {}], ids=["stated", "found out"])
def test_a_long_list_is_split_to_fit_the_context(serve, settings):
    def respond(request):
        if len(request.prompt) > 2400:
            return refusal(400, "The request exceeds the available context size")
        return completion([listing("causes", dict.fromkeys(offered_in(request.prompt), 0.75))])

    server, file = serve(respond), bundled.graph_file("asphyxia")
    study = Study.create(None, file, model="m", base_url=server.url, samples=1, **settings)
    assert set(judged(study).values()) == {50}
    assert bool(study.status().usage.failures) == (not settings)


def test_only_a_surprise_brings_a_revision_of_that_targets_untested_causes():
    model = Scripted(script=lambda prompt: listing("causes", {"soil": 0.95, "pests": 0.05}))
    study = Study.create(None, FARM, prior=FARM_PRIOR, model=model)
    before = judged(study)
    study.tell({("rain", "soil"): True, ("yield", "rain"): False, ("rain", "yield"): False})
    study.close_round()
    assert not model.prompts

    study.tell({("pests", "yield"): True})
    study.close_round()
    [prompt] = model.prompts
    assert subject_in(prompt) == "yield"
    assert '"pests" directly affects "yield"' in prompt
    assert '"rain" does not directly affect "yield"' in prompt
    assert judged(study) == before | {("soil", "yield"): 90}
    evidence = study.state.evidence
    assert evidence.edges(evidence.cited) == [("rain", "yield"), ("pests", "yield")]


def test_a_new_variable_takes_a_prompt_for_its_causes_and_one_for_its_effects():
    model = Scripted()
    study = Study.create(None, FARM, model=model, samples=1)
    before = judged(study)
    model.prompts.clear()
    model.script = lambda p: listing("effects", {"soil": 0.9}) + listing("causes", {"rain": 0.2})
    study.amend(variables={"sun": "Hours of sunshine"})

    assert [subject_in(prompt) for prompt in model.prompts] == ["sun", "sun"]
    new = dict.fromkeys(itertools.permutations([*FARM, "sun"], 2), -98)
    assert judged(study) == new | before | {("sun", "soil"): 80, ("rain", "sun"): -60}
