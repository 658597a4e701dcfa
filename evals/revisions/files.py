"""The prompt files that an answerer gets, its reply files, and the one file that keeps those."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field

from igda.agents.calls.prompt import Prompt
from igda.graphs.errors import IgdaError, validating

_HEADING = re.compile(r"^#+ *Answer +(\d+)\s*$", re.M | re.I)


class Replies(BaseModel):
    source: str
    checkpoint: float = Field(gt=0, lt=1)
    by_file: dict[str, list[str]]
    """By the name of the prompt file, a reply to each of its questions."""

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.exists():
            raise IgdaError(f"{path} does not exist. Make it with --prompts and then --gather.")
        with validating(path):
            return cls.model_validate_json(path.read_bytes())

    def to(self, prompts: Sequence[Prompt]) -> list[str]:
        replies = self.by_file.get(name_of(prompts), [])
        if len(replies) != len(prompts):
            raise IgdaError(
                "The stored replies answer other prompts than today's. Get new ones with --prompts "
                "and then --gather."
            )
        return replies


def text_of(prompts: Sequence[Prompt]) -> str:
    """One round's prompts, with the preamble and the schema that they share given once."""
    [(preamble, schema)] = {(p.preamble, json.dumps(p.schema, ensure_ascii=False)) for p in prompts}
    questions = "".join(
        f"### Question {number}\n{prompt.question}\n\n" for number, prompt in enumerate(prompts, 1)
    )
    return (
        f"{preamble}{questions}### How to reply\nAnswer each question as if it were the only one. "
        'Write the line "### Answer 1" and under it the JSON for question 1, and so on for any '
        f"other question. Each answer follows this JSON schema:\n{schema}\n"
    )


def name_of(prompts: Sequence[Prompt]) -> str:
    """It gives no graph away, and ties a reply to the very text that was answered."""
    return hashlib.sha256(text_of(prompts).encode()).hexdigest()[:10]


def read_replies(path: Path, prompts: Sequence[Prompt]) -> list[str]:
    """A reply to each prompt, on one line, that the prompt's own reader accepts."""
    try:
        _, *parts = _HEADING.split(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise IgdaError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise IgdaError(f"{path} is not UTF-8 text.") from None
    if parts[::2] != [str(number) for number in range(1, len(prompts) + 1)]:
        raise IgdaError(f"{path} needs a line '### Answer N' for each N from 1 to {len(prompts)}.")
    replies = [" ".join(part.split()) for part in parts[1::2]]
    for number, (prompt, reply) in enumerate(zip(prompts, replies, strict=True), 1):
        if prompt.read(reply) is None:
            raise IgdaError(f"{path}: answer {number} is not in the form asked for.")
    return replies
