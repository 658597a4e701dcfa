"""A graph in a table: an edge list or an adjacency matrix."""

import logging
import re
from typing import NamedTuple

from igda.formats.entries import (
    CLEAR_NAME_HEADINGS,
    NAME_HEADINGS,
    VARIABLE_COLUMNS,
    Entry,
    checked_variables,
)
from igda.formats.files import File, at, fault
from igda.formats.marked import (
    SIGN_HEADINGS,
    Attributes,
    Link,
    MarkedGraph,
    means_absent,
    mentioned_graph,
    stated_link,
)
from igda.formats.spreadsheet_text import inert, name_in, unguarded
from igda.formats.tables import (
    EDGE_COLUMNS,
    RESULT_HEADINGS,
    Columns,
    Row,
    Sheet,
    Table,
    as_text,
    find_tables,
    heading,
    only_table,
    positions_in,
    read_sheets,
)
from igda.formats.words import may_stand_as_sign
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.variables import known_name

_log = logging.getLogger(__name__)

_COLUMNS: Columns = {
    **EDGE_COLUMNS,
    "result": (*RESULT_HEADINGS, "rule"),
    "name": CLEAR_NAME_HEADINGS,
    "description": VARIABLE_COLUMNS["description"],
}

_CORNER = "source\\target"
"""States the direction, so that a symmetric matrix under it is not taken for an undirected one."""

_EDGE = re.compile(r"1([.,]0+)?(e\+?0+)?|true", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d[\d.,e+-]*|true|false", re.IGNORECASE)


def read_csv(file: File) -> MarkedGraph | None:
    """An edge list or a matrix, whichever the table is. None if it is neither."""
    sheets = read_sheets(file)
    matrices = [matrix for sheet in sheets if (matrix := _find_matrix(sheet))]
    # Row names settle it. Without them, two edges between numbered nodes are square too.
    if not any(matrix.row_names for matrix in matrices):
        tables = find_tables(sheets, _COLUMNS, EDGE_COLUMNS)
        if not all(map(_lists_variables, tables)):
            return _from_edge_list(file, only_table(tables))
    if len(matrices) > 1:
        raise IgdaError(
            "The file must hold one square matrix, under a header of names. "
            "Row names, if any, must be the same as the column names."
        )
    return _from_matrix(file, matrices[0]) if matrices else None


def _lists_variables(table: Table) -> bool:
    """Variables can have a source or run from and to, but edges can have a name too."""
    positions = table.positions
    if "name" not in positions:
        return False
    title = heading(table.header.cells[positions["name"]])
    if title.startswith("var") or (title in NAME_HEADINGS and "description" in positions):
        return True
    rows = [cells for _, cells in table.records()]
    sources = {row["source"] for row in rows if row["source"] != row["target"]}
    links_up = any(row["target"] in sources and row["target"][:1].isalpha() for row in rows)
    return positions["name"] < positions["source"] and not links_up


def _from_edge_list(file: File, table: Table) -> MarkedGraph:
    """A row with no target is a variable that has no edges."""
    header, positions = table.header, table.positions
    if "result" in positions:
        raise fault(file, header.line, "This is not a graph: it has a column of results or rules.")
    mentions, links = [], []
    for line, cells in table.rows:
        with at(file, line):
            if not cells[positions["source"]]:
                raise IgdaError("The row has no source.")
            source, target = (name_in(cells[positions[end]]) for end in EDGE_COLUMNS)
            mentions += [Entry(line, name) for name in (source, target) if name]
            if target:
                remarks = list(zip(header.cells, cells, strict=True))
                links.append(stated_link(source, target, remarks, line))
    _mention_unread_signs(file, table)
    return mentioned_graph(file, mentions, links)


def _mention_unread_signs(file: File, table: Table) -> None:
    """They are not refused, since `sign.` can stand for significance."""
    for position in positions_in(table.header.cells, {"sign": SIGN_HEADINGS}).values():
        words = ((line, unguarded(cells[position])) for line, cells in table.rows)
        if unread := [(word, line) for line, word in words if not may_stand_as_sign(word)]:
            _log.warning(
                "%s: %r on line %d is not a sign, so such edges have none.", file, *unread[0]
            )


def render_csv(graph: DescribedGraph, attributes: Attributes) -> str:
    columns = list(dict.fromkeys(name for values in attributes.values() for name in values))
    rows = [[*map(inert, edge), *map(attributes[edge].get, columns)] for edge in graph.edges]
    rows += [[inert(name), "", *[""] * len(columns)] for name in graph.isolated()]
    return as_text([["source", "target", *columns], *rows])


class _Matrix(NamedTuple):
    header: Row
    rows: list[Row]
    row_names: list[str]
    corner: str = ""


def _find_matrix(sheet: Sheet) -> _Matrix | None:
    """The square table on the sheet, under any title and beside any margin."""
    block = sheet.rows[sheet.first_full_row() :]
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in block)
    header, *rows = (Row(line, cells[margin:]) for line, cells in block)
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
        return _Matrix(names, unlabelled, labels, corner or "")
    # pandas and R number the rows of a matrix that has no row names.
    numbers = [str(number) for number in range(size + 1)]
    if corner == "" and labels in (numbers[:-1], numbers[1:]):
        rows = unlabelled
    elif corner is not None:
        return None
    is_matrix = size > 1 and all(_is_numeric(row.cells[:size]) for row in rows)
    return _Matrix(names, rows, []) if is_matrix else None


