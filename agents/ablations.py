"""The paper's two prompt ablations (Figure 6): the model selects, or it updates all at once."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from pydantic import JsonValue

from igda.agents import prompts, selectors, updaters
from igda.agents.calls.prompt import Prompt
from igda.agents.judges.base import Review
from igda.agents.judges.pairwise import PairwiseJudge
from igda.agents.replies import last_json, match_name, read_signed
from igda.agents.step import Step
from igda.graphs.arrays import Floats, Mask
from igda.graphs.belief import Belief
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import EdgeTest, Result
from igda.graphs.judgements import Confidences, Revision, revised
from igda.graphs.variables import Edge

_VOTE = 50
"""What a bare yes or no counts for: short of certain, so that a later result can change it."""


def chosen_by_model(belief: Belief, step: Step) -> list[EdgeTest]:
    """The model names the experiments. Lots fill the round if it names too few."""
    evidence, count = belief.evidence, step.settings.per_round
    allowed = selectors.undecided(evidence)
    named = np.zeros(allowed.shape)
    if allowed.sum() > count:
        variables = sorted(evidence.variables, key=lambda variable: variable.name)
        prompt = Prompt(
            prompts.preamble(step.settings.domain, variables),
            _selection_question(belief, allowed, count),
            partial(_read_experiments, evidence=evidence, allowed=allowed),
            schema=_pairs_schema("experiments", evidence, count),
        )
        for choices in step.ask([prompt], lambda written: written)[0]:
            for source, target in choices[:count]:
                named[evidence.cell(Edge(source, target))] = 1

    def reason(cell: selectors.Cell) -> str:
        return "Named by the model." if named[cell] else "Not named by the model: fills the round."

    return selectors.best(step, named, allowed, reason)


def whole_graph(evidence: Evidence, step: Step) -> list[Review]:
    results, unknown = updaters.findings(step), evidence.unknown
    return [Review(results, *np.nonzero(unknown))] if results and unknown.any() else []


class VotingJudge(PairwiseJudge):
    """Updates locally, but is shown no confidence, and only its decision is kept."""

    def update_question(self, evidence: Evidence, result: Result, row: int, column: int) -> str:
        decision = "YES" if evidence.judged[row, column] >= 0 else "NO"
        question = prompts.pair_question(evidence.variables[row], evidence.variables[column])
        return (
            f"An experiment has shown that {prompts.finding(result)}.\nFor the pair below you "
            f"predict {decision}. Judge it again in the light of that result.\n\n{question}"
        )

    def revise(self, evidence: Evidence, reviews: Sequence[Review], step: Step) -> list[Revision]:
        return [
            review.answered(_VOTE * np.sign(revision.arrays()[2]))
            for review, revision in zip(
                reviews, super().revise(evidence, reviews, step), strict=True
            )
        ]


class GlobalJudge(PairwiseJudge):
    """Sees the whole graph and a round's results in one prompt, and lists what it would change."""

    def revise(self, evidence: Evidence, reviews: Sequence[Review], step: Step) -> list[Revision]:
        answers = step.ask(reviews, partial(self._write, step))
        return [
            review.answered(_mean_changes(evidence, samples)[review.sources, review.targets])
            for review, samples in zip(reviews, answers, strict=True)
        ]

    def _write(self, step: Step, review: Review) -> Prompt:
        evidence = step.study.evidence
        preamble, budget = self._preamble(step), step.prompt_budget()
        question = _update_question(evidence, review.results, evidence.unknown)
        if budget is not None and prompts.count_tokens(preamble + question) > budget:
            question = _update_question(
                evidence, review.results, evidence.unknown & (evidence.judged >= 0)
            )
        verdict = {k: prompts.VERDICT_SCHEMA["properties"][k] for k in ("decision", "confidence")}
        return Prompt(
            preamble,
            question,
            partial(_read_changes, evidence=evidence),
            samples=step.settings.update_samples,
            schema=_pairs_schema("changes", evidence, len(review.sources), **verdict),
        )


