"""Asks a chat model once a variable for its likely direct causes: about n prompts, not n²."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from igda.agents import prompts
from igda.agents.calls.prompt import Prompt, TooLongError
from igda.agents.judges.base import ChatJudge, Review
from igda.agents.replies import read_listing
from igda.agents.step import Step
from igda.graphs.arrays import Floats, Mask
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Result
from igda.graphs.judgements import Guess, Revision, as_chance, as_signed
from igda.graphs.variables import Edge, Variable

SAMPLES = 3
UNLISTED = 0.01
UNLIKELY = -90
"""A revision's prompt shows only the confidences above this, which is a chance of 5%."""
_QUESTION_TOKENS = 400
"""Room for the instructions and the question, beside the list."""


class _Question(NamedTuple):
    subject: int
    side: prompts.Side
    wanted: Mask
    """The candidates whose answer is needed."""
    results: Sequence[Result] = ()


class _Page(NamedTuple):
    """The variables that one prompt offers: all of them, unless the context is too small."""

    sample: int
    positions: list[int]
    preamble: str
    names: list[str]


class ListingJudge(ChatJudge):
    def guess(self, evidence: Evidence, wanted: Mask, step: Step) -> Guess:
        # A new variable takes two prompts, for its causes and its effects, not one for each other.
        as_target = wanted.any(axis=0) & ~evidence.asked.any(axis=0)
        rest = wanted & ~as_target
        questions = [
            *(_Question(int(j), "causes", wanted[:, j]) for j in np.flatnonzero(as_target)),
            *(_Question(int(i), "effects", rest[i]) for i in np.flatnonzero(rest.any(axis=1))),
        ]
        answers = self._ask(step, questions, step.settings.samples)
        guess = np.full((2, *wanted.shape), np.nan)
        for question, answer in zip(questions, answers, strict=True):
            line = (guess.swapaxes(1, 2) if question.side == "causes" else guess)[
                :, question.subject
            ]
            line[:, question.wanted] = answer[:, question.wanted]
        return Guess(guess[0], np.nan_to_num(guess[1]))

    def revise(self, evidence: Evidence, reviews: Sequence[Review], step: Step) -> list[Revision]:
        """Each review holds the pairs into one target."""
        everyone = np.arange(len(evidence.names))
        questions = [
            _Question(int(r.targets[0]), "causes", np.isin(everyone, r.sources), r.results)
            for r in reviews
        ]
        answers = self._ask(step, questions, step.settings.update_samples)
        return [
            r.answered(answer[0, r.sources]) for r, answer in zip(reviews, answers, strict=True)
        ]

    def _ask(self, step: Step, questions: Sequence[_Question], samples: int | None) -> Floats:
        """For each question, every variable's mean confidence and its mean sign."""
        evidence = step.study.evidence
        size = len(evidence.names)
        count = min(_pages_needed(evidence.variables, step.prompt_budget()), size)
        while True:
            # A list that has to be split gets fewer samples, to keep to about n prompts.
            orders = range(samples or max(1, min(SAMPLES, 4 // count)))
            pages = [page for s in orders for page in self._pages(step, s, count)]
            try:
                return self._ask_pages(step, questions, pages)
            except TooLongError:
                if count == size:
                    raise
                count = min(2 * count, size)

    def _pages(self, step: Step, sample: int, count: int) -> Iterator[_Page]:
        """Each sample has its own order, so that no candidate always gains by its place."""
        evidence = step.study.evidence
        variables = sorted(evidence.variables, key=lambda variable: variable.name)
        Random(f"{step.settings.seed} {sample}").shuffle(variables)
        for page in (variables[start::count] for start in range(count)):
            names = [variable.name for variable in page]
            positions = [evidence.index[name] for name in names]
            yield _Page(sample, positions, prompts.preamble(step.settings.domain, page), names)

    def _ask_pages(
        self, step: Step, questions: Sequence[_Question], pages: Sequence[_Page]
    ) -> Floats:
        evidence = step.study.evidence
        subjects = [
            (number, page)
            for page in pages
            for number, question in enumerate(questions)
            if question.wanted[page.positions].any()
        ]
        answers = step.ask(subjects, lambda s: _write(evidence, questions[s[0]], s[1]))
        total, signs, count, times_listed = np.zeros((4, len(questions), len(evidence.names)))
        for (number, page), listings in zip(subjects, answers, strict=True):
            for listing in listings:
                line = number, page.positions
                total[line] += [_chance(listing, name) for name in page.names]
                signs[line] += [listing.get(name, {}).get("sign", 0) for name in page.names]
                times_listed[line] += [name in listing for name in page.names]
                count[line] += 1
        chances = np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0)
        return np.stack([as_signed(chances), signs / np.maximum(times_listed, 1)], axis=1).round(2)


def _write(evidence: Evidence, question: _Question, page: _Page) -> Prompt:
    subject = evidence.variables[question.subject]
    offered = set(page.names)
    # Refuted causes can be many, and one that is not on the page says little about those that are.
    results = [result for result in question.results if result.present or result.source in offered]
    earlier = {
        Edge(evidence.names[source], subject.name): as_chance(confidence)
        for source in (page.positions if question.results else ())
        if question.wanted[source]
        and (confidence := evidence.judged[source, question.subject]) > UNLIKELY
    }
    return Prompt(
        page.preamble,
        prompts.listing_question(subject, question.side, results, earlier),
        partial(read_listing, key=question.side, names=evidence.index),
        source=subject.name if question.side == "effects" else None,
        target=subject.name if question.side == "causes" else None,
        variant=page.sample,
        schema=prompts.listing_schema(question.side, page.names),
    )


def _chance(listing: dict[str, Any], name: str) -> float:
    return clipped_chance(listing[name]["probability"]) if name in listing else UNLISTED


def clipped_chance(chance: float) -> float:
    return min(max(chance, UNLISTED), 1 - UNLISTED)


def _pages_needed(variables: Sequence[Variable], budget: int | None) -> int:
    if budget is None:
        return 1
    needed = sum(prompts.count_tokens(prompts.entry(variable)) + 1 for variable in variables)
    return math.ceil(needed / max(budget - _QUESTION_TOKENS, budget / 4))
