"""Variables as plain text: one `name` or `name: description` a line, under any headings."""

import logging
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from igda.formats.columns import heading
from igda.formats.entries import Entry, is_name_heading, may_be_a_name
from igda.formats.places import fault, quoted
from igda.formats.tables import refuse_spaced
from igda.formats.text import read_text

_log = logging.getLogger(__name__)

_LINE = re.compile(r"(\s*)((?:[-*•]|\d+[.)])\s+)?(.+)")
_DIVIDER = re.compile(r":?\t+|:\s+|:$")


class _Line(NamedTuple):
    number: int
    indent: int
    has_bullet: bool
    text: str


def list_entries(path: Path) -> list[Entry]:
    text = read_text(path)
    refuse_spaced(path, text)
    lines = [
        _Line(number, len(parts[1]), bool(parts[2]), parts[3])
        for number, line in enumerate(text.split("\n"), 1)
        if (parts := _LINE.fullmatch(line.rstrip())) and not re.match(r"\s*#+ ", line)
    ]
    if lines and re.match(r'[{[]\s*([{["]|$)', lines[0].text):
        raise fault(path, lines[0].number, "This looks like JSON. Give the file the ending .json.")
    lines = _without_group_names(_without_header(path, lines))
    if any(line.has_bullet for line in lines):
        lines = _bullets(path, lines)
    entries = [Entry(line.number, *_DIVIDER.split(line.text, maxsplit=1)) for line in lines]
    if entries and all(re.search(r"[,;]| -+> ", entry.name) for entry in entries):
        raise fault(
            path,
            entries[0].place,
            "Each line seems to hold several things. Write one 'name: description' a line, "
            "or give the table a header with the columns name and description.",
        )
    return entries


def _without_header(path: Path, lines: list[_Line]) -> list[_Line]:
    if not lines or any(line.has_bullet for line in lines):
        return lines
    first = lines[0].text
    if may_be_a_name(first):
        _log.warning("%s: Read %r as a variable. If it is a heading, remove it.", path, first)
    elif is_name_heading(first) or heading(first) == "namedescription":
        return lines[1:]
    return lines


def _without_group_names(lines: list[_Line]) -> list[_Line]:
    """`Weather:` names a group if a list starts under it. Elsewhere it lacks a description."""
    only_names = not any(_DIVIDER.search(line.text.removesuffix(":")) for line in lines)

    def is_group(line: _Line, below: _Line) -> bool:
        is_above_names = only_names and not line.has_bullet and not below.text.endswith(":")
        starts_list = below.has_bullet > line.has_bullet or below.indent > line.indent
        return line.text.rstrip("*").endswith(":") and (starts_list or is_above_names)

    return [line for line, below in pairwise(lines) if not is_group(line, below)] + lines[-1:]


def _bullets(path: Path, lines: list[_Line]) -> list[_Line]:
    """The bulleted lines. Any other must be a title: no description, and nothing just above."""
    for above, line in zip([None, *lines], lines, strict=False):
        follows = above and above.number == line.number - 1
        if not line.has_bullet:
            if follows or line is lines[-1] or _DIVIDER.search(line.text.removesuffix(":")):
                cause = f"{quoted(line.text)} has no bullet, unlike other lines."
                raise fault(path, line.number, f"{cause} Give it one, or start a title with '# '.")
            _log.warning("%s: Read %r as a title, not as a variable.", path, line.text)
        elif above and follows and above.has_bullet and line.indent > above.indent + 1:
            cause = f"{quoted(above.text)} may be a variable or a group, with bullets under it."
            raise fault(path, above.number, f"{cause} End a group with ':', or indent all alike.")
    return [line for line in lines if line.has_bullet]