def _is_numeric(cells: list[str]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in cells)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def _from_matrix(file: File, matrix: _Matrix) -> MarkedGraph:
    """0 and 1, in which the row is the source unless the corner says not."""
    header, rows, row_names, corner = matrix
    with at(file, header.line):
        entries = [Entry(header.line, name_in(cell)) for cell in header.cells]
    variables = checked_variables(file, entries)
    names = [variable.name for variable in variables]
    links: list[Link] = []
    lines: dict[str, int] = {}
    for label, row in zip([*map(unguarded, row_names)] or names, rows, strict=True):
        with at(file, row.line):
            source = known_name(label, names)
            if lines.setdefault(source, row.line) != row.line:
                raise IgdaError(f"{source!r} already has a row, on line {lines[source]}.")
            links += _links(source, row, names)
    if _rows_are_targets(corner):
        links = [link._replace(source=link.target, target=link.source) for link in links]
    pairs = {(link.source, link.target) for link in links if link.source != link.target}
    if corner != _CORNER and all((target, source) in pairs for source, target in pairs):
        links = [link._replace(kind="undirected") for link in links if link.source <= link.target]
    return MarkedGraph(variables, links)


def _rows_are_targets(corner: str) -> bool:
    """A corner names the rows first and then, if at all, the columns."""
    return positions_in(re.split(r"[\\/|]", corner), EDGE_COLUMNS).get("target") == 0


def _links(source: str, row: Row, targets: list[str]) -> list[Link]:
    if len(row.cells) < len(targets) or any(row.cells[len(targets) :]):
        raise IgdaError(f"The row must have {len(targets)} values, one a variable.")
    links = []
    for target, cell in zip(targets, row.cells, strict=False):
        if _EDGE.fullmatch(cell):
            links.append(Link(source, target, "directed", row.line))
        elif cell and not means_absent(cell) and source != target:
            cause = f"{quoted(cell)} under {quoted(target)} is neither 0 nor 1."
            raise IgdaError(f"{cause} Weights and edge marks cannot be read.")
    return links


def render_matrix(graph: DescribedGraph, attributes: Attributes) -> str:
    names, edges = graph.names, set(graph.edges)
    rows = (
        [inert(source), *(int((source, target) in edges) for target in names)] for source in names
    )
    return as_text([[_CORNER, *map(inert, names)], *rows])
