"""Judges by how alike two descriptions are. It is no language model, and knows no direction."""

import os
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from igda.agents.judges.base import Judge, Review
from igda.agents.step import Step
from igda.graphs.arrays import Floats, Mask, off_diagonal
from igda.graphs.errors import IgdaError
from igda.graphs.evidence import Evidence
from igda.graphs.judgements import CERTAIN, Guess, Revision

if TYPE_CHECKING:
    from fastembed import TextEmbedding

MODEL = "Xenova/all-MiniLM-L6-v2"

# A pair of average likeness gets a chance of one in four, since most pairs are not edges.
_MEAN_LOG_ODDS = -1.1
_LOG_ODDS_PER_DEVIATION = 0.9
_PULL = 0.5
"""The share of the way to a result that a pair just like the tested one would move."""


class EmbeddedJudge(Judge):
    name = "embedded"
    description = "embedded (MiniLM similarity, not a language model)"
    warning = (
        "The judge is the embedded one: it compares descriptions by MiniLM similarity. It is not "
        "a language model and knows no direction. For better guesses, name one: --model "
        "gpt-5-mini, or --model NAME --base-url http://localhost:11434/v1 for a local server."
    )
    reads_results = False

    def guess(self, evidence: Evidence, wanted: Mask, step: Step) -> Guess:
        likeness = _likeness(evidence)
        pairs = likeness[off_diagonal(len(likeness))]
        deviations = (likeness - pairs.mean()) / max(pairs.std(), 1e-3)
        log_odds = _MEAN_LOG_ODDS + _LOG_ODDS_PER_DEVIATION * deviations
        return Guess(np.clip(CERTAIN * np.tanh(log_odds / 2), -98, 98).round(2))

    def revise(self, evidence: Evidence, reviews: Sequence[Review], step: Step) -> list[Revision]:
        return [self._pull(evidence, review) for review in reviews]

    def _pull(self, evidence: Evidence, review: Review) -> Revision:
        likeness = _likeness(evidence).clip(0, 1)
        values = np.nan_to_num(evidence.judged[review.sources, review.targets])
        for result in review.results:
            source, target = evidence.cell(result.edge)
            alike = likeness[source, review.sources] * likeness[target, review.targets]
            values += _PULL * alike * ((CERTAIN if result.present else -CERTAIN) - values)
        # Only a result makes a pair certain.
        return review.answered(values.clip(-99.99, 99.99).round(2))


def _likeness(evidence: Evidence) -> Floats:
    return _cosines(
        tuple(f"{v.name}: {v.description}".removesuffix(": ") for v in evidence.variables)
    )


@lru_cache(maxsize=4)
def _cosines(texts: tuple[str, ...]) -> Floats:
    # One at a time, since padding in a batch makes a vector depend a little on its neighbours.
    vectors = np.array(list(_model().embed(texts, batch_size=1)), float)
    return np.asarray(vectors @ vectors.T).round(6)


@cache
def _model() -> "TextEmbedding":
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from huggingface_hub.constants import HF_HUB_CACHE

    if MODEL not in {known["model"] for known in TextEmbedding.list_supported_models()}:
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=MODEL), dim=384
        )
    try:
        return TextEmbedding(MODEL, cache_dir=HF_HUB_CACHE, threads=1)
    except Exception as error:  # each of its network libraries has errors of its own
        raise IgdaError(
            f"The embedded judge needs {MODEL} (90 MB), which is downloaded once from "
            f"huggingface.co. That failed: {error}\nTry again online, or use --model or --prior."
        ) from None
