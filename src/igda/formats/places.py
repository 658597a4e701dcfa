"""Where in a file a fault lies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from igda.graphs.errors import IgdaError


class PlacedError(IgdaError):
    """A fault whose message already names its file."""


def fault(path: Path, place: int | str | None, cause: str) -> PlacedError:
    """`place` is a line number, or words for a place in a file whose lines are not known."""
    words = f"line {place}" if isinstance(place, int) else place
    return PlacedError(f"{path}, {words}: {cause}" if words else f"{path}: {cause}")


@contextmanager
def at(path: Path, place: int | str | None = None) -> Iterator[None]:
    """Name the file and the place in any fault raised inside."""
    try:
        yield
    except PlacedError:
        raise
    except IgdaError as error:
        raise fault(path, place, str(error)) from None


def quoted(text: object) -> str:
    """The start of a piece of input, safe to print."""
    return repr(str(text)[:80])
