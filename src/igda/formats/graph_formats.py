"""The table of graph formats, and reading and writing by it."""

import logging
import re
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from igda.formats.documents import DOCUMENT_ENDINGS
from igda.formats.files import File, at, ending_of, fault
from igda.formats.marked import Attributes, Link, MarkedGraph
from igda.formats.tables import EDGE_COLUMNS, WORKBOOK_ENDINGS, is_table, opens_with, positions_in
from igda.formats.words import Sign, agreed_sign
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, quoted, some, suggestion
from igda.graphs.variables import Edge

_log = logging.getLogger(__name__)


class Format(NamedTuple):
    module: str
    """Holds `read_<format>(file)`, and `render_<format>(graph, attributes)` for text or bytes.

    It is imported when used, so that no format pays for another's library.
    """
    endings: tuple[str, ...]
    opening: str | None = None
    """A pattern for the line that starts such a graph, whatever the file's ending."""


FORMATS = {
    "json": Format("documents", (".json",)),
    "csv": Format("graph_tables", (".csv",)),
    "matrix": Format("graph_tables", ()),
    "graphml": Format("markup", (".graphml", ".xml"), r"(<\?xml|<graphml)\b"),
    "gml": Format("markup", (".gml",), r"graph\s*\[\s*(directed|node|multigraph|name|label|id)\s"),
    "dot": Format("dot", (".dot", ".gv"), r'(strict )?(di)?graph\b *("[^"\n]*"|\w*)\s*\{'),
    "dagitty": Format("dot", (".dagitty", ".dag"), r"(dag|pdag|mag|pag)\b *\w*\s*\{"),
    "sif": Format("graph_lines", (".sif",)),
    "tetrad": Format("graph_lines", (".tetrad", ".txt"), r"Graph Nodes:"),
    "png": Format("picture", (".png",)),
    "svg": Format("picture", (".svg",)),
}

_MARKS = {"undirected": "—", "bidirected": "↔", "partly directed": "?"}


def read_marked(file: File) -> MarkedGraph | None:
    """All that a graph file states, edges without a direction included. None for other files."""
    if not (format := _likely_format(file)):
        return None
    row = FORMATS[format]
    if row.module == "picture":
        raise fault(file, None, "A picture cannot be read as a graph.")
    with at(file):
        graph: MarkedGraph | None = resolve_name(f"{__package__}.{row.module}:read_{format}")(file)
    return graph


def read_graph(file: File) -> DescribedGraph:
    if graph := find_graph(file):
        return graph
    raise fault(
        file,
        None,
        "This is not a graph file. An edge list needs the columns source and target, and a "
        f"matrix must be square. The formats are {', '.join(FORMATS)}.",
    )


def find_graph(file: File) -> DescribedGraph | None:
    """The directed graph of a graph file. A repeated edge counts once; self loops are left out."""
    if not (marked := read_marked(file)):
        return None
    links = [link for link in marked.links if link.source != link.target]
    if undirected := [link for link in links if link.kind != "directed"]:
        raise fault(file, None, _no_direction(undirected))
    if not marked.variables:
        raise fault(file, None, "The graph has no variables.")
    if loops := dict.fromkeys(link.source for link in marked.links if link.source == link.target):
        _log.warning("%s: Left out the self loops on %s.", file, ", ".join(loops))
    stated: dict[Edge, list[Sign]] = {}
    for link in links:
        stated.setdefault(Edge(link.source, link.target), []).append(link.sign)
    signs = list(map(agreed_sign, stated.values()))
    return DescribedGraph(
        name=marked.name or Path(file.name).stem,
        domain=marked.domain,
        variables=marked.variables,
        edges=list(stated),
        signs=signs if any(signs) else [],
        provenance=marked.provenance,
    )


def render_graph(
    graph: DescribedGraph,
    name: str,
    format: str | None = None,
    attributes: Attributes | None = None,
) -> bytes:
    """The content of a file of that name, with `attributes` where the format can hold them."""
    ending = ending_of(name)
    format = format or _format_of_ending(ending)
    if format is None:
        endings = ", ".join(row.endings[0] for row in FORMATS.values() if row.endings)
        raise fault(name, None, f"The ending names no format. Give a format, or use {endings}.")
    if not (row := FORMATS.get(format.lower())):
        raise IgdaError(
            f"There is no format called {quoted(format)}.{suggestion(format, FORMATS)} "
            f"The formats are {', '.join(FORMATS)}."
        )
    if ending in WORKBOOK_ENDINGS:
        cause = f"The format {format} is not a workbook. Use another ending than {ending}."
        raise fault(name, None, cause)
    render = resolve_name(f"{__package__}.{row.module}:render_{format.lower()}")
    beside = {edge: (attributes or {}).get(edge, {}) for edge in graph.edges}
    for edge, sign in zip(graph.edges, graph.signs, strict=False):
        beside[edge] = {**beside[edge], "sign": sign}
    with at(name):
        content: str | bytes = render(graph, beside)
    return content.encode(errors="replace") if isinstance(content, str) else content


def _format_of_ending(ending: str) -> str | None:
    return next((name for name, row in FORMATS.items() if ending in row.endings), None)


def _likely_format(file: File) -> str | None:
    """For a document or a table, only its reader can tell whether it holds a graph."""
    if file.ending in DOCUMENT_ENDINGS:
        return "json"
    if is_table(file):
        return "csv"
    by_ending = None if file.ending == ".txt" else _format_of_ending(file.ending)
    if by_ending and not FORMATS[by_ending].opening:
        return by_ending
    openings = {
        found.start(): name
        for name, row in FORMATS.items()
        if row.opening and (found := re.search(rf"(?m)^[ \t]*{row.opening}", file.text[:10_000]))
    }
    if openings or by_ending:
        return openings[min(openings)] if openings else by_ending
    is_edge_list = opens_with(file.text, lambda cells: len(positions_in(cells, EDGE_COLUMNS)) == 2)
    return "csv" if is_edge_list else None


def _no_direction(links: list[Link]) -> str:
    counts = Counter(link.kind for link in links)
    named = [
        f"{source} {_MARKS[kind]} {target}" + (f" (line {line})" if line else "")
        for source, target, kind, line, _ in links
    ]
    return (
        f"{len(links)} {'edge has' if len(links) == 1 else 'edges have'} no single direction "
        f"({', '.join(f'{count} {kind}' for kind, count in counts.items())}): "
        f"{some(named, most=10)}. Give each a direction or remove it."
    )
