"""An adjacency matrix of 0 and 1, in which the row is the source unless its corner says not."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from igda.formats.columns import EDGE_COLUMNS, positions_in
from igda.formats.edge_words import means_absent
from igda.formats.entries import Entry, checked_variables
from igda.formats.marked import Attributes, Link, MarkedGraph, declared_graph
from igda.formats.places import at, fault, quoted
from igda.formats.spreadsheet_text import inert, refuse_mangled, unguarded
from igda.formats.tables import Row, Sheet, as_text, first_full_row, read_sheets
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.variables import known_name

CORNER = "source\\target"
"""States the direction, so that a symmetric matrix under it is not taken for an undirected one."""

_EDGE = re.compile(r"1([.,]0+)?(e\+?0+)?|true", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d[\d.,e+-]*|true|false", re.IGNORECASE)


class Grid(NamedTuple):
    header: Row
    rows: list[Row]
    row_names: list[str]
    corner: str = ""


def find(sheets: Sequence[Sheet]) -> list[Grid]:
    """The square table on each sheet that has one, under any title."""
    grids = []
    for sheet in sheets:
        rows = sheet.rows[first_full_row(sheet) :]
        margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
        header, *body = (Row(line, cells[margin:]) for line, cells in rows)
        if grid := _square(header, body):
            grids.append(grid)
    return grids


def _square(header: Row, rows: list[Row]) -> Grid | None:
    size, titles = len(rows), _trimmed(header.cells)
    if not size or len(titles) not in (size, size + 1):
        return None
    names = Row(header.line, titles[-size:])
    corner = titles[0] if len(titles) > size else None
    labels = [row.cells[0] for row in rows]
    unlabelled = [Row(line, cells[1:]) for line, cells in rows]
    # Half the names are enough, so that a misspelt one is reported as such.
    shared = {label.casefold() for label in labels} & {name.casefold() for name in names.cells}
    has_room = corner is not None or all(len(row.cells) > size for row in rows)
    if 2 * len(shared) >= size and has_room and _is_numeric(unlabelled[0].filled()[:1]):
        return Grid(names, unlabelled, labels, corner or "")
    # pandas and R number the rows of a matrix that has no row names.
    if corner == "" and labels in (_numbers(0, size), _numbers(1, size)):
        rows = unlabelled
    elif corner is not None:
        return None
    is_matrix = size > 1 and all(_is_numeric(row.cells[:size]) for row in rows)
    return Grid(names, rows, []) if is_matrix else None


def _is_numeric(cells: list[str]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in cells)


def _numbers(first: int, count: int) -> list[str]:
    return [str(number) for number in range(first, first + count)]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def read(path: Path) -> MarkedGraph:
    grids = find(read_sheets(path))
    if len(grids) != 1:
        raise IgdaError(
            "The file must hold one square matrix, under a header of names. "
            "Row names, if any, must be the same as the column names."
        )
    header, rows, row_names, corner = grids[0]
    for name in header.cells:
        with at(path, header.line):
            refuse_mangled(name)
    entries = [Entry(header.line, unguarded(name)) for name in header.cells]
    names = [variable.name for variable in checked_variables(path, entries)]
    links: list[Link] = []
    lines: dict[str, int] = {}
    for label, row in zip([*map(unguarded, row_names)] or names, rows, strict=True):
        with at(path, row.line):
            source = known_name(label, names)
            if lines.setdefault(source, row.line) != row.line:
                raise IgdaError(f"{source!r} already has a row, on line {lines[source]}.")
        links += _links(path, source, row, names)
    if _rows_are_targets(corner):
        links = [link._replace(source=link.target, target=link.source) for link in links]
    pairs = {(link.source, link.target) for link in links if link.source != link.target}
    if corner != CORNER and all((target, source) in pairs for source, target in pairs):
        links = [link._replace(kind="undirected") for link in links if link.source <= link.target]
    return declared_graph(path, entries, links)


def _rows_are_targets(corner: str) -> bool:
    """A corner names the rows first and then, if at all, the columns."""
    return positions_in(re.split(r"[\\/|]", corner), EDGE_COLUMNS).get("target") == 0


def _links(path: Path, source: str, row: Row, targets: list[str]) -> list[Link]:
    if len(row.cells) < len(targets) or any(row.cells[len(targets) :]):
        raise fault(path, row.line, f"The row must have {len(targets)} values, one a variable.")
    links = []
    for target, cell in zip(targets, row.cells, strict=False):
        if _EDGE.fullmatch(cell):
            links.append(Link(source, target, "directed", row.line))
        elif cell and not means_absent(cell) and source != target:
            cause = f"{quoted(cell)} under {quoted(target)} is neither 0 nor 1."
            raise fault(path, row.line, f"{cause} Weights and edge marks cannot be read.")
    return links


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    names = [variable.name for variable in graph.variables]
    edges = set(graph.edges)
    rows = (
        [inert(source), *(int((source, target) in edges) for target in names)] for source in names
    )
    return as_text([[CORNER, *map(inert, names)], *rows])
