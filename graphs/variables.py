"""Variables, and the ordered pairs of them that experiments test."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from igda.graphs.errors import IgdaError, suggestion, validating

Direction = Literal["down", "up"]

MAX_VARIABLES = 1_000
MAX_NAME_LENGTH = 200
MAX_DESCRIPTION_LENGTH = 5_000


def tidy_name(name: str) -> str:
    """One spelling for names that look the same: composed accents, single inner spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


Name = Annotated[str, AfterValidator(tidy_name)]


def _usable_name(name: str) -> str:
    name = tidy_name(name)
    if not name:
        raise ValueError("a variable has no name")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError(f"{name!r} holds a control character")
    return name


class Variable(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    name: Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_usable_name)]
    description: str = Field("", max_length=MAX_DESCRIPTION_LENGTH)
    alias: str | None = None
    """The variable's column in a table of measurements, where that is not its name."""
    # What the lab can do. Left out when written, unless it is unusual.
    can_perturb: bool = Field(True, exclude_if=bool)
    can_hold: bool = Field(True, exclude_if=bool)
    can_read: bool = Field(True, exclude_if=bool)
    direction: Direction = Field("down", exclude_if=lambda way: way == "down")
    """The way that a proposal perturbs it."""


class Edge(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"


VariablesLike = Mapping[str, str] | Iterable[Variable | str | tuple[str, str] | Mapping[str, Any]]


def as_variables(given: VariablesLike) -> list[Variable]:
    """Names, (name, description) pairs or records as variables, each name once."""
    if not isinstance(given, Iterable):
        raise IgdaError(
            "The variables must be a file, a list, or a mapping of name to description."
        )
    items = list(given.items() if isinstance(given, Mapping) else given)
    check_count(len(items))
    variables = [_as_variable(item, position) for position, item in enumerate(items, 1)]
    for name, count in Counter(variable.name for variable in variables).items():
        if count > 1:
            raise IgdaError(f"The name {name!r} appears twice. Give each variable its own name.")
    return variables


def _as_variable(item: object, position: int) -> Variable:
    if isinstance(item, str):
        item = {"name": item}
    elif isinstance(item, tuple | list) and len(item) == 2:
        item = {"name": item[0], "description": item[1] or ""}
    with validating(f"Variable {position}"):
        return Variable.model_validate(item)


def check_count(count: int) -> None:
    if count > MAX_VARIABLES:
        raise IgdaError(f"{count:,} variables are too many: the limit is {MAX_VARIABLES:,}.")


def known_name(name: str, names: Collection[str]) -> str:
    """The variable that `name` spells. A near miss is suggested, never applied."""
    tidy = name if name in names else tidy_name(str(name))
    if tidy not in names:
        raise IgdaError(f"There is no variable called {tidy!r}.{suggestion(tidy, names)}")
    return tidy


def known_edge(source: str, target: str, names: Collection[str]) -> Edge:
    edge = Edge(known_name(source, names), known_name(target, names))
    if edge.source == edge.target:
        raise IgdaError(f"{edge} joins a variable to itself. An edge needs two variables.")
    return edge
