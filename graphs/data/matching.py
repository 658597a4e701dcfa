"""Which column holds which variable."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from igda.formats.places import quoted
from igda.graphs.data.cells import Cells
from igda.graphs.variables import Variable, tidy_name


def match(cells: Cells, variables: Sequence[Variable]) -> dict[str, int]:
    """Each variable's column. An exact name wins over an alias, and both over a loose spelling."""
    names = {variable.name: variable.name for variable in variables}
    aliases = {variable.name: tidy_name(variable.alias) for variable in variables if variable.alias}
    found: dict[str, int] = {}
    for spelling in (str, loose, _without_unit):
        for labels in (names, aliases):
            found |= _match_rest(cells, labels, spelling, found)
    return dict(sorted(found.items()))


def loose(name: str) -> str:
    """Without case, and with the marks that programs put for a space as one."""
    return " ".join(re.split(r"[\s_.]+", name.casefold())).strip()


def _without_unit(heading: str) -> str:
    return loose(re.sub(r"[(\[][^(\[]*[)\]]$", "", heading))


def _match_rest(
    cells: Cells, labels: dict[str, str], spelling: Callable[[str], str], found: dict[str, int]
) -> dict[str, int]:
    taken = set(found.values())
    columns, claims = defaultdict(list), defaultdict(list)
    for position, column in enumerate(cells.columns):
        if position not in taken and (key := spelling(column.heading)):
            columns[key].append(position)
    for name in sorted(labels.keys() - found.keys()):
        # A variable keeps its own brackets: "size (left)" is not "size (right)".
        claims[labels[name] if spelling is str else loose(labels[name])].append(name)
    matched = {}
    for key in sorted(columns.keys() & claims.keys()):
        (name, *rivals), (position, *twins) = claims[key], columns[key]
        heading = quoted(cells.columns[position].heading)
        if twins:
            other = quoted(cells.columns[twins[0]].heading)
            raise cells.fault(f"The columns {heading} and {other} both match {name}. Rename one.")
        if rivals:
            raise cells.fault(
                f"The column {heading} matches both {name} and {rivals[0]}. "
                "Give it the exact name of one."
            )
        matched[name] = position
    return matched
