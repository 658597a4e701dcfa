"""Files in: the one place for missing files, size limits and encodings."""

import stat
from pathlib import Path

import charset_normalizer

from igda.graphs.files.places import fault

MEGABYTE = 1_000_000
MAX_BYTES = 20 * MEGABYTE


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
    # Left to choose among all code pages, the library takes Western text for other scripts.
    match = charset_normalizer.from_bytes(
        read_bytes(path, limit), cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if match is None or "\0" in str(match):
        raise fault(path, None, "This is not text in a known encoding. Save it as UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def filled_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, trimmed, each with its number."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line]
