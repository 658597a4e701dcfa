"""Asks a step's prompts through a bounded pool, paying only for replies that the record lacks."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from pydantic import JsonValue

from igda.agents.calls import background
from igda.agents.calls.models import Models, is_local
from igda.agents.calls.prompt import Prompt
from igda.agents.calls.readability import Readability
from igda.agents.calls.requests import CapReachedError, Requests
from igda.agents.calls.step import Step
from igda.agents.prompts import count_tokens
from igda.errors import IgdaError
from igda.observer import DeclinedError, Estimate
from igda.record.calls import Call

Subject = TypeVar("Subject")

_STAGGER = 0.006
"""Workers that start together get their replies together, and then queue for the one CPU."""
_USUAL_REPLY_TOKENS = 250
_LOCAL_CONTEXT = 4096
"""Local servers default to about this, and some cut a longer prompt without a word."""


class Caller:
    def __init__(self, step: Step, models: Models) -> None:
        self._step = step
        self._models = models
        self._readability = Readability(step.model)

    def prompt_budget(self) -> int | None:
        """The tokens that a prompt may take, leaving room for the reply. None: no known limit."""
        context = self._step.settings.context_tokens
        if context is None and is_local(self._step.base_url):
            context = _LOCAL_CONTEXT
        return context and context * 2 // 3

    def ask(
        self, subjects: Sequence[Subject], write: Callable[[Subject], Prompt]
    ) -> list[list[Any]]:
        """For each subject, the values of its readable replies. Prompts are written as needed."""
        step = self._step
        recorded = step.log.values(step.round, step.node)
        estimate = self._estimate(map(write, subjects), recorded)
        if estimate.calls and not step.observer.approve(estimate):
            raise DeclinedError(estimate)
        if not subjects:
            return []
        requests = Requests(step, self._models.endpoint(step.model, step.base_url))
        answers: list[list[Any]] = [[] for _ in subjects]
        done = 0

        async def work(queue: Iterator[tuple[int, Subject]]) -> None:
            nonlocal done
            for position, subject in queue:
                prompt = write(subject)
                seen = list(recorded.get(prompt.key(step.model), ()))
                answers[position] = await self._sample(requests, prompt, seen)
                done += 1
                step.observer.progress(str(step), done, len(subjects))

        step.observer.progress(str(step), 0, len(subjects))
        queue = enumerate(subjects)
        workers = [lambda: work(queue)] * min(step.settings.concurrency, len(subjects))
        try:
            background.run(_together(workers, requests))
            if not any(answers) and not step.log.has_readable_reply(step.model):
                raise _UnreadableError(self._readability.cause())
        except _UnreadableError as error:
            place = {"round": step.round, "node": step.node, "model": step.model}
            step.log.add([Call.model_validate({**place, "status": "stopped", "error": str(error)})])
            raise IgdaError(str(error)) from None
        self._list_unanswered([write(s) for s, a in zip(subjects, answers, strict=True) if not a])
        return answers

    async def _sample(self, requests: Requests, prompt: Prompt, seen: list[JsonValue]) -> list[Any]:
        """Goes through the recorded replies as if they came now, then asks for the rest."""
        while need := prompt.need(seen):
            call = await requests.send(prompt, need)
            self._readability.see(call, strict=need.strict)
            if self._readability.is_hopeless():
                raise _UnreadableError(self._readability.cause())
            if call.status == "blocked":
                break
            seen += [reply.value for reply in call.replies]
        return [value for value in seen if value is not None][: prompt.samples]

    def _estimate(
        self, prompts: Iterable[Prompt], recorded: dict[str, list[JsonValue]]
    ) -> Estimate:
        step = self._step
        calls = completions = input_tokens = 0
        for prompt in prompts:
            seen = recorded.get(prompt.key(step.model), []) if recorded else []
            if need := prompt.need(seen):
                calls += 1
                completions += need.replies
                input_tokens += count_tokens(prompt.preamble + prompt.question)
        each = step.log.tokens_per_reply(step.model) or _USUAL_REPLY_TOKENS
        output_tokens = round(completions * min(each, step.settings.max_tokens or each))
        return Estimate(
            step=str(step),
            model=step.model,
            calls=calls,
            completions=completions,
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cost=step.settings.price(input_tokens, output_tokens),
            local=is_local(step.base_url),
        )

    def _list_unanswered(self, prompts: Sequence[Prompt]) -> None:
        if prompts:
            some = ", ".join(prompt.subject() for prompt in prompts[:5])
            self._step.observer.notice(
                f"{len(prompts):,} prompts got no readable answer, and count as no verdict: "
                f"{some}{', …' if len(prompts) > 5 else ''}. `igda trace --status missing` and "
                "`--status blocked` list them."
            )


class _UnreadableError(IgdaError):
    pass


async def _together(workers: Sequence[Callable[[], Any]], requests: Requests) -> None:
    """A fault ends all workers at once. At the cap, calls in flight are paid, so they finish."""
    capped: list[CapReachedError] = []

    async def until_capped(worker: Callable[[], Any], delay: float) -> None:
        await asyncio.sleep(delay)
        try:
            await worker()
        except CapReachedError as error:
            capped.append(error)

    try:
        async with asyncio.TaskGroup() as group:
            for number, worker in enumerate(workers):
                group.create_task(until_capped(worker, number * _STAGGER))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        await requests.finish()
    if capped:
        raise capped[0]
