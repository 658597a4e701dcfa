"""The two scales on which people read how likely an edge is. A study speaks in one of them."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from igda.graphs.arrays import Floats
from igda.graphs.judgements import as_chance, short_of_certain

if TYPE_CHECKING:
    from igda.graphs.evidence import Evidence

Scale = Literal["probability", "confidence"]

WHY_UNDER_HALF = (
    "The graph is the set of edges with the best expected F1. An edge can help once its chance is "
    "over about half of that F1, so it need not reach 50%."
)


def percent(chance: float) -> str:
    """Rounding makes nothing 0% or 100%."""
    if 0 < chance < 0.01:
        return "<1%"
    return ">99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def as_probability(confidence: float | None) -> float | None:
    return None if confidence is None else round(as_chance(confidence), 5)


def on_scale(confidence: float | None, scale: Scale) -> str:
    if confidence is None:
        return "none"
    return percent(as_chance(confidence)) if scale == "probability" else f"{confidence:+.0f}"


def as_opinion(confidence: float, scale: Scale) -> str:
    """However sure a judge is, its word makes nothing certain."""
    return on_scale(short_of_certain(confidence), scale)


def readable(confidences: Floats, evidence: "Evidence", scale: Scale) -> Floats:
    """Recorded ones are rounded, and must not read as 0% or 100% for that."""
    if scale == "confidence":
        return confidences
    return np.where(evidence.certain, confidences, short_of_certain(confidences))
