"""Files in: the one place for missing files, size limits and encodings."""

import math
import re
import stat
from pathlib import Path

import charset_normalizer

from igda.formats.places import fault

MEGABYTE = 1_000_000
MAX_BYTES = 20 * MEGABYTE

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if path.is_dir() else "a pipe or a device"
            raise fault(path, None, f"This is {kind}. Give a file.")
        if status.st_size > limit:
            raise fault(path, None, f"The file is too large: the limit is {limit // MEGABYTE} MB.")
        return path.read_bytes()
    except FileNotFoundError:
        raise fault(path, None, "There is no such file.") from None
    except OSError as error:
        raise fault(path, None, f"The file cannot be read ({error.strerror}).") from None


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """The file's text, with every line ending as a line feed."""
    # The first that fits, not the library's favourite: it takes UTF-8 "aα" for cp1252 "aÎ±".
    matches = charset_normalizer.from_bytes(
        read_bytes(path, limit), cp_isolation=_ENCODINGS, threshold=math.inf
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise fault(path, None, "This is not text in a known encoding. Save it as UTF-8.")
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    # A list that was pasted from a chat still has its code fence.
    return _FENCE.sub("", text) if text.startswith("```") else text


def filled_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, trimmed, each with its number."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line]
