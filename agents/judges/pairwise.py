"""The paper's way to ask a chat model: one prompt for each ordered pair."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from igda.agents import prompts
from igda.agents.calls.prompt import Prompt
from igda.agents.judges.base import ChatJudge, Review
from igda.agents.replies import read_signed
from igda.agents.step import Step, Subject
from igda.graphs.arrays import Floats, Mask
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Result
from igda.graphs.judgements import Guess, Revision
from igda.graphs.variables import Variable

SAMPLES = 16
"""K in Algorithm 1."""


class PairwiseJudge(ChatJudge):
    def guess(self, evidence: Evidence, wanted: Mask, step: Step) -> Guess:
        preamble = self._preamble(step)
        samples = step.settings.samples or SAMPLES

        def write(cell: Sequence[int]) -> Prompt:
            source, target = (evidence.variables[position] for position in cell)
            question = prompts.pair_question(source, target)
            return _prompt(preamble, question, source, target, samples)

        guesses = np.full(wanted.shape, np.nan)
        guesses[wanted] = self._means(step, np.argwhere(wanted).tolist(), write)
        return Guess(guesses)

    def revise(self, evidence: Evidence, reviews: Sequence[Review], step: Step) -> list[Revision]:
        preamble = self._preamble(step)
        samples = step.settings.update_samples

        def write(subject: tuple[Result, int, int]) -> Prompt:
            result, row, column = subject
            source, target = evidence.variables[row], evidence.variables[column]
            question = self.update_question(evidence, result, row, column)
            return _prompt(preamble, question, source, target, samples)

        subjects = [
            (review.results[0], source, target)
            for review in reviews
            for source, target in zip(review.sources, review.targets, strict=True)
        ]
        values = self._means(step, subjects, write)
        ends = np.cumsum([len(review.sources) for review in reviews], dtype=int)
        return list(map(Review.answered, reviews, np.split(values, ends)))

    def update_question(self, evidence: Evidence, result: Result, row: int, column: int) -> str:
        source, target = evidence.variables[row], evidence.variables[column]
        return prompts.update_question(result, source, target, evidence.judged[row, column])

    def _means(
        self, step: Step, subjects: Sequence[Subject], write: Callable[[Subject], Prompt]
    ) -> Floats:
        # Shuffled, so that refusals about one variable cannot look like a model that never answers.
        order = np.random.default_rng(step.settings.seed).permutation(len(subjects))
        answers = step.ask([subjects[position] for position in order], write)
        means = np.empty(len(subjects))
        means[order] = [fmean(values) if values else np.nan for values in answers]
        return means

    def _preamble(self, step: Step) -> str:
        """All variables, to tell direct from indirect. Only names, if the context is small."""
        variables = sorted(step.study.evidence.variables, key=lambda variable: variable.name)
        full = prompts.preamble(step.settings.domain, variables)
        budget = step.prompt_budget()
        if budget is None or prompts.count_tokens(full) < budget:
            return full
        return prompts.preamble(step.settings.domain, variables, describe=False)


def _prompt(
    preamble: str, question: str, source: Variable, target: Variable, samples: int
) -> Prompt:
    edge = source.name, target.name
    return Prompt(
        preamble, question, read_signed, *edge, samples, retry_schema=prompts.VERDICT_SCHEMA
    )
