"""The paper's way to ask a chat model: one prompt for each ordered pair."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from igda.agents import prompts
from igda.agents.calls.caller import Caller, Subject
from igda.agents.calls.prompt import Prompt
from igda.agents.judges.protocol import Review
from igda.agents.replies import read_signed
from igda.agents.settings import Settings
from igda.graphs.arrays import Floats, Mask
from igda.graphs.confidence import ConfidenceGraph, Result
from igda.graphs.judgements import Revision
from igda.graphs.variables import Variable

SAMPLES = 16
"""K in Algorithm 1."""


class PairwiseJudge:
    def __init__(self, caller: Caller, settings: Settings) -> None:
        self._caller = caller
        self._settings = settings

    def guess(self, graph: ConfidenceGraph, wanted: Mask) -> Floats:
        preamble = self._preamble(graph)
        samples = self._settings.samples or SAMPLES

        def write(cell: Sequence[int]) -> Prompt:
            source, target = (graph.variables[position] for position in cell)
            question = prompts.pair_question(source, target)
            return _prompt(preamble, question, source, target, samples)

        guesses = np.full(wanted.shape, np.nan)
        guesses[wanted] = self._means(np.argwhere(wanted).tolist(), write)
        return guesses

    def revise(self, graph: ConfidenceGraph, reviews: Sequence[Review]) -> list[Revision]:
        preamble = self._preamble(graph)
        samples = self._settings.update_samples

        def write(subject: tuple[Result, int, int]) -> Prompt:
            result, row, column = subject
            source, target = graph.variables[row], graph.variables[column]
            question = self.update_question(graph, result, row, column)
            return _prompt(preamble, question, source, target, samples)

        subjects = [
            (review.results[0], source, target)
            for review in reviews
            for source, target in zip(review.sources, review.targets, strict=True)
        ]
        values = self._means(subjects, write)
        ends = np.cumsum([len(review.sources) for review in reviews], dtype=int)
        return list(map(Review.answered, reviews, np.split(values, ends)))

    def update_question(self, graph: ConfidenceGraph, result: Result, row: int, column: int) -> str:
        source, target = graph.variables[row], graph.variables[column]
        return prompts.update_question(result, source, target, graph.judged[row, column])

    def _means(self, subjects: Sequence[Subject], write: Callable[[Subject], Prompt]) -> Floats:
        # Shuffled, so that refusals about one variable cannot look like a model that never answers.
        order = np.random.default_rng(self._settings.seed).permutation(len(subjects))
        answers = self._caller.ask([subjects[position] for position in order], write)
        means = np.empty(len(subjects))
        means[order] = [fmean(values) if values else np.nan for values in answers]
        return means

    def _preamble(self, graph: ConfidenceGraph) -> str:
        """All variables, to tell direct from indirect. Only names, if the context is small."""
        variables = sorted(graph.variables, key=lambda variable: variable.name)
        full = prompts.preamble(self._settings.domain, variables)
        budget = self._caller.prompt_budget()
        if budget is None or prompts.count_tokens(full) < budget:
            return full
        return prompts.preamble(self._settings.domain, variables, describe=False)


def _prompt(
    preamble: str, question: str, source: Variable, target: Variable, samples: int
) -> Prompt:
    edge = source.name, target.name
    return Prompt(
        preamble, question, read_signed, *edge, samples, retry_schema=prompts.VERDICT_SCHEMA
    )
