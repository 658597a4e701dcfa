"""The two kinds of experiment, and their results."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field

from igda.graphs.errors import IgdaError, quoted
from igda.graphs.outcomes import SIGNS, Outcome, Reading, as_outcome, as_readings, word_for
from igda.graphs.scales import as_probability
from igda.graphs.variables import Direction, Edge, known_edge, known_name, tidy_name

Kind = Literal["edge", "perturbation"]

MAX_PERTURBED_VARIABLES = 300
"""The most variables in a study that proposes perturbations, or is told of any."""


class EdgeTest(Edge):
    """An edge that is proposed for testing. It compares and unpacks as the plain pair."""

    confidence: float | None
    reason: str
    mediators: tuple[str, ...]
    """The variables through which an indirect effect is likeliest to run."""

    @classmethod
    def of(
        cls, edge: Edge, confidence: float | None, reason: str, mediators: tuple[str, ...] = ()
    ) -> Self:
        test = cls(*edge)
        test.confidence, test.reason, test.mediators = confidence, reason, mediators
        return test

    @property
    def probability(self) -> float | None:
        return as_probability(self.confidence)

    @property
    def question(self) -> str:
        above_all = f", above all {listed(self.mediators)}" if self.mediators else ""
        return (
            f"Does {self.source} directly affect {self.target}, with the other variables held "
            f"fixed{above_all}?"
        )

    def as_row(self) -> dict[str, Any]:
        about = ("confidence", "probability", "reason", "question")
        return self._asdict() | {name: getattr(self, name) for name in about}


@dataclass(frozen=True)
class Perturbation:
    """Lower or raise one variable, hold some others fixed, and read the rest."""

    variable: str
    direction: Direction = "down"
    held: tuple[str, ...] = ()
    # What a proposal says of it. The record keeps these beside the experiment.
    reason: Annotated[str, Field(exclude=True)] = field(default="", compare=False, repr=False)
    expected: Annotated[Mapping[str, Reading], Field(exclude=True)] = field(
        default_factory=dict, compare=False, repr=False
    )
    """The variables that are likely to move."""
    read: Annotated[tuple[str, ...], Field(exclude=True)] = field(
        default=(), compare=False, repr=False
    )
    """The variables that can be read."""

    def __post_init__(self) -> None:
        if self.direction not in ("down", "up"):
            raise IgdaError(f"A perturbation goes down or up, not {quoted(self.direction)}.")
        held = [self.held] if isinstance(self.held, str) else self.held or ()
        object.__setattr__(self, "variable", tidy_name(str(self.variable)))
        object.__setattr__(self, "held", tuple(sorted({tidy_name(str(name)) for name in held})))
        if self.variable in self.held:
            raise IgdaError(f"{self.variable} cannot be both perturbed and held.")

    def __str__(self) -> str:
        holding = f", with {listed(self.held)} held" if self.held else ""
        return f"{'lower' if self.direction == 'down' else 'raise'} {self.variable}{holding}"

    @property
    def question(self) -> str:
        text = f"{self}; read the rest."
        return text[0].upper() + text[1:]

    def as_row(self) -> dict[str, Any]:
        about = {"reason": self.reason, "question": self.question, "expected": dict(self.expected)}
        return fields_of(self) | about | {"read": list(self.read)}


Experiment = Edge | Perturbation
Proposed = EdgeTest | Perturbation


class Answer(NamedTuple):
    """An outcome as it is handed to a study."""

    experiment: Experiment
    outcome: Outcome
    note: str = ""
    round: int | None = None
    """The round that asked, if known: it tells an old row from a repeated experiment."""
    corrects: int | None = None
    """The id of the result that this one replaces, if known."""


class Result(NamedTuple):
    """An outcome as a study holds it."""

    id: int
    round: int
    """The round in which it was told."""
    experiment_id: int
    """A correction keeps it, and a repeat has its own."""
    experiment: Annotated[Experiment, Field(union_mode="left_to_right")]
    outcome: Outcome
    note: str = ""
    asked_in: int | None = None
    """The round that asked, if known."""

    @property
    def edge(self) -> Edge:
        if not isinstance(self.experiment, Edge):
            raise AttributeError("The result of a perturbation has `readings`, and no edge.")
        return self.experiment

    @property
    def source(self) -> str:
        return self.edge.source

    @property
    def target(self) -> str:
        return self.edge.target

    @property
    def present(self) -> bool | None:
        return None if self.outcome is None else bool(self.outcome)

    @property
    def sign(self) -> int:
        return SIGNS[self.outcome] if isinstance(self.outcome, str) else 0

    @property
    def readings(self) -> dict[str, Reading]:
        readings = self.outcome if isinstance(self.outcome, dict) else {}
        return {name: reading for name, reading in readings.items() if reading}

    def as_row(self) -> dict[str, Any]:
        row = {"id": self.id, "round": self.round, **fields_of(self.experiment)}
        row |= {"result": word_for(self.outcome), "note": self.note, "asked_in": self.asked_in}
        return row if isinstance(self.experiment, Edge) else row | {"readings": self.readings}


def fields_of(experiment: Experiment) -> dict[str, Any]:
    if isinstance(experiment, Edge):
        return experiment._asdict()
    held = list(experiment.held)
    return {"variable": experiment.variable, "direction": experiment.direction, "held": held}


def listed(names: tuple[str, ...] | list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def as_answer(experiment: Experiment, value: object) -> Answer:
    is_edge = isinstance(experiment, Edge)
    return Answer(experiment, as_outcome(value) if is_edge else as_readings(value))


def as_answers(outcomes: object) -> list[Answer]:
    """A mapping of experiment to outcome, checked."""
    if not isinstance(outcomes, Mapping) or not all(
        isinstance(key, Perturbation) or (isinstance(key, tuple) and len(key) == 2)
        for key in outcomes
    ):
        raise IgdaError(
            "Results must be a mapping such as {('rain', 'yield'): True}, or "
            "{Perturbation('rain', 'down'): {'yield': 'down'}}."
        )
    return [
        as_answer(key if isinstance(key, Perturbation) else Edge(*key), value)
        for key, value in outcomes.items()
    ]


def known_experiment(experiment: Experiment, names: Collection[str]) -> Experiment:
    """The bare experiment, without what a proposal said of it."""
    if not isinstance(experiment, Perturbation):
        return known_edge(*experiment, names)
    held = tuple(known_name(name, names) for name in experiment.held)
    return Perturbation(known_name(experiment.variable, names), experiment.direction, held)


def known_answer(answer: Answer, names: Collection[str]) -> Answer:
    """What is read of a variable that was perturbed or held says nothing of the graph."""
    experiment, outcome = known_experiment(answer.experiment, names), answer.outcome
    if isinstance(experiment, Perturbation) and isinstance(outcome, dict):
        fixed = {experiment.variable, *experiment.held}
        read = {known_name(name, names): reading for name, reading in outcome.items()}
        if len(read) < len(outcome):
            raise IgdaError(f"A variable has two readings for '{experiment}'. Keep one.")
        if read.get(experiment.variable) == ("up" if experiment.direction == "down" else "down"):
            raise IgdaError(
                f"The experiment is '{experiment}', but {experiment.variable} is read as going the "
                "other way. Give the right direction, or leave that reading out."
            )
        outcome = {name: reading for name, reading in read.items() if name not in fixed}
    return answer._replace(experiment=experiment, outcome=outcome)
