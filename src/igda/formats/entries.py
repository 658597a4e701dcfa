"""Variables as a file lists them, and the checks that every such list must pass."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from igda.formats.abilities import as_abilities
from igda.formats.files import File, Place, at, fault
from igda.formats.tables import Columns, heading
from igda.graphs.errors import quoted, validating
from igda.graphs.variables import Variable, check_count

NAME_HEADINGS = ("name", "variable name", "variable", "names", "variables")
_THINGS = ("var", "node", "gene", "symbol", "factor", "feature", "protein", "metabolite")
_NOUNS = (*_THINGS, *(f"{thing}s" for thing in _THINGS))
_COMPOUNDS = tuple(
    f"{thing} {word}"
    for word in ("symbol", "symbols", "name", "names", "id")
    for thing in ("variable", *_THINGS)
)
CLEAR_NAME_HEADINGS = (*NAME_HEADINGS, *_NOUNS, *_COMPOUNDS)
"""Unlike `label` and `id`, which a table of anything may have."""
VARIABLE_COLUMNS: Columns = {
    "name": (*NAME_HEADINGS, *_NOUNS, "label", *_COMPOUNDS, "id"),
    "description": (
        "description",
        "descriptions",
        "variable description",
        "desc",
        "definition",
        "meaning",
        "explanation",
    ),
    "alias": ("alias",),
}


class Entry(NamedTuple):
    place: Place
    name: str
    description: str = ""
    alias: str = ""
    abilities: Mapping[str, str] = {}
    """The words for fields such as `can_hold`."""


def may_be_a_name(cell: str) -> bool:
    """Whether this is a heading such as `Protein`, which can as well be the first variable."""
    return heading(cell) in _NOUNS


def checked_variables(file: File, entries: Sequence[Entry]) -> list[Variable]:
    with at(file):
        check_count(len(entries))
    places: dict[str, Place] = {}
    variables = []
    for place, name, description, alias, abilities in entries:
        if not name.strip():
            raise fault(file, place, "A variable has no name.")
        with at(file, place), validating(quoted(name)):
            texts = {"name": name, "description": description, "alias": alias or None}
            variable = Variable.model_validate({**texts, **as_abilities(abilities)})
        if variable.name in places:
            first = places[variable.name]
            also = f" (also on line {first})" if isinstance(first, int) and first != place else ""
            cause = f"The name {variable.name!r} appears twice{also}. Give each its own name."
            raise fault(file, place, cause)
        places[variable.name] = place
        variables.append(variable)
    return variables
