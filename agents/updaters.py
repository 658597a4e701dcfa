"""Which pairs the judge looks at again after a round, and with which results."""

from collections.abc import Callable, Iterable

import numpy as np

from igda.agents.judges.base import Review
from igda.agents.step import Step
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Result
from igda.graphs.judgements import CERTAIN
from igda.graphs.variables import Edge

Updater = Callable[[Evidence, Step], list[Review]]

_SURE = 50
"""A result surprises the judge if it gave that outcome one chance in four, or less."""


def neighbours(evidence: Evidence, step: Step) -> list[Review]:
    """Step 4 of Algorithm 1: for each result, the undecided pairs that share a node with it."""
    undecided = evidence.unknown & ~(np.abs(evidence.judged) >= CERTAIN)
    reviews = []
    for result in findings(step):
        source, target = evidence.cell(result.edge)
        near = np.zeros_like(undecided)
        near[source, :] = near[:, target] = True
        if step.settings.neighbours == "any":
            near[target, :] = near[:, source] = True
        reviews.append(Review([result], *np.nonzero(near & undecided)))
    return [review for review in reviews if len(review.sources)]


def surprised_targets(evidence: Evidence, step: Step) -> list[Review]:
    """Where a result surprised the judge, it looks at that target's causes again."""
    shown: dict[str, list[Result]] = {
        target: [] for target in sorted({result.target for result in surprises(evidence, step)})
    }
    for result in findings_so_far(evidence, step) if shown else ():
        if result.target in shown:
            shown[result.target].append(result)
    reviews = []
    for target, results in shown.items():
        sources = np.flatnonzero(evidence.unknown[:, evidence.index[target]])
        reviews.append(Review(results, sources, np.full_like(sources, evidence.index[target])))
    return [review for review in reviews if len(review.sources)]


def surprises(evidence: Evidence, step: Step) -> list[Result]:
    """The findings that the judge did not expect, if it is one that can learn from them."""
    return [
        result
        for result in (findings(step) if step.judge.reads_results else ())
        if evidence.judged[evidence.cell(result.edge)] * (-1 if result.present else 1) >= _SURE
    ]


def findings(step: Step) -> list[Result]:
    """The conclusive results of the round just closed, whatever the order they were told in."""
    return _conclusive(step.study.evidence.results_of(step.round))


def findings_so_far(evidence: Evidence, step: Step) -> list[Result]:
    return _conclusive(result for result in evidence.results if result.round <= step.round)


def _conclusive(results: Iterable[Result]) -> list[Result]:
    """Of edge tests only. A judge cannot tell from a perturbation what is direct."""
    kept = (r for r in results if isinstance(r.experiment, Edge) and r.outcome is not None)
    return sorted(kept, key=lambda result: result.edge)
