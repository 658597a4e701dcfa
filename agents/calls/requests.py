"""Sends one prompt until it is answered: retries, fallbacks, the cap, and a record of each try."""

import asyncio
import itertools
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential_jitter

from igda.agents.calls.faults import FaultError, Kind
from igda.agents.calls.prompt import ATTEMPTS, Attempt, Options, Prompt, TooLongError
from igda.agents.prompts import REMINDER, count_tokens
from igda.agents.record.calls import Call, Status
from igda.agents.step import Step
from igda.agents.tracing import StepTrace
from igda.graphs.errors import IgdaError

if TYPE_CHECKING:  # its imports take a second, which a study with no chat model need not pay
    from igda.agents.calls.endpoint import Endpoint

# Tries before giving up. They double while other calls are getting through.
_TRIES = {Kind.RATE: 10, Kind.BROKEN: 6, Kind.UNREACHABLE: 4, Kind.TIMEOUT: 3}
_LONGEST_WAIT = 900
_SAVED = "Every result and reply so far is saved. The same command, or `igda ask`, goes on."
_backoff = wait_exponential_jitter(multiplier=0.25, max=30, jitter=0.25)


class CapReachedError(IgdaError):
    pass


class Requests:
    def __init__(self, step: Step, endpoint: "Endpoint") -> None:
        self._step = step
        self._endpoint = endpoint
        self._trace = StepTrace(step.round, step.node)
        self._spent = step.log.usage().calls if step.settings.max_calls is not None else 0
        self._slot_count = step.settings.concurrency
        self._slots = asyncio.Semaphore(self._slot_count)
        self._resume_at = 0.0
        self._unsaved: list[Call] = []
        self._saving = asyncio.Lock()
        self._warned_of_cut = False

    async def send(self, prompt: Prompt, attempt: Attempt) -> Call:
        """Fewer replies than needed may come back, and none if the prompt is blocked."""
        self._reserve()
        answers_before = self._endpoint.answers

        def exhausted(retry: RetryCallState) -> bool:
            fault = _fault_of(retry)
            tries = _TRIES.get(fault.kind, 1) * (1 + (self._endpoint.answers > answers_before))
            too_long = (fault.retry_after or 0) > _LONGEST_WAIT
            return fault.kind not in _TRIES or retry.attempt_number >= tries or too_long

        async def ease_off(retry: RetryCallState) -> None:
            if _fault_of(retry).kind is Kind.TIMEOUT and self._endpoint.answers > answers_before:
                await self._retire_a_slot()

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(FaultError),
            stop=exhausted,
            wait=self._wait,
            before_sleep=ease_off,
            reraise=True,
        )
        tries = itertools.count(1)
        try:
            async with self._slots:
                call: Call = await retrying(self._send_what_it_takes, prompt, attempt, tries)
        except FaultError as fault:
            raise self._explain(fault) from None
        return call

    async def finish(self) -> None:
        await self._flush()
        self._trace.close()

    async def _save(self, call: Call) -> None:
        self._unsaved.append(call)
        await asyncio.shield(self._flush())

    async def _flush(self) -> None:
        """Replies that arrive during one write to disk share the next."""
        async with self._saving:
            calls, self._unsaved = self._unsaved, []
            if calls:
                await asyncio.to_thread(self._step.log.add, calls)

    async def _retire_a_slot(self) -> None:
        """A local server answers in turn, so calls time out in its queue unless there are fewer."""
        if self._slot_count > 1:
            self._slot_count -= 1
            await self._slots.acquire()

    def _reserve(self) -> None:
        cap = self._step.settings.max_calls
        if cap is not None and self._spent >= cap:
            raise CapReachedError(
                f"The study has reached its cap of {cap:,} model calls. Raise --max-calls to go on."
                + (f"\n{_SAVED}" if self._step.log.is_kept else "")
            )
        self._spent += 1

    def _wait(self, retry: RetryCallState) -> float:
        fault = _fault_of(retry)
        seconds = max(fault.retry_after or 0, _backoff(retry))
        if fault.kind is Kind.RATE:  # the limit is on all workers, so all of them wait
            now = time.monotonic()
            if self._resume_at < now and (fault.retry_after or seconds >= 2):
                self._step.observer.notice(f"Rate limited: waiting {seconds:.1f} s.")
            self._resume_at = max(self._resume_at, now + seconds)
        return seconds

    async def _send_what_it_takes(
        self, prompt: Prompt, attempt: Attempt, tries: Iterator[int]
    ) -> Call:
        """If the server refuses the request, find the options that it must go without."""
        options, tried = self._endpoint.usable(self._options(prompt, attempt)), next(tries)
        try:
            return await self._send_once(prompt, options, attempt)
        except FaultError as fault:
            first = fault
        for given_up, fewer in self._endpoint.fallbacks(options, first, tried):
            try:
                call = await self._send_once(prompt, fewer, attempt)
            except FaultError as fault:
                if fault.kind not in (Kind.REFUSED, first.kind):
                    raise
            else:
                for news in self._endpoint.remember(given_up if call.replies else ()):
                    self._step.observer.notice(news)
                return call
        raise first

    def _options(self, prompt: Prompt, attempt: Attempt) -> Options:
        settings = self._step.settings
        schema = prompt.schema or (prompt.retry_schema if attempt.strict else None)
        form = {"name": "answer", "strict": True, "schema": schema}
        options = {
            "n": attempt.replies if attempt.replies > 1 else None,
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
            "response_format": schema and {"type": "json_schema", "json_schema": form},
        }
        return {name: value for name, value in options.items() if value is not None}

    async def _send_once(self, prompt: Prompt, options: Options, attempt: Attempt) -> Call:
        while (pause := self._resume_at - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        step = self._step
        call = Call(
            round=step.round,
            node=step.node,
            source=prompt.source,
            target=prompt.target,
            key=prompt.key(step.judge.name),
            model=step.judge.name,
            attempt=attempt.number,
            parameters=_in_brief(options),
            preamble=prompt.preamble,
            question=prompt.question + (REMINDER if attempt.strict else ""),
        )
        config: RunnableConfig = self._trace.config_for(prompt, attempt.number)
        started = time.perf_counter()
        try:
            call.replies, usage = await self._endpoint.send(
                call.prompt, options, step.settings.timeout, config
            )
        except FaultError as fault:
            call.seconds, call.error = time.perf_counter() - started, fault.message
            call.status = "blocked" if fault.kind is Kind.BLOCKED else "failed"
            await self._save(call)
            if fault.kind is Kind.BLOCKED:
                return call
            raise
        call.seconds = time.perf_counter() - started
        call.input_tokens, call.output_tokens = usage["input_tokens"], usage["output_tokens"]
        for reply in call.replies:
            # A reply that was cut off may end in a draft.
            reply.value = None if reply.finish == "length" else prompt.read(reply.text)
        call.status = _status(call)
        self._warn_if_cut(call)
        await self._save(call)
        return call

    def _warn_if_cut(self, call: Call) -> None:
        expected = count_tokens(call.prompt)
        if not self._warned_of_cut and expected > 1000 and 0 < call.input_tokens < expected / 2:
            self._warned_of_cut = True
            self._step.observer.notice(
                f"The server read {call.input_tokens:,} tokens of a prompt of about {expected:,}, "
                "so it may be cutting prompts short. Raise its context, or set --context-tokens."
            )

    def _explain(self, fault: FaultError) -> IgdaError:
        advice = self._endpoint.key_advice if fault.kind is Kind.KEY else ""
        parts = (
            f"Could not ask {self._step.judge.name}. {self._endpoint.place} {fault.kind.value}",
            advice,
            f"It said: {fault.message}",
            f"\n{_SAVED}" if self._step.log.is_kept else "",
        )
        error = TooLongError if fault.kind is Kind.TOO_LONG else IgdaError
        return error(" ".join(filter(None, parts)).replace(" \n", "\n"))


def _fault_of(retry: RetryCallState) -> FaultError:
    fault = retry.outcome and retry.outcome.exception()
    assert isinstance(fault, FaultError)
    return fault


def _status(call: Call) -> Status:
    if any(reply.value is not None for reply in call.replies):
        return "ok"
    if all(reply.finish == "content_filter" for reply in call.replies):
        return "blocked"
    return "missing" if call.attempt == ATTEMPTS else "unreadable"


def _in_brief(options: Options) -> dict[str, Any]:
    """A schema repeats every name, which the prompt already holds."""
    return {name: "json_schema" if isinstance(v, dict) else v for name, v in options.items()}
