"""The one error that a user can cause, and mend."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)


class IgdaError(RuntimeError):
    """Says what happened and what to do next.

    A LangGraph server shows its clients the message of a RuntimeError, and hides most others.
    """


@contextmanager
def validating(subject: object) -> Iterator[None]:
    """Turn pydantic's report on `subject` into a short message that repeats none of the input."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        raise IgdaError(": ".join(filter(None, (str(subject), place, cause)))) from None


def as_model(kind: type[Model], given: object, subject: str) -> Model | None:
    with validating(subject):
        return None if given is None else kind.model_validate(given)


def missing_extra(what: str, extra: str) -> IgdaError:
    return IgdaError(
        f"{what} needs the `{extra}` extra. In igda's folder, run `uv sync --extra {extra}` or "
        f"`pip install '.[{extra}]'`."
    )


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest choice; empty if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def quoted(text: object) -> str:
    """The start of a piece of input, safe to print."""
    return repr(str(text)[:80])


def some(items: Sequence[str], separator: str = ", ", most: int = 8) -> str:
    """A list for a message, cut short as in "a, b and 3 more"."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + rest