def _selection_question(belief: Belief, allowed: Mask, count: int) -> str:
    evidence = belief.evidence
    closed = ~allowed & ~np.eye(len(allowed), dtype=bool)
    return (
        f"The edges that you now predict:\n{_edge_lines(evidence, belief.predicted)}\n\n"
        f"These pairs are tested or settled, so do not choose them:\n"
        f"{_edge_lines(evidence, closed)}"
        "\n\nAn experiment on a pair shows whether its source directly affects its target. Choose "
        f"the {count} pairs, predicted or not, whose experiments would most improve the graph. "
        "Reply with JSON only, in this form:\n"
        '{"reasoning": "...", "experiments": [{"source": "...", "target": "..."}]}'
    )


def _update_question(evidence: Evidence, results: Iterable[Result], shown: Mask) -> str:
    def view(edge: Edge) -> str:
        signed = evidence.judged[evidence.cell(edge)]
        if np.isnan(signed):
            return ": no prediction"
        return f": {'YES' if signed >= 0 else 'NO'} {abs(signed):.0f}"

    findings = "\n".join(f"- {prompts.finding(result)}" for result in results)
    return (
        f"The confirmed edges:\n{_edge_lines(evidence, evidence.found | evidence.required)}\n\n"
        "Your decisions on untested pairs, each with your confidence from 1 to 100. You predict NO "
        f"for any that is not listed:\n{_edge_lines(evidence, shown, view)}\n\n"
        f"This round's experiments have shown:\n{findings}\n\n"
        "In the light of these results, list the untested pairs whose decision or confidence you "
        "would change. The list may be empty. Reply with JSON only, in this form:\n"
        '{"reasoning": "...", "changes": [{"source": "...", "target": "...", "decision": "YES", '
        '"confidence": 85}]}'
    )


def _edge_lines(
    evidence: Evidence, mask: Mask, remark: Callable[[Edge], str] = lambda edge: ""
) -> str:
    lines = [
        f"{prompts.quoted(edge.source)} -> {prompts.quoted(edge.target)}{remark(edge)}"
        for edge in sorted(evidence.edges(mask))
    ]
    return "\n".join(lines) or "(none)"


def _pairs_schema(key: str, evidence: Evidence, most: int, **more: Any) -> dict[str, Any]:
    name = {"type": "string", "enum": sorted(evidence.names)}
    pair = prompts.strict_object(source=name, target=name, **more)
    return prompts.strict_object(
        reasoning=prompts.VERDICT_SCHEMA["properties"]["reasoning"],
        **{key: {"type": "array", "items": pair, "maxItems": most}},
    )


def _read_pairs(reply: str, key: str, evidence: Evidence) -> dict[Edge, Any] | None:
    """Each listed pair with its entry. A name that is no variable makes the reply unreadable."""
    entries = last_json(reply, key)
    if not isinstance(entries, list):
        return None
    try:
        return {
            Edge(*(match_name(entry[end], evidence.index) for end in Edge._fields)): entry
            for entry in entries
        }
    except (LookupError, TypeError, ValueError):
        return None


def _read_experiments(reply: str, evidence: Evidence, allowed: Mask) -> JsonValue:
    """The pairs that can be tested. A reply that names none is asked for again."""
    pairs = _read_pairs(reply, "experiments", evidence) or {}
    return [[*edge] for edge in pairs if allowed[evidence.cell(edge)]] or None


def _read_changes(reply: str, evidence: Evidence) -> JsonValue:
    pairs = _read_pairs(reply, "changes", evidence)
    if pairs is None:
        return None
    form = "<decision>{}</decision><confidence>{}</confidence>"
    changes = {
        edge: read_signed(form.format(entry.get("decision"), entry.get("confidence")))
        for edge, entry in pairs.items()
    }
    return None if None in changes.values() else [[*edge, new] for edge, new in changes.items()]


def _mean_changes(evidence: Evidence, samples: Sequence[Any]) -> Floats:
    """The mean of the new confidences that each pair was given; NaN for one that was left alone."""
    updates = [
        Confidences(
            sources=[evidence.index[source]], targets=[evidence.index[target]], values=[signed]
        )
        for changes in samples
        for source, target, signed in changes
    ]
    return revised(np.full_like(evidence.judged, np.nan), updates)
