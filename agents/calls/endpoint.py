"""One chat model: its address and key, and the request options that it has turned out to take."""

import asyncio
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from langchain_core.outputs import ChatResult, LLMResult
from langchain_core.runnables import RunnableConfig
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from openai import DefaultAsyncHttpxClient
from pydantic import SecretStr

from igda.agents.calls.faults import FaultError, Kind, diagnose
from igda.agents.calls.prompt import Options
from igda.agents.record.calls import Reply
from igda.graphs.errors import IgdaError

OPENAI = "https://api.openai.com/v1"
_NO_KEY = "none"
_PLAIN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host"}
_PLAIN_HEADERS.add("x-stainless-raw-response")  # the library reads this one back

# The order in which options are given up when a refusal does not name the one at fault.
# `max_tokens` is sent first: servers that lack it say so, while some ignore its newer name.
_FALLBACKS = {
    "n": "gives one reply a request, so samples are asked for one by one",
    "max_tokens": "takes the token limit as max_completion_tokens",
    "response_format": "takes no JSON schema, so only the prompt asks for the form",
    "temperature": "takes no temperature, so its own is used",
}


def _without(options: Options, refused: Collection[str]) -> Options:
    kept = {name: value for name, value in options.items() if name not in refused}
    if "max_tokens" in options and "max_tokens" not in kept:
        kept["max_completion_tokens"] = options["max_tokens"]
    return kept


def _redact(text: str, model: BaseChatModel) -> str:
    for secret in vars(model).values():
        # A short one is a placeholder such as "EMPTY", and may be an ordinary word.
        if isinstance(secret, SecretStr) and len(key := secret.get_secret_value()) >= 8:
            text = text.replace(key, "[key]")
    return text.encode(errors="replace").decode()  # a reply can hold half a surrogate pair


def _fault(error: Exception, model: BaseChatModel) -> FaultError:
    fault = diagnose(error)
    return replace(fault, message=_redact(fault.message, model)[:500])


class _DiscreetChatOpenAI(ChatOpenAI):
    """Some servers echo the key. This removes it before a tracer sees the reply or the error."""

    async def _agenerate(self, *args: Any, **kwargs: Any) -> ChatResult:
        try:
            result = await super()._agenerate(*args, **kwargs)
        except Exception as error:
            raise _fault(error, self) from None
        for generation in result.generations:
            generation.text = generation.message.content = _redact(generation.message.text, self)
        return result


def _anonymous_client() -> DefaultAsyncHttpxClient:
    """The client library adds headers from the environment, and any of them may be a key."""

    async def strip(request: Any) -> None:
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]

    return DefaultAsyncHttpxClient(event_hooks={"request": [strip]})


class Endpoint:
    def __init__(self, model: BaseChatModel, place: str, key_advice: str = "") -> None:
        if model.cache or (model.cache is None and get_llm_cache()):
            # LangChain's cache would give every sample the same reply.
            model = model.model_copy(update={"cache": False})
        self._model = model
        self.place = place
        self.key_advice = key_advice
        self._takes_options = isinstance(model, BaseChatOpenAI) and not model.use_responses_api
        self._refused: set[str] = set()
        self._accepted: set[str] = set()
        self.answers = 0

    @classmethod
    def at(cls, name: str, address: str, *, trusted: bool) -> "Endpoint":
        """An address that only a study file names gets no key."""
        key = os.environ.get("OPENAI_API_KEY", "").strip() if trusted else ""
        if not (key.isascii() and key.isprintable()):
            raise IgdaError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        if address == OPENAI and not key:
            raise IgdaError(
                f"{name} needs a key: set OPENAI_API_KEY, or name your own server with --base-url."
            )
        parts = urlsplit(address)
        model = _DiscreetChatOpenAI(
            model=name,
            base_url=parts._replace(query="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            api_key=SecretStr(key or _NO_KEY),
            max_retries=0,
            use_responses_api=False,
            http_async_client=None if trusted else _anonymous_client(),
        )
        advice = "" if key else "No key was sent, since OPENAI_API_KEY is not set."
        if not trusted:
            advice = (
                "No key was sent, since only the study file names this address. If you trust it, "
                f"pass --base-url {address} or set OPENAI_BASE_URL to it."
            )
        return cls(model, address, advice)

    def usable(self, options: Options) -> Options:
        return _without(options, self._refused) if self._takes_options else {}

    def fallbacks(
        self, options: Options, fault: FaultError, tries: int
    ) -> list[tuple[Collection[str], Options]]:
        """What to give up after this fault, and what to send instead: the least loss first."""
        suspects = [name for name in _FALLBACKS if name in options]
        if fault.kind is Kind.REFUSED:
            suspects.sort(key=lambda name: name == "n" or name not in fault.message)
        elif fault.status == 500 and tries >= 3:  # some servers refuse these two in that way
            suspects = [n for n in suspects if n in {"n", "response_format"} - self._accepted]
        else:
            return []
        # A request that has worked before is first sent again as it is.
        fewest = (
            0 if fault.kind is Kind.REFUSED and self._accepted >= set(options) and suspects else 1
        )
        sizes = range(fewest, len(suspects) + 1)
        losses = [loss for size in sizes for loss in combinations(suspects, size)]
        return [(loss, _without(options, loss)) for loss in losses]

    def remember(self, refused: Iterable[str]) -> list[str]:
        """Once a request has worked without these options. Says what is new."""
        new = [name for name in refused if name not in self._refused]
        self._refused.update(new)
        return [f"{self.place} {_FALLBACKS[name]}." for name in new]

    async def send(
        self, text: str, options: Options, timeout: float, config: RunnableConfig
    ) -> tuple[list[Reply], Mapping[str, Any]]:
        """The replies and the token counts. One user message, since some refuse a system one."""
        body: dict[str, Any] = {}
        if options:
            # As they are: LangChain would rename some, and parse the reply for others.
            body["extra_body"] = {**(getattr(self._model, "extra_body", None) or {}), **options}
        try:
            async with asyncio.timeout(timeout):
                result = await self._model.agenerate(
                    [[HumanMessage(text)]],
                    callbacks=config.get("callbacks"),
                    metadata=config.get("metadata"),
                    run_name=config.get("run_name"),
                    stream=False,
                    **body,
                )
        except TimeoutError:
            raise FaultError(Kind.TIMEOUT, f"No reply in {timeout:g} s.") from None
        except Exception as error:
            raise _fault(error, self._model) from None
        if not result.generations[0]:
            raise FaultError(Kind.BROKEN, "The response held no reply.")
        self.answers += 1
        self._accepted.update(options)
        return self._replies(result), _usage(result)

    def _replies(self, result: LLMResult) -> list[Reply]:
        return [
            Reply(
                text=_redact(generation.text, self._model),
                finish=(generation.generation_info or {}).get("finish_reason"),
            )
            for generation in result.generations[0]
        ]


def _usage(result: LLMResult) -> dict[str, int]:
    """Each choice carries the counts of the whole request."""
    message = getattr(result.generations[0][0], "message", None)
    usage = getattr(message, "usage_metadata", None) or {}
    return {name: usage.get(name) or 0 for name in ("input_tokens", "output_tokens")}
