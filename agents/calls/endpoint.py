"""One chat model: its address and key, and the request options that it has turned out to take."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from langchain_core.outputs import ChatResult, LLMResult
from langchain_core.runnables import RunnableConfig
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import SecretStr

from igda.agents.calls.faults import FaultError, Kind, diagnose
from igda.agents.calls.prompt import Options
from igda.errors import IgdaError
from igda.record.calls import Reply

OPENAI = "https://api.openai.com/v1"
_NO_KEY = "none"

# The order in which options are given up when a refusal does not name the one at fault.
# `max_tokens` is sent first: servers that lack it say so, while some ignore its newer name.
_FALLBACKS = {
    "n": "gives one reply a request, so samples are asked for one by one",
    "max_tokens": "takes the token limit as max_completion_tokens",
    "response_format": "takes no JSON schema, so only the prompt asks for the form",
    "temperature": "takes no temperature, so its own is used",
}


def _without(options: Options, refused: Iterable[str]) -> Options:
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
    return FaultError(fault.kind, _redact(fault.message, model)[:500], fault.retry_after)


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
        )
        advice = "" if key else "No key was sent, since OPENAI_API_KEY is not set."
        if not trusted:
            advice = (
                "No key was sent, since only the study file names this address. If you trust it, "
                f"pass --base-url {address} or set OPENAI_BASE_URL to it."
            )
        return cls(model, address, advice)

    def usable(self, options: Options, also_refused: Iterable[str] = ()) -> Options:
        return _without(options, {*self._refused, *also_refused}) if self._takes_options else {}

    def suspect(self, options: Options, fault: FaultError, tries: int) -> str | None:
        """The option to try without, if one may be at fault."""
        sent = [name for name in _FALLBACKS if name in options]
        untried = [name for name in sent if name not in self._accepted]
        if fault.kind is Kind.REFUSED:
            named = [name for name in sent if name != "n" and name in fault.message]
            return next(iter(named or untried or sent), None)
        if fault.kind is Kind.BROKEN and tries >= 3:
            # Some servers answer these with a 500. If it was an outage, little is lost.
            return next((name for name in untried if name in ("n", "response_format")), None)
        return None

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
