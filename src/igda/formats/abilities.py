"""What a list of variables says that the lab can do with each: perturb it, hold it or read it."""

import logging
from collections.abc import Mapping
from contextlib import suppress

from igda.formats.tables import Columns, Table, positions_in, refuse_twins
from igda.formats.words import as_direction
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.outcomes import WORDS, leaves_open
from igda.graphs.variables import Direction

_log = logging.getLogger(__name__)

_CLEAR: Columns = {
    "can_perturb": ("can_perturb", "can be perturbed", "perturbable", "perturb"),
    "can_hold": ("can_hold", "can be held", "holdable"),
    "can_read": ("can_read", "can be read", "can measure", "can be measured"),
    "direction": ("perturbation direction", "perturb direction"),
}
_VAGUE: Columns = {
    "can_hold": ("hold",),
    "can_read": ("read", "readable", "measurable"),
    "direction": ("direction",),
}
"""Tables have these for other reasons: `direction` is often the way a gene moved in a disease."""
_ANY: Columns = {field: (*clear, *_VAGUE.get(field, ())) for field, clear in _CLEAR.items()}


def ability_columns(table: Table) -> dict[str, int]:
    """The position of each field of `Variable`. A vague heading counts only beside a clear one."""
    titles, file = table.header.cells, table.sheet.file
    if positions_in(titles, _CLEAR):
        positions = positions_in(titles, _ANY)
        refuse_twins(file, table.header, positions.values())
        return positions
    for field, position in positions_in(titles, _VAGUE).items():
        with suppress(IgdaError):  # other words show that the column is about something else
            values = [as_abilities({field: row.cells[position]}) for row in table.rows]
            if any(values):
                _log.warning(
                    "%s: Passed over the column %r. If it is about experiments, call it %r.",
                    *(file, titles[position], _CLEAR[field][0]),
                )
    return {}


def abilities_in(record: Mapping[str, object]) -> dict[str, str]:
    """The words for each field, from a record or a node. igda's own have a lone `direction`."""
    keys = list(record)
    is_meant = positions_in(keys, _CLEAR) or record.get("direction") in ("down", "up")
    values = {field: record[keys[i]] for field, i in positions_in(keys, _ANY).items() if is_meant}
    return {
        field: str(value) for field, value in values.items() if value not in (None, "null", "~")
    }


def as_abilities(words: Mapping[str, str]) -> dict[str, bool | Direction]:
    """A blank is left out, so that a study keeps the value that it has."""
    return {
        field: as_direction(word) if field == "direction" else _as_boolean(field, word)
        for field, word in words.items()
        if not leaves_open(word)
    }


def _as_boolean(field: str, word: str) -> bool:
    for value in (True, False):
        if word.casefold() in WORDS[value]:
            return value
    raise IgdaError(f"{field} is {quoted(word)}. Use yes or no, or leave it blank.")
