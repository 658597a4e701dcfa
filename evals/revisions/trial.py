"""One round of fixed results, one revision, and then the default method to the end.

The prompts rest on the first guess and the true results alone. So the replies stay good when the
belief changes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from igda import bundled
from igda.agents.calls.prompt import Prompt
from igda.agents.judges.base import Judge, Review
from igda.agents.judges.listing import ListingJudge
from igda.agents.methods import METHODS
from igda.agents.settings import Settings
from igda.agents.step import Step, Subject
from igda.agents.updaters import Updater, surprised_targets
from igda.evals.bench import curves
from igda.evals.bench.jobs import Quiet, replay
from igda.evals.bench.runs import Contender, Run, reliability, score_rounds
from igda.evals.bench.savings import SIZES
from igda.evals.cases import is_recalled, recording
from igda.evals.revisions.overview import OverviewJudge, surprised_graph
from igda.graphs.arrays import Floats, Mask
from igda.graphs.described import DescribedGraph
from igda.graphs.evidence import Evidence
from igda.graphs.judgements import Revision, as_chance
from igda.graphs.metrics import score_masks, true_mask
from igda.graphs.priors import Prior
from igda.study import Study
from igda.tools import KnownGraph

CHECKPOINT = 0.06
PER_ROUND = 0.02
_AMPLE_CONTEXT = 1_000_000
_LEAST_CHANCE = 1e-4

Answerer = Callable[[Sequence[Prompt]], Sequence[str]]
"""Gives a reply to each of one round's prompts."""


class Arm(NamedTuple):
    name: str
    folder: str
    """Tells an answerer nothing."""
    update: Updater
    judge: Callable[[str], Judge]


ARMS = (
    Arm("no revision", "none", lambda evidence, step: [], ListingJudge),
    Arm("per target", "one", surprised_targets, ListingJudge),
    Arm("whole graph", "two", surprised_graph, OverviewJudge),
)


class Case(NamedTuple):
    graph: DescribedGraph
    prior: Prior
    checkpoint: float
    """The share of pairs that is tested before the revision."""

    def pairs(self, share: float) -> int:
        size = len(self.graph.variables)
        return max(1, round(share * size * (size - 1)))


class Scores(NamedTuple):
    """The first three are of the untested pairs, right after the revision."""

    f1: float
    log_loss: float
    judges_log_loss: float
    """Of the judge's own probabilities, which no belief has weighed."""
    share_to_hold: float
    area_above: float


def cases(checkpoint: float = CHECKPOINT) -> Iterator[Case]:
    """A model that guessed a graph well recalls it, so those graphs are left out."""
    for name in bundled.names():
        graph = bundled.graph(name)
        if len(graph.variables) in SIZES and (prior := recording(graph)) and not is_recalled(graph):
            yield Case(graph, prior, checkpoint)


def prompts_of(case: Case, arm: Arm) -> list[Prompt]:
    """Empty if no result surprised the judge."""
    asked: list[Prompt] = []

    def take_down(prompts: Sequence[Prompt]) -> list[str]:
        asked.extend(prompts)
        return [""] * len(prompts)

    with revised_study(case, arm, take_down):
        return asked


def revised_study(case: Case, arm: Arm, answerer: Answerer) -> Study:
    """As it stands after the checkpoint's round. It makes no later revision."""
    graph, count = case.graph, case.pairs(case.checkpoint)
    with Study.create(
        None, graph.variables, prior=case.prior, method="static", per_round=count
    ) as static:
        least_confident = static.ask()
    method = replace(
        METHODS[Settings().method],
        name=arm.name,
        update=lambda evidence, step: arm.update(evidence, step) if step.round == 1 else [],
    )
    study = Study.create(
        None,
        graph.variables,
        domain=graph.domain,
        prior=case.prior,
        method=method,
        model=_AnsweredJudge(arm.judge(arm.name), answerer),
        per_round=case.pairs(PER_ROUND),
        context_tokens=_AMPLE_CONTEXT,
        observer=Quiet(),
    )
    study.tell({edge: edge in graph.edges for edge in least_confident})
    study.close_round(1)
    return study


def scores(case: Case, arm: Arm, answerer: Answerer) -> Scores:
    truth = true_mask(case.graph)
    with revised_study(case, arm, answerer) as study:
        belief, evidence = study.state.belief, study.state.evidence
        study.run(KnownGraph(case.graph.edges))
        predictions = list(replay(study))
    run = Run(
        graph=case.graph.name,
        contender=Contender(arm.name),
        seed=0,
        judge=case.prior.source,
        right_from_the_start=False,
        rounds=score_rounds(predictions, truth),
        reliability=reliability(predictions, truth),
    )
    untested = evidence.unknown
    return Scores(
        f1=score_masks(belief.predicted & untested, truth & untested).f1,
        log_loss=_log_loss(belief.probabilities[untested], truth[untested]),
        judges_log_loss=_log_loss(as_chance(evidence.judged[untested]), truth[untested]),
        share_to_hold=curves.mean_share_to_hold([run]),
        area_above=1 - curves.area(run),
    )


def _log_loss(chances: Floats, truth: Mask) -> float:
    return float(-np.log(np.where(truth, chances, 1 - chances).clip(_LEAST_CHANCE)).mean())


@dataclass(frozen=True)
class _AnsweredStep(Step):
    answerer: Answerer

    def ask(
        self, subjects: Sequence[Subject], write: Callable[[Subject], Prompt]
    ) -> list[list[Any]]:
        prompts = [write(subject) for subject in subjects]
        replies = zip(prompts, self.answerer(prompts), strict=True)
        values = [prompt.read(reply) for prompt, reply in replies]
        return [[] if value is None else [value] for value in values]


class _AnsweredJudge(Judge):
    """A chat judge whose prompts go to an answerer, in place of a model."""

    def __init__(self, judge: Judge, answerer: Answerer) -> None:
        self.name, self._judge, self._answerer = judge.name, judge, answerer

    def revise(self, evidence: Evidence, reviews: Sequence[Review], step: Step) -> list[Revision]:
        answered = _AnsweredStep(step.study, step.node, step.log, step.observer, self._answerer)
        return self._judge.revise(evidence, reviews, answered)
