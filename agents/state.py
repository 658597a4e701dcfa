"""The machine's state. All of it is plain JSON, so any checkpointer can hold it."""

from collections.abc import Sequence
from itertools import chain
from typing import Annotated, Any

from langgraph.channels import DeltaChannel, EphemeralValue, UntrackedValue
from pydantic import Field
from typing_extensions import TypedDict

from igda.agents.record.state import Due

Json = dict[str, Any]

_VARIABLES = "Names, {name, description} objects, or a mapping of one to the other."
_TELL = "Results, corrections and notes, in the form that resumes an interrupt."


class Input(TypedDict, total=False):
    """Each is applied as the run starts, or the run is refused."""

    variables: Annotated[
        list[Any] | dict[str, str] | None, Field(description=_VARIABLES), EphemeralValue
    ]
    prior: Annotated[Json | None, EphemeralValue]
    settings: Annotated[Json | None, EphemeralValue]
    knowledge: Annotated[Json | None, EphemeralValue]
    costs: Annotated[Json | None, EphemeralValue]
    data: Annotated[Json | None, Field(description="Observations, by column."), EphemeralValue]
    tell: Annotated[Json | None, Field(description=_TELL), EphemeralValue]
    rounds: Annotated[int | None, Field(description="Stop after this round."), EphemeralValue]
    target: Annotated[float | None, Field(description="Stop at this expected F1."), EphemeralValue]


class Output(TypedDict, total=False):
    edges: list[Json]
    rounds_done: int
    expected_f1: float | None
    expected_f1_interval: list[float] | None
    spending: Json | None
    focus_outlook: Json | None
    ending: str | None


class Position(TypedDict, total=False):
    """All that a router reads, and so all that its trace can hold."""

    due: Due | None
    finished: bool


def _appended(rows: list[Json], writes: Sequence[list[Json]]) -> list[Json]:
    return list(chain(rows, *writes))


class State(Input, Output, Position, total=False):
    limits: Json
    experiments: list[Json]
    """The open ones."""
    results: Annotated[list[Json], EphemeralValue]
    revisions: Annotated[list[Json], EphemeralValue]
    revised_round: Annotated[int, EphemeralValue]

    # On a thread only. A study file holds its own record.
    record: Annotated[list[Json], DeltaChannel(_appended)]
    """The rows of a study file. A checkpoint stores only the new ones."""
    format: int
    version: str
    """Changes with the record, and tells it from every other."""
    failure: Annotated[str | None, UntrackedValue]
    """Raised by `experiment`, once the replies that came before it are in a checkpoint."""
