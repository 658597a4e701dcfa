"""A graph as a file states it, where an edge may have no single direction."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple
from unicodedata import normalize

from igda.formats.entries import Entry, checked_variables
from igda.formats.places import at, fault, quoted
from igda.graphs.variables import Edge, Variable, known_name, tidy_name

_log = logging.getLogger(__name__)

Kind = Literal["directed", "undirected", "bidirected", "partly directed"]
Attributes = Mapping[Edge, Mapping[str, float | str]]
"""What to write beside each edge, such as its confidence and its status."""


class Link(NamedTuple):
    source: str
    target: str
    kind: Kind = "directed"
    line: int | None = None


@dataclass(frozen=True)
class MarkedGraph:
    variables: list[Variable]
    links: list[Link]
    """In file order, with any repeats and self loops."""
    name: str = ""
    domain: str = ""
    provenance: dict[str, str] = field(default_factory=dict)


def declared_graph(path: Path, entries: Sequence[Entry], links: Iterable[Link]) -> MarkedGraph:
    """The graph of a file that lists its variables: an edge may name no other."""
    variables = checked_variables(path, entries)
    names = {variable.name for variable in variables}
    checked = []
    for link in links:
        with at(path, link.line):
            source, target = known_name(link.source, names), known_name(link.target, names)
        checked.append(link._replace(source=source, target=target))
    return MarkedGraph(variables, checked)


def mentioned_graph(path: Path, mentions: Iterable[Entry], links: Iterable[Link]) -> MarkedGraph:
    """The graph of a file whose variables are whatever it mentions."""
    first: dict[str, Entry] = {}
    for entry in mentions:
        first.setdefault(tidy_name(entry.name), entry)
    graph = declared_graph(path, list(first.values()), links)
    # With no list to check against, a slip of the hand makes a new variable. Dl and dl do differ.
    spellings: dict[str, str] = {}
    for name in first:
        other = spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name:
            _log.warning("%s: Read %r and %r as two variables.", path, other, name)
    return graph


def labelled_graph(path: Path, nodes: Mapping[str, Entry], links: Sequence[Link]) -> MarkedGraph:
    """The graph of a file whose edges join ids. A node's label is its name, unless labels clash."""
    names = {key: entry.name.strip() or key for key, entry in nodes.items()}
    uses = Counter(map(tidy_name, names.values()))
    if shared := [quoted(name) for name, count in uses.items() if count > 1]:
        _log.warning(
            "%s: Several nodes are labelled %s, so all are named by their ids.", path, shared[0]
        )
        names = {key: key for key in nodes}
    for link in links:
        for end in (link.source, link.target):
            if end not in names:
                raise fault(path, link.line, f"An edge joins {quoted(end)}, which is not a node.")
    return declared_graph(
        path,
        [entry._replace(name=names[key]) for key, entry in nodes.items()],
        [link._replace(source=names[link.source], target=names[link.target]) for link in links],
    )


def link_from_ends(left: str, right: str, ends: tuple[str, str], line: int) -> Link:
    """`ends` are the marks at the two names: "-" a tail, ">" an arrowhead, "o" a circle."""
    if ends == (">", "-"):
        return Link(right, left, "directed", line)
    kinds: dict[tuple[str, str], Kind] = {
        ("-", ">"): "directed",
        ("-", "-"): "undirected",
        (">", ">"): "bidirected",
    }
    return Link(left, right, kinds.get(ends, "partly directed"), line)


def attribute_names(attributes: Attributes) -> list[str]:
    return list(dict.fromkeys(name for values in attributes.values() for name in values))
