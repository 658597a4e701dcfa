"""The ways that OpenAI-compatible servers differ and fail, each against a local mock."""

import itertools
import socket
import threading
import time

import pytest
from langchain_core.caches import InMemoryCache
from langchain_openai import ChatOpenAI

from igda import IgdaError, Study
from igda.evals.mock_endpoint import Response, completion

from support import FARM, KEY, Notices, Scripted, arbitrary, pair_in, refusal, verdict

pytestmark = pytest.mark.usefixtures("no_backoff")

YES = verdict(80)
ALL_YES = dict.fromkeys(itertools.permutations(FARM, 2), 80)


def start(server, path=None, **settings):
    usual = {"method": "igda", "model": "m", "base_url": server.url, "samples": 1}
    return Study.create(path, FARM, **usual | settings)


def first(count, response, then=YES):
    numbers = itertools.count()
    return lambda request: response if next(numbers) < count else then


def test_sixteen_samples_take_one_request_with_one_user_message(serve):
    server = serve(lambda request: completion([verdict(10 + i) for i in range(request.body["n"])]))
    study = start(server, samples=None)
    assert set(study.confidences().values()) == {17.5}
    assert len(server.requests) == 12
    body = server.requests[0].body
    assert [message["role"] for message in body["messages"]] == ["user"]
    assert body.keys() == {"messages", "model", "n", "stream"}
    assert study.status().usage.output_tokens == 12 * 16 * 20


def test_n_is_ignored(serve):
    server = serve(lambda request: completion([YES]))
    assert start(server, samples=4).confidences() == ALL_YES
    assert len(server.requests) == 12 * 4


@pytest.mark.parametrize(("status", "refusals"), [(400, 1), (422, 1), (500, 3)])
def test_n_is_refused_in_any_words_and_not_sent_again(serve, status, refusals):
    server = serve(lambda request: refusal(status, "Nope") if "n" in request.body else YES)
    study = start(server, samples=4, concurrency=1, temperature=0.5)
    assert study.confidences() == ALL_YES
    assert len(server.requests) == 12 * 4 + refusals
    assert server.requests[-1].body["temperature"] == 0.5


def test_a_refused_temperature_is_dropped_told_and_recorded(serve):
    no = refusal(400, "Unsupported parameter: 'temperature'", code="unsupported_parameter")
    server, notices = serve(lambda r: no if "temperature" in r.body else YES), Notices()
    study = start(server, samples=2, temperature=0.2, observer=notices)
    assert notices.text.count("takes no temperature") == 1
    assert [call.parameters for call in study.trace(status="ok")] == [{"n": 2}] * 12


@pytest.mark.parametrize(
    ("refused", "taken"),
    [("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")],
)
def test_the_token_limit_goes_by_the_name_that_the_server_takes(serve, refused, taken):
    server = serve(lambda request: refusal(422, "Extra input") if refused in request.body else YES)
    assert start(server, max_tokens=99).confidences() == ALL_YES
    assert server.requests[-1].body[taken] == 99


def test_only_the_option_at_fault_is_given_up(serve):
    def respond(request):
        refused = request.body.keys() & {"response_format", "max_completion_tokens"}
        return refusal(400, "Not supported") if refused else arbitrary(request.prompt)

    server = serve(respond)
    start(server, method="calibrated", samples=3, max_tokens=500, temperature=0.5, concurrency=3)
    assert server.requests[-1].body.keys() >= {"max_tokens", "temperature"}


@pytest.mark.parametrize(("status", "failing"), [(400, {3}), (503, {0, 1, 2, 3})])
def test_a_brief_fault_does_not_multiply_the_calls(serve, status, failing):
    numbers = itertools.count()
    server = serve(lambda request: refusal(status, "Hm") if next(numbers) in failing else YES)
    start(server, samples=16, concurrency=1)
    assert len(server.requests) == 12 + len(failing)


def test_refusals_about_one_variable_do_not_block_the_study(serve):
    server = serve(lambda request: "I cannot help." if "abuse" in pair_in(request.prompt) else YES)
    settings = {"method": "igda", "model": "m", "base_url": server.url, "concurrency": 2}
    assert Study.create(None, ["abuse", *"ABCDE"], **settings).status().unjudged == 10
    study = Study.create(None, list("ABCDE"), **settings)
    study.amend(variables=["abuse"])
    assert study.status().unjudged == 10


