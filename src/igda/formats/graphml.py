"""GraphML. It is read directly, because networkx cannot read a mix of edge kinds."""

import io
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from igda.formats.entries import Entry
from igda.formats.marked import Attributes, Kind, Link, MarkedGraph, labelled_graph
from igda.formats.places import fault, quoted
from igda.formats.text import read_text
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError


def read(path: Path) -> MarkedGraph:
    root = _parse(path)
    graphs = root.findall("{*}graph")
    if len(graphs) != 1 or root.find(".//{*}hyperedge") is not None:
        raise IgdaError("A GraphML file must hold one graph, with no hyperedges.")
    keys = {key.get("id"): key.get("attr.name", "").casefold() for key in root.findall("{*}key")}

    def data(element: Element) -> dict[str | None, str]:
        return {keys.get(item.get("key")): item.text or "" for item in element.findall("{*}data")}

    nodes: dict[str, Entry] = {}
    for node in root.iterfind(".//{*}node"):
        if node.find("{*}graph") is not None:  # a group of nodes, not a variable
            continue
        key, values = node.get("id", ""), data(node)
        if key in nodes:
            raise IgdaError(f"Two nodes have the id {quoted(key)}.")
        drawn_label = node.findtext(".//{*}NodeLabel", "")  # where yEd keeps it
        name = values.get("name") or values.get("label") or drawn_label
        nodes[key] = Entry(None, name, values.get("description", ""), values.get("alias", ""))
    links = [
        _link(edge, graph.get("edgedefault") == "directed")
        for graph in root.iterfind(".//{*}graph")
        for edge in graph.iterfind("{*}edge")
    ]
    return replace(labelled_graph(path, nodes, links), domain=data(graphs[0]).get("domain", ""))


def _parse(path: Path) -> Element:
    text = read_text(path)
    if "<!ENTITY" in text:
        raise IgdaError("The file defines XML entities, which are not read. Write them out.")
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        cause = str(error).rpartition(": line")[0]
        raise fault(path, error.position[0], f"This is not valid XML ({cause}).") from None


def _link(edge: Element, by_default: bool) -> Link:
    stated = edge.get("directed")
    directed = by_default if stated is None else stated.casefold() in ("true", "1")
    kind: Kind = "directed" if directed else "undirected"
    return Link(edge.get("source", ""), edge.get("target", ""), kind)


def render(graph: DescribedGraph, attributes: Attributes) -> bytes:
    import networkx as nx

    from igda.formats.attributed import attributed

    content = io.BytesIO()
    nx.write_graphml_xml(attributed(graph, attributes), content, named_key_ids=True)
    return content.getvalue()
