"""Asks a step's prompts through a bounded pool, paying only for replies that the record lacks."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

from pydantic import JsonValue

from igda.agents.calls import background
from igda.agents.calls.models import Models, is_local
from igda.agents.calls.prompt import Prompt
from igda.agents.calls.readability import Readability
from igda.agents.calls.requests import CapReachedError, Requests
from igda.agents.calls.step import Step
from igda.agents.observer import DeclinedError, Estimate
from igda.agents.prompts import count_tokens
from igda.agents.record.calls import Call, Progress
from igda.graphs.errors import IgdaError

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
        progress = step.log.progress(step.round, step.node)
        estimate = self._estimate(map(write, subjects), progress)
        if estimate.calls and not step.observer.approve(estimate):
            raise DeclinedError(estimate)
        if not subjects:
            return []
        requests = Requests(step, self._models.endpoint(step.model, step.base_url))
        readability = Readability(step.model, proven=step.log.has_readable_reply(step.model))
        answers: list[list[Any]] = [[] for _ in subjects]
        queue, done = enumerate(subjects), itertools.count(1)

        async def work() -> None:
            for position, subject in queue:
                prompt = write(subject)
                seen = list(progress.values.get(key := prompt.key(step.model), ()))
                if key not in progress.blocked:
                    await _complete(prompt, seen, requests, readability)
                answers[position] = [value for value in seen if value is not None][: prompt.samples]
                step.observer.progress(str(step), next(done), len(subjects))

        step.observer.progress(str(step), 0, len(subjects))
        try:
            background.run(_together(work, min(step.settings.concurrency, len(subjects)), requests))
            # One or two prompts may be refused for their subject, which must not block a study.
            if not readability.proven and (step.round == 0 or len(subjects) > 2):
                raise _UnreadableError(readability.cause())
        except _UnreadableError as error:
            place = {"round": step.round, "node": step.node, "model": step.model}
            step.log.add([Call.model_validate({**place, "status": "stopped", "error": str(error)})])
            raise IgdaError(str(error)) from None
        self._list_unanswered([write(s) for s, a in zip(subjects, answers, strict=True) if not a])
        return answers

    def _estimate(self, prompts: Iterable[Prompt], progress: Progress) -> Estimate:
        step = self._step
        calls = completions = input_tokens = 0
        for prompt in prompts:
            key = prompt.key(step.model)
            if key not in progress.blocked and (need := prompt.need(progress.values.get(key, ()))):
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
            some = ", ".join(prompt.subject for prompt in prompts[:5])
            self._step.observer.notice(
                f"Prompts with no readable answer, which count as no verdict ({len(prompts):,}): "
                f"{some}{', …' if len(prompts) > 5 else ''}. `igda trace --status missing` and "
                "`--status blocked` list them."
            )


class _UnreadableError(IgdaError):
    pass


async def _complete(
    prompt: Prompt, seen: list[JsonValue], requests: Requests, readability: Readability
) -> None:
    """Adds to `seen` the replies that the prompt still needs."""
    while need := prompt.need(seen):
        call = await requests.send(prompt, need)
        readability.see(call, strict=need.strict)
        if readability.is_hopeless():
            raise _UnreadableError(readability.cause())
        if call.status == "blocked":
            return
        seen += [reply.value for reply in call.replies]


async def _together(work: Callable[[], Awaitable[None]], workers: int, requests: Requests) -> None:
    """A fault ends all workers at once. At the cap, calls in flight are paid, so they finish."""
    capped: list[CapReachedError] = []

    async def until_capped(delay: float) -> None:
        await asyncio.sleep(delay)
        try:
            await work()
        except CapReachedError as error:
            capped.append(error)

    try:
        async with asyncio.TaskGroup() as group:
            for number in range(workers):
                group.create_task(until_capped(number * _STAGGER))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        await requests.finish()
    if capped:
        raise capped[0]
