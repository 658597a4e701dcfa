"""Graphviz DOT."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from igda.formats.dot_language import Arrow, Node, Statements
from igda.formats.entries import Entry
from igda.formats.marked import Attributes, Link, MarkedGraph, labelled_graph, link_from_ends
from igda.formats.places import fault
from igda.formats.text import read_text
from igda.graphs.described import DescribedGraph

_MARKS = {"none": "-", "odot": "o"}


def read(path: Path) -> MarkedGraph:
    statements = Statements(path, read_text(path), dagitty=False)
    nodes = {_unescaped(key): _entry(key, node) for key, node in statements.nodes.items()}
    graph = labelled_graph(path, nodes, [_link(path, arrow) for arrow in statements.arrows])
    return replace(graph, domain=_unescaped(statements.settings.get("domain", "")))


def _entry(key: str, node: Node) -> Entry:
    label = node.values.get("label", "").replace("\\N", key)
    description, alias = (_unescaped(node.values.get(k, "")) for k in ("description", "alias"))
    return Entry(node.line, _unescaped(label), description, alias)


def _link(path: Path, arrow: Arrow) -> Link:
    """The edge as Graphviz would draw it, which `dir` and the arrow shapes can change."""
    if arrow.sign not in ("->", "--"):
        raise fault(path, arrow.line, f"{arrow.sign} is not DOT. A dagitty graph starts 'dag {{'.")
    direction = arrow.values.get("dir", "forward" if arrow.sign == "->" else "none")
    tail = _MARKS.get(arrow.values.get("arrowtail", ""), ">")
    head = _MARKS.get(arrow.values.get("arrowhead", ""), ">")
    ends = (
        tail if direction in ("back", "both") else "-",
        head if direction in ("forward", "both") else "-",
    )
    return link_from_ends(_unescaped(arrow.left), _unescaped(arrow.right), ends, arrow.line)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\nlr])", lambda escape: "\\" if escape[1] == "\\" else "\n", text)


def render(graph: DescribedGraph, attributes: Attributes) -> str:
    lines = ["rankdir=LR", *([f"domain={_quoted(graph.domain)}"] if graph.domain else [])]
    for variable in graph.variables:
        lines.append(_quoted(variable.name) + _listed(variable.model_dump(exclude={"name"})))
    for edge, values in attributes.items():
        style = {"style": "dashed"} if values.get("status") == "predicted" else {}
        lines.append(" -> ".join(map(_quoted, edge)) + _listed({**values, **style}))
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _listed(values: Mapping[str, object]) -> str:
    pairs = [f"{key}={_quoted(value)}" for key, value in values.items() if value not in ("", None)]
    return f" [{', '.join(pairs)}]" if pairs else ""


def _quoted(value: object) -> str:
    text = str(value).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"\r\n?|\n", r"\\n", text).replace("\0", " ") + '"'
