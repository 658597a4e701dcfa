"""Numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable

MARKS = ".,"

_ONE_SPELLING = str.maketrans("．，＋－−–’\u00a0\u202f\u2009", ".,+---'   ", "$€£%")


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}|\d+)"
    number = rf"[+-]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    return re.compile(rf"'?(?P<bound>[<>≤≥]?)=? *(?P<number>{number})")


_PATTERNS = {".": _pattern(".", ", '"), ",": _pattern(",", ". '")}
_DIGITS_ONLY = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_BEYOND = {"<": -math.inf, ">": math.inf}


def numbers_in(texts: Iterable[str], mark: str) -> dict[str, float]:
    """The value of each text that is a number. "<0.1" lies just under 0.1."""
    numbers = {}
    for text in texts:
        if found := _PATTERNS[mark].fullmatch(text.translate(_ONE_SPELLING).strip()):
            value = float(found["number"].translate(_DIGITS_ONLY[mark]))
            if math.isfinite(value):
                numbers[text] = math.nextafter(value, _BEYOND.get(found["bound"], value))
    return numbers


def is_bound(text: str) -> bool:
    return text.startswith(tuple("<>≤≥"))
