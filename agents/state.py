"""The machine's state, and the plain JSON that goes in and comes out."""

from typing import Annotated, Any

from langgraph.channels import EphemeralValue
from pydantic import BaseModel, Field

from igda.agents.record.state import StudyState
from igda.graphs.judgements import Revision

Json = dict[str, Any]


class Input(BaseModel):
    """All but the limits describe a new study, and are not kept once it is made."""

    variables: Annotated[list[Any] | dict[str, str] | None, EphemeralValue] = Field(
        None, description="Names, {name, description} objects, or a mapping of one to the other."
    )
    settings: Annotated[Json | None, EphemeralValue] = None
    prior: Annotated[Json | None, EphemeralValue] = None
    knowledge: Annotated[Json | None, EphemeralValue] = None
    costs: Annotated[Json | None, EphemeralValue] = None
    rounds: int | None = Field(None, description="Stop once this many rounds are done.")
    target: float | None = Field(None, description="Stop at this expected F1.")


class Output(BaseModel):
    edges: list[Json] = Field([], description="The predicted graph.")
    rounds_done: int = 0


class MachineState(Input, Output):
    study: StudyState = Field(default_factory=StudyState)
    revisions: list[Revision] = Field([], description="On their way from the judge to aggregate.")
    stalled: bool = Field(False, description="The tool answered nothing.")