def test_a_blocked_prompt_is_not_sent_again_on_resuming(serve, tmp_path):
    server = serve(first(3, refusal(400, "Filtered", code="content_filter")))
    with pytest.raises(IgdaError, match="cap of 5"):
        start(server, tmp_path / "s", max_calls=5)
    assert start(server, tmp_path / "s").status().unjudged == 3
    assert len(server.requests) == 12


def test_thinking_that_uses_up_the_limit_stops_early_and_raising_it_goes_on(serve, tmp_path):
    server = serve(lambda r: YES if r.body["max_tokens"] > 50 else completion([""], "length"))
    with pytest.raises(IgdaError, match="token limit"):
        start(server, tmp_path / "s", max_tokens=50, concurrency=1)
    assert len(server.requests) == 24
    assert start(server, tmp_path / "s", max_tokens=500).confidences() == ALL_YES


def test_content_in_blocks_skips_the_reasoning(serve):
    blocks = [{"type": "reasoning", "reasoning": verdict(-5)}, {"type": "text", "text": YES}]
    assert start(serve(first(1, completion([None]), completion([blocks])))).confidences() == ALL_YES


@pytest.mark.parametrize(
    "fault",
    [
        Response({"choices": None, "error": {"code": 429, "message": "Busy"}}),
        Response({"choices": None}),
        Response({"choices": []}),
        Response("<html>Bad gateway</html>", 502),
        refusal(503, "Loading model"),
    ],
)
def test_a_passing_fault_is_retried_and_recorded(serve, fault):
    study = start(serve(first(2, fault)))
    assert study.confidences() == ALL_YES
    assert len(list(study.trace(status="failed"))) == 2


def test_a_lasting_error_inside_a_200_shows_the_providers_message(serve):
    server = serve(
        lambda r: Response({"choices": None, "error": {"code": 402, "message": "Pay up"}})
    )
    with pytest.raises(IgdaError, match=r"credit has run out.*Pay up"):
        start(server)


@pytest.mark.parametrize("header", [{"Retry-After": "0.4"}, {"retry-after-ms": "400"}])
def test_a_rate_limit_holds_back_every_worker(serve, header):
    limited_until, early, notices = [], [], Notices()

    def respond(request):
        if len(server.requests) == 3 and not limited_until:
            limited_until.append(time.monotonic() + 0.4)
            return refusal(429, "Slow down", header)
        if limited_until and time.monotonic() < limited_until[0]:
            early.append(request)
        time.sleep(0.05)
        return YES

    server = serve(respond)
    assert start(server, concurrency=2, observer=notices).confidences() == ALL_YES
    assert len(early) <= 2  # at most what the other worker sent before the refusal was read
    assert "waiting 0.4 s" in notices.text


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (refusal(429, "Quota", code="insufficient_quota"), "credit has run out"),
        (refusal(401, "Incorrect API key"), "refused the key"),
        (refusal(404, "The model `m` does not exist"), "Check --model"),
        (refusal(400, "m is not a valid model ID"), "not a valid model ID"),
        (refusal(429, "Daily limit", {"Retry-After": "80000"}), "Daily limit"),
    ],
)
def test_a_lasting_fault_is_not_retried(serve, response, cause):
    server = serve(lambda request: response)
    with pytest.raises(IgdaError, match=cause):
        start(server, concurrency=1)
    assert len(server.requests) == 1


def test_a_server_that_is_not_running():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(IgdaError, match="cannot be reached"):
            Study.create(None, FARM, model="m", base_url=url)


def test_a_request_that_never_returns(serve):
    release = threading.Event()
    server = serve(lambda request: release.wait() and YES)
    with pytest.raises(IgdaError, match="Raise --timeout"):
        start(server, timeout=0.05)
    release.set()


def test_calls_that_time_out_while_others_get_through_lower_the_concurrency(serve):
    numbers, release, in_flight, crowd = itertools.count(), threading.Event(), [], []

    def respond(request):
        if next(numbers) < 3:
            release.wait()
        else:
            in_flight.append(None)
            crowd.append(len(in_flight))
            time.sleep(0.05)
            in_flight.pop()
        return YES

    settings = {"method": "igda", "samples": 1, "concurrency": 4, "timeout": 1}
    study = Study.create(None, list("ABCDEFG"), model="m", base_url=serve(respond).url, **settings)
    release.set()
    assert study.status().unjudged == 0
    assert crowd[-10:] == [1] * 10


