"""Everything that can happen in a study. These models are the file format."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter

from igda.agents.settings import Settings
from igda.graphs.belief import Outlook
from igda.graphs.data.observations import Observations
from igda.graphs.experiments import Experiment, Result
from igda.graphs.judgements import Guesses, Revision
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.metrics import Score
from igda.graphs.outcomes import Reading
from igda.graphs.variables import Variable


class Proposal(NamedTuple):
    id: int
    """Each experiment has its own, so a repeat is another experiment."""
    experiment: Annotated[Experiment, Field(union_mode="left_to_right")]
    confidence: float | None
    reason: str
    mediators: tuple[str, ...] = ()
    expected: dict[str, Reading] | None = None


class Started(BaseModel):
    kind: Literal["started"] = "started"
    settings: Settings
    prior: str | None
    """Where the recorded first guess came from, if there is one."""
    fingerprint: str
    """A digest of the inputs, which tells the same study from a different one."""


class Configured(BaseModel):
    kind: Literal["configured"] = "configured"
    settings: Settings


class Described(BaseModel):
    kind: Literal["described"] = "described"
    variables: list[Variable]


class Constrained(BaseModel):
    kind: Literal["constrained"] = "constrained"
    knowledge: Knowledge


class Costed(BaseModel):
    kind: Literal["costed"] = "costed"
    costs: Costs


class Observed(BaseModel):
    kind: Literal["observed"] = "observed"
    observations: Observations


class Guessed(BaseModel):
    kind: Literal["guessed"] = "guessed"
    judge: str
    guesses: Guesses


class Proposed(BaseModel):
    kind: Literal["proposed"] = "proposed"
    proposals: list[Proposal]


class Told(BaseModel):
    kind: Literal["told"] = "told"
    results: list[Result]


class Noted(BaseModel):
    kind: Literal["noted"] = "noted"
    id: int
    note: str
    """The new note of a result that was told before."""


class Withdrawn(BaseModel):
    kind: Literal["withdrawn"] = "withdrawn"
    ids: list[int]


class Closed(BaseModel):
    kind: Literal["closed"] = "closed"


class Updated(BaseModel):
    kind: Literal["updated"] = "updated"
    revisions: list[Revision]


class Predicted(BaseModel):
    """What was believed after the first guess, or at the end of a round."""

    kind: Literal["predicted"] = "predicted"
    size: int
    edges: str
    """A packed array of that size each way, like the confidences."""
    confidences: str
    step: float
    """To which the confidences are rounded."""
    outlook: Outlook | None


class Scored(BaseModel):
    """How a known graph marked the prediction. It is for reports, and no part of the evidence."""

    kind: Literal["scored"] = "scored"
    round: int
    score: Score


Event = (
    Started
    | Configured
    | Described
    | Constrained
    | Costed
    | Observed
    | Guessed
    | Proposed
    | Told
    | Noted
    | Withdrawn
    | Closed
    | Updated
    | Predicted
    | Scored
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
