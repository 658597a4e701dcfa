"""A study's settings. This one model gives the keywords, the flags and what is stored."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from igda.graphs.errors import IgdaError, suggestion, validating
from igda.graphs.variables import Name

FIXED = ("method", "seed")
"""Settings that give the results their meaning, and so last as long as the study."""


def _bare_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address such as http://localhost:11434/v1")
    if "@" in parts.netloc or parts.fragment or parse_qs(parts.query).keys() - {"api-version"}:
        raise ValueError("is saved in the study, so it may hold no key. Set OPENAI_API_KEY.")
    return url.rstrip("/")


Address = Annotated[str, AfterValidator(_bare_address)]
Names = Annotated[
    tuple[Name, ...] | None,
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    AfterValidator(lambda names: tuple(dict.fromkeys(names or ())) or None),
]


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    method: str = "calibrated"
    """calibrated, igda (the paper's), static, random, model-selects or global-update."""
    experiments: Literal["edge", "perturbation"] = "edge"
    """What to propose: tests of direct edges, or perturbations after which you read the rest."""
    hold: int = Field(1, ge=0, le=10)
    """The most variables that a proposed perturbation may hold fixed."""
    per_round: int = Field(5, ge=1)
    """Experiments in a round."""
    batch: Literal["edge", "source"] = "edge"
    """What one edge test covers: an edge, or all direct edges out of a source."""
    budget: float | None = Field(None, ge=0)
    """The most that all the study's experiments may cost. Without costs, each costs 1."""
    focus: Names = None
    """Spend the experiments on these variables' causes, and on their causes' causes."""
    error_rate: float = Field(0, ge=0, lt=0.5)
    """The chance that an edge test is wrong. A new rate weighs the earlier ones too."""
    seed: int = Field(0, ge=0)
    """Breaks ties and orders the candidates in prompts."""
    domain: str = Field("", max_length=5_000)
    """A sentence on the field and the system, for the model."""

    model: str | None = Field(None, min_length=1)
    """A chat model. Without one, the embedded judge guesses by similarity."""
    base_url: Address | None = None
    """The address of an OpenAI-compatible server."""
    update_model: str | None = Field(None, min_length=1)
    """Another model for the updates, or 'embedded'."""
    update_base_url: Address | None = None
    """Another server for the updates."""
    samples: int | None = Field(None, ge=1, le=128)
    """Replies to average for the first guess: up to 3 for calibrated, 16 for the other methods."""
    update_samples: int = Field(1, ge=1, le=128)
    """Replies to average for an update."""
    neighbours: Literal["same", "any"] = "same"
    """The pairs that method igda updates: with the same source or target, or any shared end."""
    temperature: float | None = Field(None, ge=0, le=2)
    """Sampling temperature. Unset, the server chooses."""
    max_tokens: int | None = Field(None, ge=1)
    """The longest reply. Unset, the server chooses."""
    context_tokens: int | None = Field(None, ge=256)
    """The model's context, to which long lists are split. 4096 for a local server."""
    concurrency: int = Field(32, ge=1, le=512)
    """The most model calls in flight at once."""
    timeout: float = Field(300, gt=0, le=86_400)
    """Seconds to wait for one reply."""
    max_calls: int | None = Field(None, ge=0)
    """Stop when the study has made this many answered model calls."""
    input_price: float | None = Field(None, ge=0)
    """Money per million prompt tokens, for estimates."""
    output_price: float | None = Field(None, ge=0)
    """Money per million reply tokens, for estimates."""

    def changed(self, changes: Mapping[str, Any]) -> Self:
        fields = type(self).model_fields
        for name in changes.keys() - fields.keys():
            raise IgdaError(f"There is no setting called {name!r}.{suggestion(name, fields)}")
        values = {**self.model_dump(), **changes}
        if changes.get("model") or changes.get("update_model"):
            # Saved, so that a shell without that variable cannot send the prompts elsewhere.
            values["base_url"] = values["base_url"] or usual_address()
        with validating("Settings"):
            return self.model_validate(values)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None and self.output_price is None:
            return None
        per_million = input_tokens * (self.input_price or 0)
        return (per_million + output_tokens * (self.output_price or 0)) / 1e6


def usual_address() -> str | None:
    """The server that the environment names."""
    given = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    return Settings().changed({"base_url": given or None}).base_url
