"""A table as columns of text, wherever it came from, and which column holds which variable."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple, Protocol

from igda.graphs.errors import IgdaError, quoted
from igda.graphs.variables import Variable, tidy_name


class Frame(Protocol):
    """A mapping of heading to values, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


class TextColumn(NamedTuple):
    heading: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Cells:
    columns: list[TextColumn]
    lines: Sequence[int]
    """Each row's line in the file, or its number in a table that has no file."""
    name: str = "The data"
    unit: str = "row"
    """What `lines` count."""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.lines:
            raise self.fault("The table has no rows under its header.")

    def thinned(self, most: int) -> "Cells":
        """At most so many rows, by a fixed lot: every nth could fall in step with the design."""
        if len(self.lines) <= most:
            return self
        pick = itemgetter(*sorted(Random(0).sample(range(len(self.lines)), most)))
        columns = [TextColumn(heading, pick(cells)) for heading, cells in self.columns]
        note = f"The rows are a random sample of the table's {len(self.lines):,}."
        return replace(self, columns=columns, lines=pick(self.lines), notes=(*self.notes, note))

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def fault(self, cause: str, row: int | None = None) -> IgdaError:
        place = "" if row is None else f", {self.place(row)}"
        return IgdaError(f"{self.name}{place}: {cause}")


TableLike = Cells | Frame


def as_cells(table: TableLike) -> Cells:
    if isinstance(table, Cells):
        return table
    if not hasattr(table, "items"):
        raise IgdaError(
            "The data must be a file, a mapping of column name to values, or a pandas DataFrame."
        )
    columns = [_column(tidy_name(str(heading)), values) for heading, values in table.items()]
    length = len(columns[0].cells) if columns else 0
    for heading, cells in columns:
        if len(cells) != length:
            raise IgdaError(
                f"The data: {quoted(heading)} has {len(cells)} values, but "
                f"{quoted(columns[0].heading)} has {length}. Use None for a missing value."
            )
    return Cells(columns, range(1, length + 1))


def _column(heading: str, values: object) -> TextColumn:
    if (
        not isinstance(values, Iterable)
        or isinstance(values, str | bytes | Mapping | Set)
        or getattr(values, "ndim", 1) != 1
    ):
        raise IgdaError(f"The data: {quoted(heading)} must be a list with one value for each row.")
    return TextColumn(heading, ["" if value is None else str(value).strip() for value in values])


def match(cells: Cells, variables: Sequence[Variable]) -> dict[str, int]:
    """Each variable's column. An exact name wins over an alias, and both over a loose spelling."""
    names = {variable.name: variable.name for variable in variables}
    aliases = {variable.name: tidy_name(variable.alias) for variable in variables if variable.alias}
    found: dict[str, int] = {}
    for spelling in (str, loose, _without_unit):
        for labels in (names, aliases):
            found |= _match_rest(cells, labels, spelling, found)
    return found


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
