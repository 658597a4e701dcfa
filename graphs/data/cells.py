"""A file, a mapping or a data frame as columns of text, so that all three are read alike."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Protocol

from igda.formats.places import fault, quoted
from igda.formats.spreadsheet_text import unguarded
from igda.formats.tables import Row, read_table
from igda.graphs.errors import IgdaError
from igda.graphs.variables import tidy_name
from igda.inputs import as_path

SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average", "median", "sd")


class Frame(Protocol):
    """A mapping of heading to values, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


TableLike = str | os.PathLike[str] | Frame


class TextColumn(NamedTuple):
    heading: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Cells:
    columns: list[TextColumn]
    lines: Sequence[int]
    """Each row's line in the file, or its number in a table that has no file."""
    path: Path | None = None
    notes: tuple[str, ...] = ()

    def thinned(self, most: int) -> "Cells":
        """At most so many rows, by a fixed lot: every nth could fall in step with the design."""
        if len(self.lines) <= most:
            return self
        pick = itemgetter(*sorted(Random(0).sample(range(len(self.lines)), most)))
        columns = [TextColumn(heading, pick(cells)) for heading, cells in self.columns]
        note = f"The rows are a random sample of the table's {len(self.lines):,}."
        return Cells(columns, pick(self.lines), self.path, (*self.notes, note))

    def fault(self, cause: str, row: int | None = None) -> IgdaError:
        line = None if row is None else self.lines[row]
        if self.path:
            return fault(self.path, line, cause)
        return IgdaError(f"The data, row {line}: {cause}" if line else f"The data: {cause}")


def read_cells(table: TableLike) -> Cells:
    cells = _from_file(table) if isinstance(table, str | os.PathLike) else _from_frame(table)
    if not cells.lines:
        raise cells.fault("The table has no rows under its header.")
    return cells


def _from_file(given: str | os.PathLike[str]) -> Cells:
    path = as_path(given)
    header, rows = read_table(path)
    rows = [row for row in rows if row.cells != header.cells]  # Joined files repeat their header.
    end = _end_of_measurements(rows)
    notes = tuple(f"Line {row.line} sums up the others, and was left out." for row in rows[end:])
    rows = rows[:end]
    columns = [
        TextColumn(tidy_name(unguarded(heading)), cells)
        for heading, *cells in zip(header.cells, *(row.cells for row in rows), strict=True)
    ]
    return Cells(columns, [row.line for row in rows], path, notes)


def _end_of_measurements(rows: Sequence[Row]) -> int:
    """Where any closing rows of totals start. A word that recurs is a category instead."""
    labels = [row.filled()[0].casefold().rstrip(":") for row in rows]
    end = len(rows)
    while end and labels[end - 1] in SUMMARIES and labels.count(labels[end - 1]) == 1:
        end -= 1
    return end


def _from_frame(frame: Frame) -> Cells:
    if not hasattr(frame, "items"):
        raise IgdaError(
            "The data must be a file, a mapping of column name to values, or a pandas DataFrame."
        )
    columns = [_column(tidy_name(str(heading)), values) for heading, values in frame.items()]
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
