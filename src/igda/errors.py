"""The one error that a user can cause, and mend."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class IgdaError(Exception):
    """Says what happened and what to do next."""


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
