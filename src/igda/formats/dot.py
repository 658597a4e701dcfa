"""Graphviz DOT, and the model code of dagitty, which shares its statements.

pydot reads neither dagitty's arrows nor its bare attributes, so one parser serves both.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from igda.formats.abilities import abilities_in
from igda.formats.entries import Entry
from igda.formats.files import File, at, fault
from igda.formats.layout import layered
from igda.formats.marked import (
    Attributes,
    Link,
    MarkedGraph,
    declared_graph,
    labelled_graph,
    link_from_ends,
    sign_in,
    stated_sign,
)
from igda.formats.words import Sign
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.variables import check_count

_MAX_DEPTH = 50
_MAX_ARROWS = 1_000_000
_TOKENS = r"""
    (?P<skip> \s+ | //[^\n]* | \#[^\n]* | /\*.*?\*/ )
    | "(?P<quoted> (?:{escape}|[^"])*+ )"
    | (?P<arrow> <-> | <-@ | @-> | @-@ | @-- | --@ | -> | <- | -- )
    | <(?P<html> (?:[^<>]|<[^<>]*+>)*+ )>
    | (?P<word> -?[\w.]++ (?!-\w) )
    | (?P<sign> [][{{}}=;,:+] )
"""
_DOT_MARKS = {"none": "-", "odot": "o"}
_ARROWHEADS = {1: "", -1: "tee", 0: "empty"}
_DAGITTY_MARKS = {"<": ">", ">": ">", "-": "-", "@": "o"}
_MOST_EDGES_PLACED = 500

Values = dict[str, str]


class Token(NamedTuple):
    kind: str
    text: str
    line: int


class Node(NamedTuple):
    line: int
    values: Values


class Arrow(NamedTuple):
    left: str
    sign: str
    right: str
    line: int
    values: Values


class Statements:
    """The nodes, arrows and settings of one graph. Names keep every escape but that of a quote."""

    def __init__(self, file: File, text: str, *, dagitty: bool) -> None:
        self.nodes: dict[str, Node] = {}
        self.arrows: list[Arrow] = []
        self.settings: Values = {}
        self._file = file
        self._dagitty = dagitty
        self._tokens = self._scan(text)
        self._next = next(self._tokens)
        while self._next.kind in ("word", "quoted"):  # the kind of graph, and its name
            self._take()
        self._block({}, 0)
        self._accept(";")
        if self._next.kind != "end":
            raise self._unexpected("the end of the file")

    def _scan(self, text: str) -> Iterator[Token]:
        # In dagitty a backslash escapes nothing but a quote, not even another backslash.
        escape = r'\\"' if self._dagitty else r"\\."
        pattern = re.compile(_TOKENS.format(escape=escape), re.VERBOSE | re.DOTALL)
        position, line = 0, 1
        while position < len(text):
            match = pattern.match(text, position)
            if not match or not match.lastgroup:
                rest = quoted(text[position:].partition("\n")[0])
                raise fault(self._file, line, f"{rest} cannot be read. Put names in quotes.")
            if match.lastgroup != "skip":
                content = match[match.lastgroup].replace("\\\n", "").replace('\\"', '"')
                yield Token(match.lastgroup, content, line)
            position, line = match.end(), line + match[0].count("\n")
        while True:
            yield Token("end", "the end of the file", line)

    def _block(self, edge_defaults: Values, depth: int) -> list[str]:
        """Read `{ ... }` and give the names in it."""
        if depth > _MAX_DEPTH:
            raise fault(self._file, self._next.line, "The braces are nested too deeply.")
        self._expect("{")
        defaults, names = dict(edge_defaults), []
        while not self._accept("}"):
            if not (self._accept(";") or self._accept(",")):
                names += self._statement(defaults, depth)
        return list(dict.fromkeys(names))

    def _statement(self, edge_defaults: Values, depth: int) -> list[str]:
        if keyword := self._keyword("graph", "node", "edge"):
            if not self._at("["):
                raise self._unexpected(f"'[' after the keyword {keyword}")
            values = self._values()
            if keyword == "edge":
                edge_defaults.update(values)
            elif keyword == "graph" and not depth:
                self.settings.update(values)
            return []
        first = self._next
        groups = [self._group(edge_defaults, depth)]
        signs = []
        while self._next.kind == "arrow":
            signs.append(self._take())
            groups.append(self._group(edge_defaults, depth))
        values = self._values()
        if not signs and first.kind != "sign":
            for name in groups[0]:
                self.nodes[name].values.update(values)
        values = edge_defaults | values
        for lefts, sign, rights in zip(groups, signs, groups[1:], strict=False):
            if len(self.arrows) + len(lefts) * len(rights) > _MAX_ARROWS:
                raise IgdaError(f"There are too many edges: the limit is {_MAX_ARROWS:,}.")
            self.arrows += [
                Arrow(left, sign.text, right, sign.line, values)
                for left in lefts
                for right in rights
            ]
        return [name for group in groups for name in group]

    def _group(self, edge_defaults: Values, depth: int) -> list[str]:
        """One side of an arrow: a name, names with commas between, or a block."""
        if self._keyword("subgraph") and not self._at("{"):
            self._name()
        if self._at("{"):
            return self._block(edge_defaults, depth + 1)
        names: list[str] = []
        while not names or (not self._dagitty and self._accept(",")):
            line, name = self._next.line, self._name()
            if self._accept("="):
                value = self._name()
                self.settings.update({} if depth else {name: value})
                break
            while not self._dagitty and self._accept(":"):  # a port
                self._name()
            self.nodes.setdefault(name, Node(line, {}))
            with at(self._file, line):
                check_count(len(self.nodes))
            names.append(name)
        return names

    def _values(self) -> Values:
        values = {}
        while self._accept("["):
            while not self._accept("]"):
                key, is_markup, value = self._name(), False, ""
                if self._accept("="):
                    is_markup, value = self._next.kind == "html", self._name()
                if not is_markup:
                    values[key] = value
                _ = self._accept(",") or self._accept(";")
        return values

    def _name(self) -> str:
        if self._next.kind not in ("word", "quoted", "html"):
            raise self._unexpected("a name")
        name = self._take().text
        while self._accept("+"):
            if self._next.kind != "quoted":
                raise self._unexpected("quoted text after '+'")
            name += self._take().text
        return name

    def _keyword(self, *words: str) -> str | None:
        if not self._dagitty and self._next.kind == "word" and self._next.text.lower() in words:
            return self._take().text.lower()
        return None

    def _take(self) -> Token:
        token, self._next = self._next, next(self._tokens)
        return token

    def _at(self, sign: str) -> bool:
        return self._next[:2] == ("sign", sign)

    def _accept(self, sign: str) -> bool:
        return self._at(sign) and bool(self._take())

    def _expect(self, sign: str) -> None:
        if not self._accept(sign):
            raise self._unexpected(repr(sign))

    def _unexpected(self, wanted: str) -> IgdaError:
        found = self._next.text if self._next.kind == "end" else quoted(self._next.text)
        return fault(self._file, self._next.line, f"Expected {wanted}, but found {found}.")


def read_dot(file: File) -> MarkedGraph:
    statements = Statements(file, file.text, dagitty=False)
    nodes = {_unescaped(key): _entry(key, node) for key, node in statements.nodes.items()}
    has_bars = any(_head(arrow) == "tee" for arrow in statements.arrows)
    links = [_link(file, arrow, _sign(arrow, has_bars)) for arrow in statements.arrows]
    return labelled_graph(file, nodes, links, _unescaped(statements.settings.get("domain", "")))


def _entry(key: str, node: Node) -> Entry:
    label = node.values.get("label", "").replace("\\N", key)
    description, alias = (_unescaped(node.values.get(k, "")) for k in ("description", "alias"))
    return Entry(node.line, _unescaped(label), description, alias, abilities_in(node.values))


def _head(arrow: Arrow) -> str:
    return arrow.values.get("arrowtail" if arrow.values.get("dir") == "back" else "arrowhead", "")


def _sign(arrow: Arrow, has_bars: bool) -> Sign:
    """A bar inhibits. A plain arrow activates, but only in a drawing that has bars too."""
    if (stated := stated_sign(arrow.values.items())) or "sign" in arrow.values:
        return stated
    if _head(arrow) == "tee":
        return -1
    return 1 if has_bars and _head(arrow) in ("", "normal", "vee") else 0


def _link(file: File, arrow: Arrow, sign: Sign) -> Link:
    """The edge as Graphviz would draw it, which `dir` and the arrow shapes can change."""
    if arrow.sign not in ("->", "--"):
        raise fault(file, arrow.line, f"{arrow.sign} is not DOT. A dagitty graph starts 'dag {{'.")
    direction = arrow.values.get("dir", "forward" if arrow.sign == "->" else "none")
    tail = _DOT_MARKS.get(arrow.values.get("arrowtail", ""), ">")
    head = _DOT_MARKS.get(arrow.values.get("arrowhead", ""), ">")
    ends = (
        tail if direction in ("back", "both") else "-",
        head if direction in ("forward", "both") else "-",
    )
    return link_from_ends(_unescaped(arrow.left), _unescaped(arrow.right), ends, arrow.line, sign)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\nlr])", lambda escape: "\\" if escape[1] == "\\" else "\n", text)


def render_dot(graph: DescribedGraph, attributes: Attributes) -> str:
    lines = ["rankdir=LR", *([f"domain={_for_dot(graph.domain)}"] if graph.domain else [])]
    for variable in graph.variables:
        lines.append(_for_dot(variable.name) + _listed(variable.model_dump(exclude={"name"})))
    is_signed = any(map(sign_in, attributes.values()))
    for edge, values in attributes.items():
        style = {
            "style": "dashed" if values.get("status") == "predicted" else "",
            "arrowhead": _ARROWHEADS[sign_in(values)] if is_signed else "",
        }
        lines.append(" -> ".join(map(_for_dot, edge)) + _listed({**values, **style}))
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _listed(values: Mapping[str, object]) -> str:
    pairs = [f"{key}={_for_dot(value)}" for key, value in values.items() if value not in ("", None)]
    return f" [{', '.join(pairs)}]" if pairs else ""


def _for_dot(value: object) -> str:
    text = str(value).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"\r\n?|\n", r"\\n", text).replace("\0", " ") + '"'


def read_dagitty(file: File) -> MarkedGraph:
    text = file.text
    # People keep a link or a remark above the model.
    opening = re.search(r"(?m)^[ \t]*(dag|pdag|mag|pag)\b", text)
    start = opening.start() if opening else 0
    statements = Statements(file, "\n" * text.count("\n", 0, start) + text[start:], dagitty=True)
    entries = [Entry(node.line, name) for name, node in statements.nodes.items() if name != "graph"]
    links = []
    for left, shape, right, line, values in statements.arrows:
        ends = _DAGITTY_MARKS[shape[0]], _DAGITTY_MARKS[shape[-1]]
        links.append(link_from_ends(left, right, ends, line, stated_sign(values.items())))
    return declared_graph(file, entries, links)


def render_dagitty(graph: DescribedGraph, attributes: Attributes) -> str:
    nodes = [_for_dagitty(name) for name in graph.names]
    if len(graph.edges) <= _MOST_EDGES_PLACED:  # without positions, dagitty scatters the nodes
        places = layered(graph.names, graph.edges).positions
        nodes = [f'{_for_dagitty(name)} [pos="{x:.3f},{y:.3f}"]' for name, (x, y) in places.items()]
    edges = [
        " -> ".join(map(_for_dagitty, edge)) + _listed({"sign": sign_in(attributes[edge]) or None})
        for edge in graph.edges
    ]
    return "\n".join(["dag {", *nodes, *edges, "}", ""])


def _for_dagitty(name: str) -> str:
    # dagitty refuses these. A space, which reading trims again, gets them through unchanged.
    if name.endswith("\\") or name in ("graph", "node"):
        name += " "
    return '"' + name.replace('"', '\\"') + '"'