def test_a_prompt_that_the_server_cuts_short_gets_a_warning(serve):
    server, notices = serve(lambda r: completion([YES], prompt_tokens=200)), Notices()
    start(server, domain="Farming. " * 500, observer=notices)
    assert notices.text.count("cutting prompts short") == 1


@pytest.mark.parametrize(
    "blocked",
    [refusal(400, "Filtered", code="content_filter"), completion([None], "content_filter")],
)
def test_a_blocked_prompt_leaves_one_pair_without_an_answer(serve, blocked):
    server = serve(lambda request: blocked if pair_in(request.prompt) == ("pests", "rain") else YES)
    notices = Notices()
    study = start(server, observer=notices)
    assert ALL_YES.keys() - study.confidences().keys() == {("pests", "rain")}
    assert [call.subject for call in study.trace(status="blocked")] == ["pests → rain"]
    assert "pests → rain" in notices.text


def test_an_unreadable_reply_is_asked_again_and_then_recorded_as_missing(serve):
    server = serve(lambda request: "Hm." if pair_in(request.prompt) == ("soil", "rain") else YES)
    calls = list(start(server).trace(source="soil", target="rain"))
    assert [(call.attempt, call.status) for call in calls] == [
        (1, "unreadable"),
        (2, "unreadable"),
        (3, "missing"),
    ]


def test_a_model_that_ignores_the_form_is_held_to_a_schema_when_asked_again(serve):
    held = '{"reasoning": "A <decision> is hard.", "decision": "YES", "confidence": 80}'
    server = serve(lambda request: held if "response_format" in request.body else "Yes, I think.")
    assert start(server, samples=16).confidences() == ALL_YES
    assert len(server.requests) == 24


def test_only_the_unreadable_samples_are_asked_again(serve):
    server = serve(first(1, completion([verdict(20), "Hm.", verdict(20), ""])))
    study = start(server, samples=4, concurrency=1)
    assert [request.body["n"] for request in server.requests[:3]] == [4, 2, 4]
    assert study.confidences()[pair_in(server.requests[0].prompt)] == 50


@pytest.mark.parametrize("names", [list("AB"), list("ABCDEFGHIJ")])
@pytest.mark.parametrize(
    "reply", ["I cannot say.", completion(["I cannot say."])], ids=["n", "one"]
)
def test_no_readable_reply_stops_early(serve, names, reply):
    server = serve(lambda request: reply)
    with pytest.raises(IgdaError, match=r"No reply of m was readable.*I cannot say"):
        Study.create(None, names, method="igda", model="m", base_url=server.url, concurrency=8)
    assert len(server.requests) <= (2 * 16 * 3 if len(names) == 2 else 40)


def test_calls_in_flight_reach_the_concurrency_and_never_pass_it(serve):
    together, in_flight, peak = threading.Barrier(3, timeout=30), [], []

    def respond(request):
        in_flight.append(None)
        peak.append(len(in_flight))
        together.wait()
        in_flight.pop()
        return YES

    start(serve(respond), concurrency=3)
    assert max(peak) == 3


def test_langchains_cache_does_not_make_the_samples_equal():
    numbers = itertools.count(1)
    model = Scripted(script=lambda prompt: verdict(next(numbers)), cache=InMemoryCache())
    study = Study.create(None, list("AB"), method="igda", model=model, samples=3, concurrency=1)
    assert list(study.confidences().values()) == [2, 5]


def test_a_chat_openai_object_serves_several_steps(serve):
    server = serve()
    model = ChatOpenAI(model="m", base_url=server.url, api_key=KEY, extra_body={"top_k": 5})
    study = Study.create(None, FARM, method="igda", model=model, samples=2)
    study.run(lambda source, target: True, rounds=1)
    assert {call.node for call in study.trace(status="ok")} == {"first_guess", "local_update"}
    assert server.requests[0].body | {"n": 2, "top_k": 5} == server.requests[0].body


def test_an_azure_address_keeps_its_api_version(serve):
    server = serve(lambda request: arbitrary(request.prompt))
    start(server, base_url=f"{server.url}/deployments/d?api-version=2024-10-21")
    assert server.requests[0].path == "/v1/deployments/d/chat/completions?api-version=2024-10-21"
