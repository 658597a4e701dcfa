"""A person answers: the machine stops at LangGraph's `interrupt` until they do."""

import csv
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from igda.graphs.errors import IgdaError
from igda.graphs.experiments import EdgeTest, Perturbation, Proposed
from igda.graphs.outcomes import NOT_READ, Reading, as_outcome, leaves_open
from igda.graphs.variables import known_name

T = TypeVar("T")

_SKIPPED = object()
_GROUPS: dict[str, Reading | None] = {
    "Went up": "up",
    "Went down": "down",
    "Changed, but you cannot say which way": "changed",
    NOT_READ.capitalize(): None,
}


def _type_a_line(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()


class Person:
    """On a LangGraph server, a client answers the interrupt. In `Study.run`, the terminal does."""

    def __init__(self, read_line: Callable[[str], str] = _type_a_line) -> None:
        self._read_line = read_line

    def interview(
        self, experiments: Sequence[Proposed], tell: Callable[[dict[Proposed, object]], object]
    ) -> None:
        """Ask for each result at the terminal, and tell it at once."""
        with suppress(EOFError):
            for each in experiments:
                outcome = (
                    self._readings(each) if isinstance(each, Perturbation) else self._test(each)
                )
                if outcome is not _SKIPPED:
                    tell({each: outcome})

    def _test(self, edge: EdgeTest) -> object:
        choices = "[y]es, activates, inhibits, [n]o, [i]nconclusive, Enter to skip, [q]uit"
        return self._ask(f"\n{edge.question}\n  {edge.reason}\n  {choices}: ", _outcome)

    def _readings(self, experiment: Perturbation) -> object:
        names = experiment.read
        numbered = ", ".join(f"{number} {name}" for number, name in enumerate(names, 1))
        choices = "Do you have the readings? [y]es, [i]nconclusive, Enter to skip, [q]uit"
        done = self._ask(f"\n{experiment.question}\n  {experiment.reason}\n  {choices}: ", _outcome)
        if done is not True:
            return None if done is None else _SKIPPED
        readings: dict[str, Reading | None] = {}
        lead = f"  {numbered}\n  Give names or numbers, with commas between, or Enter for none.\n"

        def chosen(line: str) -> list[str]:
            picked = _picked(line, names)
            for name in readings.keys() & picked:
                raise IgdaError(f"{name} is in another group already.")
            return picked

        for group, reading in _GROUPS.items():
            readings |= dict.fromkeys(self._ask(f"{lead}  {group}: ", chosen), reading)
            lead = ""
        rest = dict.fromkeys((name for name in names if name not in readings), "unchanged")
        check = (
            f"  Save this, with the other {len(rest)} unchanged? [y]es, or [n]o to start again: "
        )
        if self._ask(check, _outcome) is not True:
            return self._readings(experiment)
        return {name: word for name, word in (readings | rest).items() if word} or None

    def _ask(self, prompt: str, read: Callable[[str], T]) -> T:
        while True:
            try:
                return read(self._read_line(prompt).strip())
            except IgdaError as error:
                prompt = f"  {error} "


def _outcome(line: str) -> object:
    word = line.casefold()
    if word in ("q", "quit"):
        raise EOFError
    return _SKIPPED if leaves_open(word) else as_outcome(None if word == "i" else word)


def _picked(line: str, names: Sequence[str]) -> list[str]:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    words = [word.strip() for word in next(csv.reader([line], skipinitialspace=True), [])]
    return [
        word if word in names else by_number.get(word) or known_name(word, names)
        for word in filter(None, words)
    ]
