"""GraphML and GML, the two markups that networkx writes."""

import io
import re
from collections.abc import Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import networkx as nx

from igda.formats.abilities import abilities_in
from igda.formats.entries import Entry
from igda.formats.files import File, fault
from igda.formats.marked import Attributes, Kind, Link, MarkedGraph, labelled_graph, stated_sign
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, quoted

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_graphml(file: File) -> MarkedGraph:
    """Directly, because networkx cannot read a mix of edge kinds."""
    root = _parse_xml(file)
    graphs = root.findall("{*}graph")
    if len(graphs) != 1 or root.find(".//{*}hyperedge") is not None:
        raise IgdaError("A GraphML file must hold one graph, with no hyperedges.")
    keys = {key.get("id"): key.get("attr.name", "").casefold() for key in root.findall("{*}key")}

    def data(element: Element) -> dict[str, str]:
        return {
            keys.get(item.get("key"), ""): item.text or "" for item in element.findall("{*}data")
        }

    nodes: dict[str, Entry] = {}
    for node in root.iterfind(".//{*}node"):
        if node.find("{*}graph") is not None:  # a group of nodes, not a variable
            continue
        key, values = node.get("id", ""), data(node)
        if key in nodes:
            raise IgdaError(f"Two nodes have the id {quoted(key)}.")
        drawn_label = node.findtext(".//{*}NodeLabel", "")  # where yEd keeps it
        name = values.get("name") or values.get("label") or drawn_label
        nodes[key] = _entry(name, values)
    links = [
        _link(edge, graph.get("edgedefault") == "directed", data(edge))
        for graph in root.iterfind(".//{*}graph")
        for edge in graph.iterfind("{*}edge")
    ]
    return labelled_graph(file, nodes, links, data(graphs[0]).get("domain", ""))


def _parse_xml(file: File) -> Element:
    if "<!ENTITY" in file.text:
        raise IgdaError("The file defines XML entities, which are not read. Write them out.")
    try:
        return ElementTree.fromstring(file.text)
    except ElementTree.ParseError as error:
        cause = str(error).rpartition(": line")[0]
        raise fault(file, error.position[0], f"This is not valid XML ({cause}).") from None


def _entry(name: object, values: Mapping[str, object]) -> Entry:
    description, alias = (str(values.get(key, "")) for key in ("description", "alias"))
    return Entry(None, str(name), description, alias, abilities_in(values))


def _link(edge: Element, by_default: bool, values: Mapping[str, str]) -> Link:
    stated = edge.get("directed")
    directed = by_default if stated is None else stated.casefold() in ("true", "1")
    kind: Kind = "directed" if directed else "undirected"
    return Link(
        edge.get("source", ""), edge.get("target", ""), kind, sign=stated_sign(values.items())
    )


def render_graphml(graph: DescribedGraph, attributes: Attributes) -> bytes:
    content = io.BytesIO()
    nx.write_graphml_xml(_attributed(graph, attributes), content, named_key_ids=True)
    return content.getvalue()


def read_gml(file: File) -> MarkedGraph:
    # networkx refuses a repeated edge unless the graph calls itself a multigraph.
    text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", file.text, count=1)
    try:
        network = nx.parse_gml(text.split("\n"), label="id")
    except nx.NetworkXError as error:
        cause = str(error).split("\n")[0]
        placed = re.fullmatch(r"(.*) at \((\d+), \d+\)", cause)
        line, cause = (int(placed[2]), placed[1]) if placed else (None, cause)
        raise fault(file, line, f"This is not valid GML ({cause[:120]}).") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise IgdaError("This is not valid GML: a graph, node or edge is malformed.") from None
    nodes = {
        str(key): _entry(values.get("label", values.get("name", "")), values)
        for key, values in network.nodes(data=True)
    }
    kind: Kind = "directed" if network.is_directed() else "undirected"
    links = [
        Link(str(source), str(target), kind, sign=stated_sign(values.items()))
        for source, target, values in network.edges(data=True)
    ]
    return labelled_graph(file, nodes, links, str(network.graph.get("domain", "")))


def render_gml(graph: DescribedGraph, attributes: Attributes) -> str:
    return "".join(f"{line}\n" for line in nx.generate_gml(_attributed(graph, attributes)))


def _attributed(graph: DescribedGraph, attributes: Attributes) -> "nx.DiGraph[str]":
    network: nx.DiGraph[str] = nx.DiGraph()
    network.graph.update(_plain({"domain": graph.domain}))
    for variable in graph.variables:
        network.add_node(variable.name, **_plain(variable.model_dump(exclude={"name"})))
    network.add_edges_from((*edge, _plain(dict(attributes[edge]))) for edge in graph.edges)
    return network


def _plain(values: dict[str, float | str]) -> dict[str, float | str]:
    return {key: _typed(key, value) for key, value in values.items() if value not in ("", None)}


def _typed(key: str, value: float | str) -> float | str:
    """A GraphML key has only one type, so a confidence of 100 must be a float too."""
    if isinstance(value, str):
        return _NOT_IN_XML.sub(" ", value)
    return value if key == "sign" or isinstance(value, bool) else float(value)
