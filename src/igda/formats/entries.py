"""Variables as a file lists them, and the checks that every such list must pass."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from igda.formats.columns import Columns, heading, positions_in
from igda.formats.places import at, fault, quoted
from igda.graphs.errors import IgdaError, validating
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
    place: int | str | None
    name: str
    description: str = ""
    alias: str = ""


def is_name_heading(cell: str) -> bool:
    return heading(cell) in map(heading, CLEAR_NAME_HEADINGS)


def may_be_a_name(cell: str) -> bool:
    """Whether this is a heading such as `Protein`, which can as well be the first variable."""
    return heading(cell) in _NOUNS


def checked_variables(path: Path, entries: Sequence[Entry]) -> list[Variable]:
    with at(path):
        check_count(len(entries))
    places: dict[str, int | str | None] = {}
    variables = []
    for place, name, description, alias in entries:
        if not name.strip():
            raise fault(path, place, "A variable has no name.")
        with at(path, place), validating(quoted(name)):
            variable = Variable(name=name, description=description, alias=alias or None)
        if variable.name in places:
            first = places[variable.name]
            also = f" (also on line {first})" if isinstance(first, int) and first != place else ""
            cause = f"The name {variable.name!r} appears twice{also}. Give each its own name."
            raise fault(path, place, cause)
        places[variable.name] = place
        variables.append(variable)
    return variables


def document_entries(path: Path, listed: Any) -> list[Entry]:
    """From a JSON or YAML list of names, pairs or records, or a mapping from names."""
    if not isinstance(listed, list | dict):
        raise fault(path, None, "Give a list of variables, or a mapping of name to description.")
    with at(path):
        check_count(len(listed))
    items = [list(item) for item in listed.items()] if isinstance(listed, dict) else listed
    entries = []
    for number, item in enumerate(items, 1):
        with at(path, f"variable {number}"):
            fields = _fields(item)
            name, description, alias = (_text(fields.get(key), key) for key in VARIABLE_COLUMNS)
        # YAML's word for nothing can be a name, but it is no description.
        description = "" if description in ("null", "~") else description
        entries.append(Entry(f"variable {number}", name, description, alias))
    return entries


def _fields(item: Any) -> dict[str, Any]:
    if isinstance(item, dict):
        fields = _known_fields(item)
        is_pair = len(item) == 1 and not any(key.casefold() in NAME_HEADINGS for key in item)
        return _fields(list(*item.items())) if is_pair and "description" not in fields else fields
    if isinstance(item, list) and len(item) == 2:
        name, rest = item
        if isinstance(rest, dict) and not _known_fields(rest):
            raise IgdaError(f"{quoted(name)} needs a description, or a record that holds one.")
        details = _known_fields(rest) if isinstance(rest, dict) else {"description": rest}
        return details | {"name": name}
    return {"name": item}


def _known_fields(record: dict[str, Any]) -> dict[str, Any]:
    values = list(record.values())
    return {key: values[i] for key, i in positions_in(list(record), VARIABLE_COLUMNS).items()}


def _text(value: Any, field: str) -> str:
    if value is not None and not isinstance(value, str):
        raise IgdaError(f"The {field} must be text, not {quoted(value)}.")
    return value or ""
