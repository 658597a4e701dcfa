"""What every belief gives, and the paper's belief, which takes the judge at its word."""

import secrets
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from igda.graphs.arrays import Floats, Ints, Mask, logit, off_diagonal, sigmoid
from igda.graphs.cycles import cycles
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Perturbation
from igda.graphs.judgements import CERTAIN, as_chance, as_signed
from igda.graphs.variables import Edge

Fit = TypeVar("Fit", bound=BaseModel)

SETTLED = 0.005
"""A tested pair with less doubt than this is not worth repeating."""
LEAST_PREDICTED = 0.1
"""A less likely edge is no finding, even where adding it would raise a poor F1."""
MOST_SHORTFALL = 0.1
_LIKELY_PATH = 0.2
_MOST_MEDIATORS = 3
SIGN_GUESSED_RIGHT = 0.95
SIGN_UNKNOWN = 0.1
"""A sign whose chance is this near to one half is given as unknown."""

Progress = Callable[[str, int, int], None]
PROGRESS: ContextVar[Progress] = ContextVar("progress", default=lambda *_: None)
"""To which a slow fit reports."""


class Interval(BaseModel):
    """A mean, and the range that should hold the real value nine times in ten."""

    mean: float
    low: float
    high: float

    def holds(self, value: float) -> bool:
        return round(self.low, 9) <= round(value, 9) <= round(self.high, 9)

    def reaches(self, target: float) -> bool:
        """A high mean is not enough while a much lower value is still plausible."""
        return self.mean >= target and self.low >= target - MOST_SHORTFALL


class Outlook(BaseModel):
    f1: Interval
    missed: Interval
    false: Interval


class Hidden(NamedTuple):
    """A doubtful edge, the likely path beside it, and the experiment that would tell them apart."""

    edge: Edge
    path: list[str]
    experiment: Perturbation


class Belief:
    """A subclass gives `probabilities`, and may replace what is derived from them here.

    It reads its evidence and nothing else. The evidence never changes, so neither does an answer.
    """

    has_outlook: ClassVar[bool] = False
    weighs_observations: ClassVar[bool] = False
    weighs_perturbations: ClassVar[bool] = False

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.fits: dict[str, str] = {}
        """What was costly to work out. A study file keeps it as a cache."""

    @cached_property
    def probabilities(self) -> Floats:
        """The chance of each edge, n×n; NaN for a pair that has none."""
        raise NotImplementedError

    @cached_property
    def apart_from_results(self) -> Floats:
        """The chance of each edge before that pair's own edge tests are counted.

        A belief that learns from all results at once may still have been swayed by them.
        """
        return as_chance(self.evidence.judged)

    @cached_property
    def confidences(self) -> Floats:
        """The probabilities from -100 to 100, with NaN on the diagonal."""
        pairs = off_diagonal(len(self.probabilities))
        return np.where(pairs, as_signed(self.probabilities), np.nan)

    @cached_property
    def predicted(self) -> Mask:
        return self.confidences >= 0

    @cached_property
    def activating(self) -> Floats:
        """The chance that an edge activates, if it exists. A told sign outweighs the judge's."""
        evidence = self.evidence
        by_judge = 0.5 + (SIGN_GUESSED_RIGHT - 0.5) * evidence.guessed_signs
        if not (doubt := evidence.error_rate):
            return np.where(evidence.told_signs, evidence.told_signs > 0, by_judge)
        return sigmoid(logit(by_judge) + evidence.told_signs * np.log((1 - doubt) / doubt))

    @cached_property
    def signs(self) -> Ints:
        """1 where an edge activates, -1 where it inhibits, and 0 where that is unknown."""
        leaning = self.activating - 0.5
        return np.asarray(np.sign(leaning) * (abs(leaning) > SIGN_UNKNOWN), int)

    @cached_property
    def outlook(self) -> Outlook | None:
        """How good the prediction is expected to be."""
        return self.outlook_within(off_diagonal(len(self.evidence.variables)))

    def outlook_within(self, part: Mask) -> Outlook | None:
        """The same, counting only these pairs."""
        return None

    @cached_property
    def gains(self) -> Floats:
        """The expected gain in F1 from testing each pair.

        F1 is 2·hits / (predicted + real). Dropping a false edge raises it by F1 / (predicted +
        real), and adding a missed one by (2 − F1) / (predicted + real).
        """
        p, predicted = self._chances, self.predicted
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
        columns = (
            self.evidence.edges(predicted),
            self.confidences[predicted].tolist(),
            self.standings(predicted),
            self.signs[predicted].tolist(),
        )
        return {
            edge: {"confidence": round(confidence, 2), "status": status, "sign": sign}
            for edge, confidence, status, sign in zip(*columns, strict=True)
        }

    def mediators(self, source: int, target: int) -> tuple[str, ...]:
        """The few variables through which an indirect effect is likeliest to run."""
        p = self._chances
        # Each is the first step of a path of two or three. Holding it cuts that path.
        first = np.flatnonzero(p[source] > _LIKELY_PATH)
        onward = p[first] * p[:, target]
        onward[:, source] = 0
        through = p[source, first] * np.maximum(p[first, target], onward.max(axis=1, initial=0))
        ranked = sorted(zip(-through.round(6), first, strict=True))
        likely = [at for chance, at in ranked if -chance > _LIKELY_PATH and at != target]
        return tuple(self.evidence.names[at] for at in likely[:_MOST_MEDIATORS])

    def hidden(self, hold: int, among: Mask | None = None) -> list[Hidden]:
        """What no perturbation that the lab can do would settle, the likeliest first."""
        return []

    def cycles(self) -> list[list[str]]:
        return cycles(self.evidence.edges(self.predicted))

    @cached_property
    def _chances(self) -> Floats:
        return np.nan_to_num(as_chance(self.confidences))

    def fitted(self, kind: type[Fit], work_out: Callable[[], Fit]) -> Fit:
        """From the cache, if it was this same code that filled it."""
        key = f"{kind.__name__} {_code_version(self.__module__)}"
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


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    """A fit that is over within a second is not worth a progress bar."""
    started = 0.0

    def report(step: str, done: int, total: int) -> None:
        nonlocal started
        if done == 1:
            started = time.monotonic()
        if time.monotonic() - started > 1:
            progress(step, done, total)

    token = PROGRESS.set(report)
    try:
        yield
    finally:
        PROGRESS.reset(token)


def best_prediction(p: Floats, allowed: Mask | bool = True) -> Mask:
    """Of the allowed edges that are not very unlikely, those with the best expected F1.

    That is taken as a ratio of expectations. An edge then helps exactly when its probability is
    over half of the F1 without it. So the best set is the likeliest edges, and equal probabilities
    are all in or all out.
    """
    candidates = (p >= LEAST_PREDICTED) & allowed
    ranked = np.sort(p[candidates])[::-1]
    f1 = 2 * np.cumsum(ranked) / (np.arange(1, ranked.size + 1) + p.sum())
    return np.asarray(candidates & (p >= ranked[np.argmax(f1)]) if ranked.size else candidates)


@cache
def _code_version(module: str) -> str:
    """Of this package, and of the belief's own module. One with no file matches no other run."""
    own = getattr(sys.modules.get(module), "__file__", None)
    if not own:
        return secrets.token_hex(8)
    package = Path(__file__).parents[1]
    sources = [*sorted(package.rglob("*.py")), *sorted(package.rglob("*.json")), Path(own)]
    return str(zlib.crc32(b"".join(source.read_bytes() for source in sources)))
