"""A person answers: the machine stops at LangGraph's `interrupt` until they do."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, StrictBool

from igda.graphs.errors import IgdaError
from igda.graphs.outcomes import Outcome, as_outcome, leaves_open
from igda.graphs.variables import Edge, Experiment


def _outcome(word: str) -> Outcome:
    try:
        return as_outcome(word)
    except IgdaError as error:
        raise ValueError(str(error)) from None


class Reported(BaseModel, extra="forbid"):
    source: str
    target: str
    result: StrictBool | Annotated[str, AfterValidator(_outcome)] | None


class Response(BaseModel, extra="forbid"):
    """What a client resumes the run with: results for any of the open experiments."""

    results: list[Reported]


def _type_a_line(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()


class Person:
    """On a LangGraph server, a client answers the interrupt. In `Study.run`, the terminal does."""

    def __init__(self, read_line: Callable[[str], str] = _type_a_line) -> None:
        self._read_line = read_line

    def __call__(self, edges: Sequence[Experiment]) -> dict[Edge, Outcome]:
        from langgraph.types import interrupt

        request: dict[str, Any] = {"experiments": [edge.as_row() for edge in edges]}
        while True:
            # Raising after `interrupt` returns would pin the bad answer to the thread.
            response = interrupt(request, response_schema=Response)
            given = {(Edge(r.source, r.target), as_outcome(r.result)) for r in response.results}
            outcomes = dict(sorted(given, key=lambda pair: pair[0]))
            if strays := outcomes.keys() - set(edges):
                request = {**request, "error": f"{min(strays)} is not an open experiment."}
            elif len(outcomes) < len(given):
                request = {**request, "error": "Two answers for one edge disagree."}
            else:
                return outcomes

    def interview(
        self, edges: Sequence[Experiment], tell: Callable[[dict[Edge, Outcome]], object]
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
