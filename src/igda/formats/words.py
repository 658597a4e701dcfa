"""The words that files use for an edge's sign, and for the way that a perturbation goes."""

import re
from collections.abc import Iterable
from typing import Literal

from igda.graphs.errors import IgdaError, quoted
from igda.graphs.outcomes import leaves_open
from igda.graphs.variables import Direction

Sign = Literal[-1, 0, 1]

POSITIVE = r"\+|\+?1([.,]0+)?|up|pos(itive)?|(activat|stimulat|promot|up[- ]?regulat|increas)\w*"
NEGATIVE = (
    r"[-−]|[-−]1([.,]0+)?|-+\||\|-+|⊣|down|neg(ative)?|inverse"
    r"|(inhibit|repress|down[- ]?regulat|decreas)\w*"
)
_NO_SIGN = r"0([.,]0+)?|none"
_DIRECTIONS: dict[Direction, str] = {
    "down": (
        r"down|↓|lower(ed)?|decreased?|knock(ed)?[- ]?(out|down)|ko|kd|inhibit(ed|ion|or)?"
        r"|block(ed)?|silenc(e|ed|ing)|delet(e|ed|ion)|deplet(e|ed|ion)|s[ih]rna|rnai|crispri"
    ),
    "up": (
        r"up|↑|raised?|increased?|over[- ]?express(ed|ion)?|oe|activat(e|ed|ion)"
        r"|stimulat(e|ed|ion)|induc(e|ed|tion)|crispra"
    ),
}


def is_word(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(pattern, word.casefold().replace("_", " ")))


def sign_of(word: str) -> Sign:
    """0 for any word that is no sign."""
    return 1 if is_word(POSITIVE, word) else -1 if is_word(NEGATIVE, word) else 0


def may_stand_as_sign(word: str) -> bool:
    """Whether it is a sign, or says that there is none."""
    return bool(sign_of(word)) or is_word(_NO_SIGN, word) or leaves_open(word)


def agreed_sign(signs: Iterable[Sign]) -> Sign:
    """An edge that is said both to activate and to inhibit goes either way, which is 0."""
    stated = {sign for sign in signs if sign}
    return stated.pop() if len(stated) == 1 else 0


def direction_of(word: str) -> Direction | None:
    return next((way for way, pattern in _DIRECTIONS.items() if is_word(pattern, word)), None)


def as_direction(word: str) -> Direction:
    if direction := direction_of(word):
        return direction
    raise IgdaError(
        f"{quoted(word)} is not a direction. Use down (lower, knockout, inhibit) or up (raise, "
        "overexpress, activate)."
    )
