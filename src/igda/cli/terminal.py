"""Writes to the terminal. Names, notes and replies stay text: none can send it a control code."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

from pydantic_core import to_jsonable_python

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda code: repr(code[0])[1:-1], text.replace("\r\n", "\n"))


def show(text: str) -> None:
    print(printable(text))


def show_json(value: object) -> None:
    print(json.dumps(to_jsonable_python(value), indent=2))


def show_either(as_json: bool, value: object, text: str) -> None:
    if as_json:
        show_json(value)
    else:
        show(text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
