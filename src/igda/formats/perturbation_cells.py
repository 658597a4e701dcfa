"""A perturbation as three cells of a row: `perturbed`, `direction` and `held`."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence

from igda.formats.sheet_cells import Cells, variable_in
from igda.formats.spreadsheet_text import unguarded
from igda.formats.tables import Columns
from igda.formats.words import as_direction, direction_of
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.experiments import Perturbation
from igda.graphs.outcomes import leaves_open
from igda.graphs.variables import Direction, Variable, tidy_name

PERTURBATION_COLUMNS: Columns = {
    "perturbed": ("perturbed", "perturbed variable", "perturbed gene", "perturbation"),
    "direction": ("direction", "perturbation direction"),
    "held": ("held", "held fixed", "held constant", "hold", "holding", "fixed", "clamped"),
}

_QUESTION = re.compile(r"(.+?)(?:,? with (.+) held)?(?:; read the rest\.?)?")
_NOTHING_HELD = ("", "-", "–", "—", "none", "nothing", "na", "n/a", "nan")


def cells_of(experiment: Perturbation) -> dict[str, str]:
    held = "; ".join(map(_quoted_if_needed, experiment.held))
    return {"perturbed": experiment.variable, "direction": experiment.direction, "held": held}


def _quoted_if_needed(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search('[;"]', name) else name


def perturbation_in(cells: Cells, variables: Mapping[str, Variable]) -> Perturbation:
    if not cells["perturbed"]:
        raise IgdaError("The row does not say what was perturbed. Repeat the name on every row.")
    name, direction, held = _phrase(cells["perturbed"], variables)
    own_direction = None if leaves_open(cells["direction"]) else as_direction(cells["direction"])
    own_held = _held(cells["held"], variables)
    if direction and own_direction and direction != own_direction:
        raise IgdaError(f"{quoted(cells['perturbed'])} does not go {own_direction}. Correct one.")
    if held and own_held and set(held) != set(own_held):
        raise IgdaError(f"{quoted(cells['perturbed'])} holds other variables than the column held.")
    way = direction or own_direction or variables[name].direction
    return Perturbation(name, way, tuple(held or own_held))


def _phrase(cell: str, names: Collection[str]) -> tuple[str, Direction | None, list[str]]:
    """A name, or words such as `MEK knockout` and `Lower MEK, with ERK held; read the rest.`"""
    if unguarded(cell) not in names and (question := _QUESTION.fullmatch(tidy_name(cell))):
        words = question[1].split()
        for count in (1, 2):  # as in "knock out"
            for way, rest in ((words[:count], words[count:]), (words[-count:], words[:-count])):
                if (direction := direction_of(" ".join(way))) and " ".join(rest) in names:
                    return " ".join(rest), direction, _held(question[2] or "", names)
    return variable_in(cell, names), None, []


def _held(cell: str, names: Collection[str]) -> list[str]:
    """Divided as igda writes them, or else as people do."""
    text = tidy_name(unguarded(cell))
    if text not in names and text.casefold() in _NOTHING_HELD:
        return []
    written = _filled(next(csv.reader([text], delimiter=";", skipinitialspace=True)))
    typed = _filled(re.split(r",? and |[;,]| [+&] ", text))
    for parts in (written, [text], typed):
        if all(part in names for part in parts):
            return parts
    return [variable_in(part, names) for part in typed]


def _filled(parts: Sequence[str]) -> list[str]:
    return [part.strip() for part in parts if part.strip()]
