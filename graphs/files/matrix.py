"""An adjacency matrix of 0 and 1, in which the row is the source."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from igda.errors import IgdaError
from igda.graphs.described import DescribedGraph
from igda.graphs.files.entries import Entry
from igda.graphs.files.marked import Attributes, Kind, Link, MarkedGraph, declared_graph
from igda.graphs.files.places import at, fault, quoted
from igda.graphs.files.spreadsheet_text import refuse_mangled
from igda.graphs.files.tables import HEADER_DEPTH, Row, Sheet, as_text, read_sheets
from igda.graphs.variables import check_count, tidy_name

CORNER = "source\\target"
"""States the direction, so that a symmetric matrix under it is not taken for an undirected one."""

_EDGE = re.compile(r"1([.,]0+)?|true", re.IGNORECASE)
_NO_EDGE = re.compile(r"|-?0([.,]0+)?|false", re.IGNORECASE)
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
        margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in sheet.rows)
        rows = [Row(line, cells[margin:]) for line, cells in sheet.rows]
        found = (_square(rows[i], rows[i + 1 :]) for i in range(min(len(rows), HEADER_DEPTH)))
        grids += [grid for grid in found if grid][:1]
    return grids


def _square(header: Row, rows: list[Row]) -> Grid | None:
    size, titles = len(rows), _trimmed(header.cells)
    if not size or len(titles) not in (size, size + 1):
        return None
    names = Row(header.line, titles[-size:])
    labels = [row.cells[0] for row in rows]
    if sorted(map(tidy_name, labels)) == sorted(map(tidy_name, names.cells)) and (
        len(titles) > size or all(len(row.cells) > size for row in rows)
    ):
        corner = titles[0] if len(titles) > size else ""
        return Grid(names, [Row(line, cells[1:]) for line, cells in rows], labels, corner)
    # pandas and R number the rows of a matrix that has no row names.
    start = len(titles) - size
    if start and (titles[0] or labels not in (_numbers(0, size), _numbers(1, size))):
        return None
    rows = [Row(line, cells[start:]) for line, cells in rows]
    numeric = all(_NUMBER.fullmatch(cell) for row in rows for cell in row.filled())
    return Grid(names, rows, []) if numeric and size > 1 else None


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
    check_count(len(rows))
    for name in header.cells:
        with at(path, header.line):
            refuse_mangled(name)
    links = [
        link
        for source, row in zip(row_names or header.cells, rows, strict=True)
        for link in _links(path, source, row, header.cells)
    ]
    pairs = {(link.source, link.target) for link in links if link.source != link.target}
    if corner != CORNER and all((target, source) in pairs for source, target in pairs):
        kind: Kind = "undirected"
        links = [link._replace(kind=kind) for link in links if link.source <= link.target]
    return declared_graph(path, [Entry(header.line, name) for name in header.cells], links)


def _links(path: Path, source: str, row: Row, targets: list[str]) -> list[Link]:
    if len(row.cells) < len(targets) or any(row.cells[len(targets) :]):
        raise fault(path, row.line, f"The row must have {len(targets)} values, one a variable.")
    links = []
    for target, cell in zip(targets, row.cells, strict=False):
        if _EDGE.fullmatch(cell):
            links.append(Link(source, target, "directed", row.line))
        elif not _NO_EDGE.fullmatch(cell) and source != target:
            cause = f"{quoted(cell)} under {quoted(target)} is neither 0 nor 1."
            raise fault(path, row.line, f"{cause} Weights and edge marks cannot be read.")
    return links


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    names = [variable.name for variable in graph.variables]
    edges = set(graph.edges)
    rows = ([source, *(int((source, target) in edges) for target in names)] for source in names)
    return as_text([[CORNER, *names], *rows])
