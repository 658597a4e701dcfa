"""Asks a step's prompts through a bounded pool, paying only for replies that the record lacks."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from pydantic import JsonValue

from igda.agents.calls import background
from igda.agents.calls.models import is_local
from igda.agents.calls.prompt import Prompt
from igda.agents.calls.readability import Readability
from igda.agents.calls.requests import CapReachedError, Requests
from igda.agents.observer import DeclinedError, Estimate
from igda.agents.prompts import count_tokens
from igda.agents.record.calls import Call, Progress
from igda.agents.step import Step, Subject
from igda.graphs.errors import IgdaError

_STAGGER = 0.006
"""Workers that start together get their replies together, and then queue for the one CPU."""
_USUAL_REPLY_TOKENS = 250


def ask(
    step: Step, subjects: Sequence[Subject], write: Callable[[Subject], Prompt]
) -> list[list[Any]]:
    """For each subject, the values of its readable replies. Prompts are written as needed."""
    progress = step.log.progress(step.round, step.node)
    estimate = _estimate(step, map(write, subjects), progress)
    if estimate.calls and not step.observer.approve(estimate):
        raise DeclinedError(estimate)
    if not subjects:
        return []
    requests = Requests(step, step.study.parts.models.endpoint(step.judge.name, step.base_url))
    readability = Readability(step.judge.name, proven=step.log.has_readable_reply(step.judge.name))
    answers: list[list[Any]] = [[] for _ in subjects]
    queue, done = enumerate(subjects), itertools.count(1)

    async def work() -> None:
        for position, subject in queue:
            prompt = write(subject)
            seen = list(progress.values.get(key := prompt.key(step.judge.name), ()))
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
        place = {"round": step.round, "node": step.node, "model": step.judge.name}
        step.log.add([Call.model_validate({**place, "status": "stopped", "error": str(error)})])
        raise IgdaError(str(error)) from None
    _list_unanswered(step, [write(s) for s, a in zip(subjects, answers, strict=True) if not a])
    return answers


def _estimate(step: Step, prompts: Iterable[Prompt], progress: Progress) -> Estimate:
    calls = completions = input_tokens = 0
    for prompt in prompts:
        key = prompt.key(step.judge.name)
        if key not in progress.blocked and (
            attempt := prompt.next_attempt(progress.values.get(key, ()))
        ):
            calls += 1
            completions += attempt.replies
            input_tokens += count_tokens(prompt.preamble + prompt.question)
    each = step.log.tokens_per_reply(step.judge.name) or _USUAL_REPLY_TOKENS
    output_tokens = round(completions * min(each, step.settings.max_tokens or each))
    return Estimate(
        step=str(step),
        model=step.judge.name,
        calls=calls,
        completions=completions,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cost=step.settings.price(input_tokens, output_tokens),
        local=is_local(step.base_url),
    )


def _list_unanswered(step: Step, prompts: Sequence[Prompt]) -> None:
    if prompts:
        some = ", ".join(prompt.subject for prompt in prompts[:5])
        step.observer.notice(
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
    while attempt := prompt.next_attempt(seen):
        call = await requests.send(prompt, attempt)
        readability.see(call, strict=attempt.strict)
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
