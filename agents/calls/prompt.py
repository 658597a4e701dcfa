"""A question for a model, with how to read the answer."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import JsonValue

from igda.agents.record.calls import subject
from igda.graphs.errors import IgdaError

Options = dict[str, Any]
"""The optional fields of a request, by their names in the OpenAI API."""

ATTEMPTS = 3
"""How often a sample is asked for before it is recorded as missing."""


class TooLongError(IgdaError):
    """The prompt does not fit the model's context."""


class Attempt(NamedTuple):
    """What the next request for a prompt has to bring."""

    replies: int
    number: int
    strict: bool
    """A reply was unreadable, so the request insists on the form."""


@dataclass(frozen=True)
class Prompt:
    preamble: str
    question: str
    read: Callable[[str], JsonValue]
    """The reply's value, or None if it is unreadable."""
    source: str | None = None
    target: str | None = None
    samples: int = 1
    variant: int = 0
    """Keeps apart the samples that are asked as separate prompts, should their texts be equal."""
    schema: dict[str, Any] | None = None
    retry_schema: dict[str, Any] | None = None
    """Holds a model to a readable form, once it has failed to keep to the one asked for."""

    def key(self, model: str) -> str:
        text = f"{model}\0{self.variant}\0{self.preamble}{self.question}"
        return hashlib.sha256(text.encode()).hexdigest()[:20]

    def next_attempt(self, seen: Sequence[JsonValue]) -> Attempt | None:
        """Given the values of its replies so far, in order. None when the prompt is done."""
        used, lacking = 0, self.samples
        for attempt in range(1, ATTEMPTS + 1):
            replies = seen[used : used + lacking]
            if len(replies) < lacking:
                return Attempt(lacking - len(replies), attempt, strict=None in seen)
            used, lacking = used + lacking, replies.count(None)
        return None

    @property
    def subject(self) -> str:
        return subject(self.source, self.target)
