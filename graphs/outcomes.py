"""What an experiment can show, and the words that people use for it."""

from collections.abc import Mapping
from typing import Any, Literal

from igda.graphs.errors import IgdaError, quoted, some

Reading = Literal["up", "down", "changed", "unchanged"]
Readings = dict[str, Reading | None]
"""By variable. None takes back a reading that was told before."""
EdgeOutcome = bool | Literal["activates", "inhibits"] | None
Outcome = EdgeOutcome | Readings
"""An edge is present, perhaps with its sign, or absent. None, of either kind, is inconclusive."""

SIGNS: dict[Any, int] = {"activates": 1, "inhibits": -1}
WORDS: dict[EdgeOutcome, tuple[str, ...]] = {
    True: ("present", "yes", "y", "true", "1", "1.0", "1,0"),
    False: ("absent", "no", "n", "false", "0", "0.0", "0,0"),
    None: ("inconclusive", "untestable"),
    "activates": ("activates", "activation"),
    "inhibits": ("inhibits", "inhibition"),
}
READING_WORDS: dict[Reading, tuple[str, ...]] = {
    "up": ("up", "↑", "increased", "increase", "higher"),
    "down": ("down", "↓", "decreased", "decrease", "lower"),
    "changed": ("changed", "change", "yes", "true"),
    "unchanged": ("unchanged", "no change", "same", "no", "false"),
}
READING_OF_WAY: dict[int, Reading] = {1: "up", -1: "down", 0: "changed"}
NOT_READ = "not read"
_STILL_OPEN = ("", "?", "na", "n/a", "#n/a", "nan", "not sure", "pending", "tbd", "unknown")


def word_for(outcome: Outcome) -> str:
    if not isinstance(outcome, dict):
        return WORDS[outcome][0]
    moved = [f"{name} {reading}" for name, reading in outcome.items() if reading != "unchanged"]
    still = len(outcome) - len(moved)
    return "; ".join(filter(None, (some(moved), f"{still} unchanged" if still else "")))


def leaves_open(word: str) -> bool:
    return word.strip().casefold() in _STILL_OPEN


def as_outcome(value: object) -> EdgeOutcome:
    """A boolean, None or an accepted word. A measurement or a p-value is no outcome."""
    if value is None:
        return None
    word = str(value).strip().casefold()
    for outcome, words in WORDS.items():
        if word in words:
            return outcome
    raise IgdaError(
        f"{quoted(value)} is not a result. Use present (yes, true, 1), activates, inhibits, absent "
        "(no, false, 0) or inconclusive (untestable)."
    )


def as_reading(value: object) -> Reading | None:
    """No number and no lone sign is taken: 1 may be a fold change, and a dash may be a blank."""
    word = " ".join(str(value).casefold().split())
    if value is None or word == NOT_READ or leaves_open(word):
        return None
    for reading, words in READING_WORDS.items():
        if word in words:
            return reading
    raise IgdaError(f"{quoted(value)} is not a reading. Use up, down, changed or unchanged.")


def as_readings(value: object) -> Readings | None:
    if value is None or (isinstance(value, str) and value.strip().casefold() in WORDS[None]):
        return None
    if not isinstance(value, Mapping):
        raise IgdaError(
            "A perturbation's result is its readings, such as {'ERK': 'down', 'AKT': 'unchanged'}, "
            f"and not {quoted(value)}."
        )
    return {str(name): as_reading(reading) for name, reading in value.items()}


def combined(old: Outcome, new: Outcome, *, replace: bool) -> Outcome:
    """One experiment's outcome, told twice. Where both can be true, the fuller one holds."""
    if not isinstance(new, dict):
        return old if not replace and _says_more(old, new) else new
    readings = dict(old) if isinstance(old, dict) else {}
    for name, reading in new.items():
        if replace or (reading and not _says_more(readings.get(name), reading)):
            readings[name] = reading
    return {name: reading for name, reading in readings.items() if reading}


def contradicts(old: Outcome | Reading, new: Outcome | Reading) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return any(reading and contradicts(old.get(name), reading) for name, reading in new.items())
    return old is not None and old != new and not (_says_more(old, new) or _says_more(new, old))


def _says_more(one: object, other: object) -> bool:
    return (other is True and one in (*SIGNS,)) or (other == "changed" and one in ("up", "down"))
