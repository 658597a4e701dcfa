"""Experiments and their results as JSON, from a client of the machine or from the web page."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Discriminator, Field, StrictBool, Tag

from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Answer, Experiment, Perturbation, as_answer
from igda.graphs.outcomes import as_outcome, as_readings
from igda.graphs.variables import Direction, Edge

_Note = Annotated[str, Field(max_length=5_000)]


def _checked(read: Callable[[Any], object]) -> AfterValidator:
    """A word that cannot be read is then refused before the interrupt takes the answer."""

    def check(value: object) -> object:
        try:
            return read(value)
        except IgdaError as error:
            raise ValueError(str(error)) from None

    return AfterValidator(check)


class EdgeRow(BaseModel, extra="forbid", hide_input_in_errors=True):
    source: str
    target: str

    @property
    def experiment(self) -> Experiment:
        return Edge(self.source, self.target)


class PerturbationRow(BaseModel, extra="forbid", hide_input_in_errors=True):
    variable: str
    direction: Direction
    held: list[str] = []

    @property
    def experiment(self) -> Experiment:
        return Perturbation(self.variable, self.direction, tuple(self.held))


class EdgeResult(EdgeRow):
    result: Annotated[StrictBool | str | None, _checked(as_outcome)]
    note: _Note = ""


class PerturbationResult(PerturbationRow):
    result: Annotated[dict[str, str | None] | str | None, _checked(as_readings)] = Field(
        alias="readings"
    )
    note: _Note = ""


def _kind(row: object) -> str:
    is_edge = "variable" not in row if isinstance(row, dict) else isinstance(row, EdgeRow)
    return "edge" if is_edge else "perturbation"


AnyRow = Annotated[
    Annotated[EdgeRow, Tag("edge")] | Annotated[PerturbationRow, Tag("perturbation")],
    Discriminator(_kind),
]
AnyResult = Annotated[
    Annotated[EdgeResult, Tag("edge")] | Annotated[PerturbationResult, Tag("perturbation")],
    Discriminator(_kind),
]


def answer_in(row: EdgeResult | PerturbationResult) -> Answer:
    return as_answer(row.experiment, row.result)._replace(note=row.note.strip())
