"""Our own JSON: the only format that holds everything. The same shape is read from YAML."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from igda.formats.columns import EDGE_COLUMNS, positions_in
from igda.formats.documents import read_document, sections, text_section
from igda.formats.edge_words import stated_link
from igda.formats.entries import document_entries
from igda.formats.marked import Attributes, Link, MarkedGraph, declared_graph
from igda.formats.places import at, quoted
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError


def read(path: Path) -> MarkedGraph:
    parts = sections(read_document(path))
    if not isinstance(parts.get("edges"), list):
        raise IgdaError("A graph needs a list of variables and a list of edges.")
    links = []
    for number, edge in enumerate(parts["edges"], 1):
        with at(path, f"edge {number}"):
            links.append(_link(edge, {"directed": parts.get("directed")}))
    credit = parts.get("provenance") or {}
    credit = credit if isinstance(credit, dict) else {"structure": credit}
    return replace(
        declared_graph(path, document_entries(path, parts["variables"]), links),
        name=text_section(path, parts, "name"),
        domain=text_section(path, parts, "domain"),
        provenance={key: str(value) for key, value in credit.items()},
    )


def _link(edge: Any, remarks: dict[str, Any]) -> Link:
    ends = edge
    if isinstance(edge, dict):
        ends = [list(edge.values())[i] for i in positions_in(list(edge), EDGE_COLUMNS).values()]
        remarks = remarks | edge
    match ends:
        case [str(source), str(target)]:
            words = [(key, str(value)) for key, value in remarks.items() if value is not None]
            return stated_link(source, target, words)
    raise IgdaError(f"The edge {quoted(edge)} is not a pair of names, [source, target].")


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    document = graph.model_dump(mode="json", exclude_none=True)
    if any(attributes.values()):
        document["edge_attributes"] = [
            {**edge._asdict(), **values} for edge, values in attributes.items()
        ]
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
