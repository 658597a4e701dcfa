"""The table of graph formats, and reading and writing by it.

Each format is a module with `read(path) -> MarkedGraph` and `render(graph, attributes)`, which
gives text or bytes. It is imported when used, so no format pays for another's library.
"""

import importlib
import logging
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from igda.formats import edge_list, matrix
from igda.formats.columns import EDGE_COLUMNS, positions_in
from igda.formats.documents import DOCUMENT_ENDINGS, read_document, sections
from igda.formats.marked import Attributes, Link, MarkedGraph
from igda.formats.places import at, fault, quoted
from igda.formats.saving import save
from igda.formats.tables import is_table, is_workbook, opens_with, read_sheets
from igda.formats.text import read_text
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, some, suggestion
from igda.graphs.variables import Edge

_log = logging.getLogger(__name__)


class Format(NamedTuple):
    module: str
    endings: tuple[str, ...]
    opening: str | None = None
    """A pattern for the line that starts such a graph, whatever the file's ending."""
    reader: str | None = "read"
    renderer: str = "render"


FORMATS = {
    "json": Format("json_graph", (".json",)),
    "csv": Format("edge_list", (".csv",)),
    "matrix": Format("matrix", ()),
    "graphml": Format("graphml", (".graphml", ".xml"), r"(<\?xml|<graphml)\b"),
    "gml": Format("gml", (".gml",), r"graph\s*\[\s*(directed|node|multigraph|name|label|id)\s"),
    "dot": Format("dot", (".dot", ".gv"), r'(strict )?(di)?graph\b *("[^"\n]*"|\w*)\s*\{'),
    "dagitty": Format("dagitty", (".dagitty", ".dag"), r"(dag|pdag|mag|pag)\b *\w*\s*\{"),
    "sif": Format("sif", (".sif",)),
    "tetrad": Format("tetrad", (".tetrad", ".txt"), r"Graph Nodes:"),
    "png": Format("picture", (".png",), reader=None, renderer="render_png"),
    "svg": Format("picture", (".svg",), reader=None, renderer="render_svg"),
}

_SIGNS = {"undirected": "—", "bidirected": "↔", "partly directed": "?"}


def holds_edges(path: Path) -> bool:
    """Whether this is a graph file, rather than only a list of variables."""
    return _format_of_content(path) is not None


def read_marked(path: Path, format: str | None = None) -> MarkedGraph:
    """All that the file states, edges without a direction included."""
    format = format or _format_of_content(path)
    if format is None:
        raise fault(
            path,
            None,
            "This is not a graph file. An edge list needs the columns source and target, and a "
            f"matrix must be square. The formats are {', '.join(FORMATS)}.",
        )
    row = _known(format)
    if row.reader is None:
        raise fault(path, None, "A picture cannot be read as a graph.")
    with at(path):
        graph: MarkedGraph = _function(row, row.reader)(path)
    return graph


def read_graph(path: Path, format: str | None = None) -> DescribedGraph:
    """A directed graph. A repeated edge counts once, and self loops are left out."""
    marked = read_marked(path, format)
    links = [link for link in marked.links if link.source != link.target]
    _refuse_undirected(path, [link for link in links if link.kind != "directed"])
    if not marked.variables:
        raise fault(path, None, "The graph has no variables.")
    if loops := dict.fromkeys(link.source for link in marked.links if link.source == link.target):
        _log.warning("%s: Left out the self loops on %s.", path, ", ".join(loops))
    return DescribedGraph(
        name=marked.name or path.stem,
        domain=marked.domain,
        variables=marked.variables,
        edges=list(dict.fromkeys(Edge(link.source, link.target) for link in links)),
        provenance=marked.provenance,
    )


def write_graph(
    graph: DescribedGraph,
    path: Path,
    format: str | None = None,
    attributes: Attributes | None = None,
) -> None:
    """`attributes` go beside the edges, in the formats that can hold them."""
    format = format or _format_of_ending(path)
    if format is None:
        endings = ", ".join(row.endings[0] for row in FORMATS.values() if row.endings)
        raise fault(path, None, f"The ending names no format. Give a format, or use {endings}.")
    row = _known(format)
    if is_workbook(path):
        cause = f"The format {format} is not a workbook. Use another ending than {path.suffix}."
        raise fault(path, None, cause)
    beside = {edge: (attributes or {}).get(edge, {}) for edge in graph.edges}
    with at(path):
        content = _function(row, row.renderer)(graph, beside)
    save(path, content.encode(errors="replace") if isinstance(content, str) else content)


def _known(format: str) -> Format:
    if format.lower() not in FORMATS:
        raise IgdaError(
            f"There is no format called {quoted(format)}.{suggestion(format, FORMATS)} "
            f"The formats are {', '.join(FORMATS)}."
        )
    return FORMATS[format.lower()]


def _function(row: Format, name: str) -> Callable[..., Any]:
    module = importlib.import_module(f"{__package__}.{row.module}")
    function: Callable[..., Any] = getattr(module, name)
    return function


def _format_of_ending(path: Path) -> str | None:
    return next((name for name, row in FORMATS.items() if path.suffix.lower() in row.endings), None)


def _format_of_content(path: Path) -> str | None:
    ending = path.suffix.lower()
    if ending in DOCUMENT_ENDINGS:
        return "json" if "edges" in sections(read_document(path)) else None
    if is_table(path):
        return _format_of_table(path)
    by_ending = None if ending == ".txt" else _format_of_ending(path)
    if by_ending and not FORMATS[by_ending].opening:
        return by_ending
    text = read_text(path)
    openings = {
        found.start(): name
        for name, row in FORMATS.items()
        if row.opening and (found := re.search(rf"(?m)^[ \t]*{row.opening}", text[:10_000]))
    }
    if openings or by_ending:
        return openings[min(openings)] if openings else by_ending
    is_edge_list = opens_with(text, lambda cells: len(positions_in(cells, EDGE_COLUMNS)) == 2)
    return _format_of_table(path) if is_edge_list else None


def _format_of_table(path: Path) -> str | None:
    sheets = read_sheets(path)
    grids = matrix.find(sheets)
    # Row names settle it. Without them, two edges between numbered nodes are square too.
    if any(grid.row_names for grid in grids):
        return "matrix"
    return "csv" if edge_list.find(sheets) else "matrix" if grids else None


def _refuse_undirected(path: Path, links: list[Link]) -> None:
    if not links:
        return
    counts = Counter(link.kind for link in links)
    named = [
        f"{link.source} {_SIGNS[link.kind]} {link.target}"
        + (f" (line {link.line})" if link.line else "")
        for link in links
    ]
    raise fault(
        path,
        None,
        f"{len(links)} {'edge has' if len(links) == 1 else 'edges have'} no single direction "
        f"({', '.join(f'{count} {kind}' for kind, count in counts.items())}): "
        f"{some(named, most=10)}. Give each a direction or remove it.",
    )
