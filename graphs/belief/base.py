"""What every belief gives, and the paper's belief, which takes the judge at its word."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from igda.graphs.arrays import Floats, Mask, off_diagonal
from igda.graphs.cycles import cycles
from igda.graphs.evidence import Evidence
from igda.graphs.judgements import CERTAIN, as_chance, as_signed
from igda.graphs.variables import Edge

Fit = TypeVar("Fit", bound=BaseModel)

SETTLED = 0.005
"""A tested pair with less doubt than this is not worth repeating."""


class Interval(BaseModel):
    """A mean, and the range that should hold the real value nine times in ten."""

    mean: float
    low: float
    high: float


class Outlook(BaseModel):
    f1: Interval
    missed: Interval
    false: Interval


class Belief:
    """A subclass gives `probabilities`, and may replace what is derived from them here.

    It reads its evidence and nothing else. The evidence never changes, so neither does an answer.
    """

    has_outlook: ClassVar[bool] = False
    weighs_observations: ClassVar[bool] = False

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.fits: dict[str, str] = {}
        """What was costly to work out. A study file keeps it as a cache."""

    @cached_property
    def probabilities(self) -> Floats:
        """The chance of each edge, n×n; NaN for a pair that has none."""
        raise NotImplementedError

    @cached_property
    def confidences(self) -> Floats:
        """The same from -100 to 100, with NaN on the diagonal."""
        pairs = off_diagonal(len(self.probabilities))
        return np.where(pairs, as_signed(self.probabilities), np.nan)

    @cached_property
    def predicted(self) -> Mask:
        return self.confidences >= 0

    @cached_property
    def outlook(self) -> Outlook | None:
        """How good the prediction is expected to be."""
        return None

    @cached_property
    def gains(self) -> Floats:
        """The expected gain in F1 from testing each pair.

        F1 is 2·hits / (predicted + real). Dropping a false edge raises it by F1 / (predicted +
        real), and adding a missed one by (2 − F1) / (predicted + real).
        """
        p, predicted = np.nan_to_num(as_chance(self.confidences)), self.predicted
        total = max(predicted.sum() + p.sum(), 1)
        f1 = 2 * p[predicted].sum() / total
        gain = np.where(predicted, (1 - p) * f1, p * (2 - f1)) / total
        gain[self.evidence.tested & (np.minimum(p, 1 - p) < SETTLED)] = 0
        # One doubtful result seldom changes the prediction, so a test is credited with its part in
        # settling the pair. Counting only the next result would leave most pairs worth nothing.
        return np.asarray(gain * abs(1 - 2 * self.evidence.error_rate))

    def standings(self, pairs: Any) -> list[str]:
        """One word on how each pair is known. `pairs` indexes an n×n array."""
        evidence, predicted = self.evidence, self.predicted
        words = {
            "required": evidence.required,
            "forbidden": evidence.forbidden,
            "confirmed": predicted & evidence.found,
            "predicted": predicted,
            "refuted": evidence.refuted,
            "inconclusive": evidence.inconclusive | evidence.tested,
        }
        chosen = np.select([mask[pairs] for mask in words.values()], list(words), "untested")
        return list(np.atleast_1d(chosen).tolist())

    def edges(self) -> dict[Edge, dict[str, Any]]:
        """The predicted edges, each with what an export says of it."""
        predicted = self.predicted
        confidences = self.confidences[predicted].tolist()
        rows = zip(
            self.evidence.edges(predicted), confidences, self.standings(predicted), strict=True
        )
        return {edge: {"confidence": round(c, 2), "status": status} for edge, c, status in rows}

    def cycles(self) -> list[list[str]]:
        return cycles(self.evidence.edges(self.predicted))

    def fitted(self, kind: type[Fit], work_out: Callable[[], Fit]) -> Fit:
        """From the cache, if it was this same code that filled it."""
        key = f"{kind.__name__} {_code_version()}"
        with suppress(KeyError, ValidationError):
            return kind.model_validate_json(self.fits[key])
        fit = work_out()
        self.fits[key] = fit.model_dump_json()
        return fit


class FaceValue(Belief):
    """Step 3 of Algorithm 1: a decided pair is certain, and any other is as the judge says."""

    @cached_property
    def confidences(self) -> Floats:
        evidence = self.evidence
        yes, no = evidence.required | evidence.found, evidence.forbidden | evidence.refuted
        return np.select([yes, no], [CERTAIN, -CERTAIN], evidence.judged)

    @cached_property
    def probabilities(self) -> Floats:
        return as_chance(self.confidences)


def best_prediction(p: Floats) -> Mask:
    """The edges with the best expected F1, as a ratio of expectations.

    An edge helps exactly when its probability is over half of the F1 without it. So the best set
    is the likeliest edges, and equal probabilities are all in or all out.
    """
    ranked = np.sort(p[p > 0])[::-1]
    if not ranked.size:
        return np.zeros(p.shape, dtype=bool)
    hits = np.cumsum(ranked)
    f1 = 2 * hits / (np.arange(1, ranked.size + 1) + hits[-1])
    return np.asarray(p >= ranked[np.argmax(f1)])


@cache
def _code_version() -> int:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))
