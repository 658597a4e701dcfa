"""The wording of every prompt. The paper gives none, so these are ours.

A prompt is a preamble that many share, which providers can cache, and a short question. Names
and descriptions are quoted as JSON strings, so none can pass for part of the instructions.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from igda.graphs.experiments import Result
from igda.graphs.outcomes import SIGNS
from igda.graphs.variables import Edge, Variable

Side = Literal["causes", "effects"]

_DIRECT = (
    "A directly affects B if changing A would change B while every other variable listed is held "
    "fixed. An effect that runs wholly through other listed variables is not direct, and neither "
    "is a shared cause. Feedback loops are possible."
)
VERDICT_FORM = (
    "Reason briefly. Then end with your decision, YES or NO, and your confidence in that decision "
    "from 1 to 100, in this form:\n<decision>YES</decision> <confidence>85</confidence>"
)
REMINDER = "\n\nKeep it short, and use exactly the form asked for."
REASONED_CHANCE = {
    "reason": {"type": "string", "maxLength": 160},
    "probability": {"type": "number", "enum": [0.01, *(step / 20 for step in range(1, 20)), 0.99]},
}


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def entry(variable: Variable) -> str:
    description = f": {quoted(variable.description)}" if variable.description else ""
    return quoted(variable.name) + description


def preamble(domain: str, variables: Iterable[Variable], *, describe: bool = True) -> str:
    field = f"The field: {quoted(domain)}\n\n" if domain else ""
    lines = "\n".join(f"- {entry(v) if describe else quoted(v.name)}" for v in variables)
    return (
        f"You are helping a scientist find which variables directly affect which. {_DIRECT}\n\n"
        f"{field}The variables:\n{lines}\n\n"
    )


def finding(result: Result) -> str:
    verb = "directly affects" if result.present else "does not directly affect"
    return f"{quoted(result.source)} {verb} {quoted(result.target)}"


def by_edge(results: Sequence[Result]) -> list[list[Result]]:
    """The repeats of each edge, from results that are sorted by edge."""
    return [list(group) for _, group in groupby(results, lambda result: result.edge)]


def joint_finding(repeats: Sequence[Result]) -> str:
    """One line for an edge, also where its repeats disagree."""
    first, found = repeats[0], sum(bool(result.present) for result in repeats)
    if found in (0, len(repeats)):
        return finding(first)
    effect = f"a direct effect of {quoted(first.source)} on {quoted(first.target)}"
    return f"{found} of {len(repeats)} experiments found {effect}"


def pair_question(source: Variable, target: Variable) -> str:
    return (
        f"Source: {entry(source)}\nTarget: {entry(target)}\n\n"
        f"Does {quoted(source.name)} directly affect {quoted(target.name)}?\n{VERDICT_FORM}"
    )


def update_question(result: Result, source: Variable, target: Variable, confidence: float) -> str:
    if math.isnan(confidence):
        view = "You have no prediction yet for the pair below."
    else:
        decision = "YES" if confidence >= 0 else "NO"
        view = f"For the pair below you predict {decision}, with confidence {abs(confidence):.0f}."
    return (
        f"An experiment has shown that {finding(result)}.\n{view} Judge it again in the light of "
        f"that result.\n\n{pair_question(source, target)}"
    )


def listing_question(
    subject: Variable,
    side: Side,
    results: Sequence[Result] = (),
    earlier: Mapping[Edge, float] | None = None,
) -> str:
    name = quoted(subject.name)
    question = f"The variable in question: {entry(subject)}\n\n"
    if results:
        findings = "\n".join(f"- {joint_finding(repeats)}" for repeats in by_edge(results))
        question += (
            f"Experiments have tested these, so leave them out of your list:\n{findings}\n\n"
        )
    if earlier:
        views = ", ".join(f"{quoted(edge.source)} {chance:.2f}" for edge, chance in earlier.items())
        question += f"Before those results, your probabilities were: {views}\n\n"
    relation = f"directly affect {name}" if side == "causes" else f"{name} directly affect"
    ask = f"Which of the listed variables {'' if side == 'causes' else 'does '}{relation}?"
    return (
        f"{question}{ask} Include each one with at least a 5% chance, with its exact name, a short "
        "reason, that chance from 0 to 1, and the sign of the effect: activates if more of the "
        "cause gives more of the effect, inhibits if it gives less, and otherwise unknown. The "
        f'list may be empty. Reply with JSON only, in this form:\n{{"{side}": [{{"name": "...", '
        '"reason": "...", "probability": 0.5, "sign": "activates"}]}'
    )


def listing_schema(side: Side, names: Sequence[str]) -> dict[str, Any]:
    """The same for every subject, since a schema is part of the text that providers cache."""
    item = strict_object(
        name={"type": "string", "enum": list(names)},
        **REASONED_CHANCE,
        sign={"type": "string", "enum": [*SIGNS, "unknown"]},
    )
    return strict_object(**{side: {"type": "array", "items": item, "maxItems": len(names)}})


def strict_object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


VERDICT_SCHEMA = strict_object(
    reasoning={"type": "string", "maxLength": 300},
    decision={"type": "string", "enum": ["YES", "NO"]},
    confidence={"type": "integer", "minimum": 1, "maximum": 100},
)


def count_tokens(text: str) -> int:
    """A rough count, which needs no tokenizer."""
    return len(text.encode()) // 4 + 1
