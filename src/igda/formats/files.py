"""A file as its name and bytes, and its faults. Only `load` and `save` touch the disk."""

import math
import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import charset_normalizer

from igda.graphs.errors import IgdaError

MEGABYTE = 1_000_000
MAX_BYTES = 20 * MEGABYTE

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)

Place = int | str | None
"""A line number, or words for a place in a file whose lines are not known."""


@dataclass(frozen=True)
class File:
    name: str
    """What messages call it. Its ending may tell its format."""
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name

    @property
    def ending(self) -> str:
        return ending_of(self.name)

    @cached_property
    def text(self) -> str:
        """With every line ending as a line feed."""
        # The first that fits, not the library's favourite: it takes UTF-8 "aα" for cp1252 "aÎ±".
        matches = charset_normalizer.from_bytes(
            self.content, cp_isolation=_ENCODINGS, threshold=math.inf
        )
        match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if match is None or "\0" in str(match):
            raise fault(self, None, "This is not text in a known encoding. Save it as UTF-8.")
        text = str(match).replace("\r\n", "\n").replace("\r", "\n")
        # A list that was pasted from a chat still has its code fence.
        return _FENCE.sub("", text) if text.startswith("```") else text

    def filled_lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, trimmed, each with its number."""
        lines = enumerate(map(str.strip, self.text.split("\n")), 1)
        return [(number, line) for number, line in lines if line]


class PlacedError(IgdaError):
    """A fault whose message already names its file."""


def fault(file: File | Path | str, place: Place, cause: str) -> PlacedError:
    words = f"line {place}" if isinstance(place, int) else place
    return PlacedError(f"{file}, {words}: {cause}" if words else f"{file}: {cause}")


@contextmanager
def at(file: File | str, place: Place = None) -> Iterator[None]:
    """Name the file and the place in any fault raised inside."""
    try:
        yield
    except PlacedError:
        raise
    except IgdaError as error:
        raise fault(file, place, str(error)) from None


def ending_of(name: str) -> str:
    return Path(name).suffix.lower()


def check_size(file: File | Path, size: int, limit: int) -> None:
    if size > limit:
        raise fault(file, None, f"The file is too large: the limit is {limit // MEGABYTE} MB.")


def load(path: Path, limit: int = MAX_BYTES) -> File:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if path.is_dir() else "a pipe or a device"
            raise fault(path, None, f"This is {kind}. Give a file.")
        check_size(path, status.st_size, limit)
        return File(str(path), path.read_bytes())
    except FileNotFoundError:
        raise fault(path, None, "There is no such file.") from None
    except OSError as error:
        raise fault(path, None, f"The file cannot be read ({error.strerror}).") from None


def save(path: Path, content: bytes) -> None:
    """Replace the file whole or not at all."""
    try:
        _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise fault(path, None, f"The file cannot be written ({error.strerror}).") from None


def _replace(target: Path, content: bytes) -> None:
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(None, "it is read-only, a folder or a device")
    draft = target.with_name(f".igda-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
