"""A person answers: the machine stops at LangGraph's `interrupt` until they do."""

import sys
from collections.abc import Callable, Sequence

from igda.graphs.errors import IgdaError
from igda.graphs.experiments import EdgeTest, Outcome, as_outcome, leaves_open
from igda.graphs.variables import Edge


def _type_a_line(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()


class Person:
    """On a LangGraph server, a client answers the interrupt. In `Study.run`, the terminal does."""

    def __init__(self, read_line: Callable[[str], str] = _type_a_line) -> None:
        self._read_line = read_line

    def interview(
        self, edges: Sequence[EdgeTest], tell: Callable[[dict[Edge, Outcome]], object]
    ) -> None:
        """Ask for each edge at the terminal, telling each answer at once."""
        for edge in edges:
            prompt = (
                f"\nDoes {edge.source} directly affect {edge.target}?\n  {edge.reason}\n"
                "  [y]es, [n]o, [i]nconclusive, Enter to skip, [q]uit: "
            )
            while True:
                try:
                    word = self._read_line(prompt).strip().casefold()
                except EOFError:
                    return
                if word in ("q", "quit"):
                    return
                if leaves_open(word):
                    break
                try:
                    outcome = as_outcome(None if word == "i" else word)
                except IgdaError as error:
                    prompt = f"  {error} "
                    continue
                tell({edge: outcome})
                break
