"""A graph as a file states it, where marks and words beside an edge may leave it no direction."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple
from unicodedata import normalize

from igda.formats.entries import Entry, checked_variables
from igda.formats.files import File, at, fault
from igda.formats.spreadsheet_text import unguarded
from igda.formats.tables import RESULT_HEADINGS, heading
from igda.formats.words import NEGATIVE, POSITIVE, Sign, agreed_sign, is_word, sign_of
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.outcomes import WORDS
from igda.graphs.variables import Edge, Variable, known_name, tidy_name

_log = logging.getLogger(__name__)

Kind = Literal["directed", "undirected", "bidirected", "partly directed"]
Attributes = Mapping[Edge, Mapping[str, float | str]]
"""What to write beside each edge, such as its confidence and its status."""

SIGN_HEADINGS = ("sign", "signs", "polarity")
_DIRECTION_HEADINGS = ("direction", "directed", "directionality", "orientation")
_KIND_HEADINGS = (
    *("type", "kind", "edgetype", "edgekind", "link", "linktype", "arrow"),
    *("interaction", "interactiontype", "relation", "relationtype", "relationship"),
)
_PRESENCE_HEADINGS = ("edge", "weight", "score", "value", "status", "rule", *RESULT_HEADINGS)
_NUMBERED_SIGN_HEADINGS = (*SIGN_HEADINGS, "direction", "interaction", "relation")
"""Under any other heading, 1 is a weight, a code or a yes."""

_FORWARD = r"forwards?|[-=]+>|[→⟶⇒]"
_BACKWARD = r"reversed?|backwards?|back|<[-=]+|\|-+|[←⟵⇐]"
_SIGNS = f"causes|{POSITIVE}|{NEGATIVE}"
_KINDS: dict[Kind, str] = {
    "directed": f"directed|unidirectional|one[- ]way|true|yes|[ty]|{_FORWARD}|{_BACKWARD}|{_SIGNS}",
    "undirected": (
        r"(un|non|not)[- ]?direct(ed|ional)|no direction|none|--+|[—–]"
        # By the custom of Cytoscape and Pathway Commons, these have no direction.
        r"|ppi?|interacts[- ]with|in[- ]complex[- ]with|neighbor[- ]of|reacts[- ]with"
    ),
    "bidirected": r"bi-?direct(ed|ional)|both([- ]ways)?|two[- ]way|mutual|<[-=]*>|[↔⟷⇔⇄⇆]",
    "partly directed": r"(partly|partially) directed|[o@]-+[>o@]?|<?-+[o@]",
}
_ZERO = re.compile(r"-?0([.,]0+)?(e\+?0+)?")
_NOT_ESTABLISHED = ("forbidden", "rejected", "refuted", "no edge", "not present", *WORDS[None])


class Link(NamedTuple):
    source: str
    target: str
    kind: Kind = "directed"
    line: int | None = None
    sign: Sign = 0


@dataclass(frozen=True)
class MarkedGraph:
    variables: list[Variable]
    links: list[Link]
    """In file order, with any repeats and self loops."""
    name: str = ""
    domain: str = ""
    provenance: dict[str, str] = field(default_factory=dict)


def declared_graph(file: File, entries: Sequence[Entry], links: Iterable[Link]) -> MarkedGraph:
    """The graph of a file that lists its variables: an edge may name no other."""
    variables = checked_variables(file, entries)
    names = {variable.name for variable in variables}
    checked = []
    for link in links:
        with at(file, link.line):
            source, target = known_name(link.source, names), known_name(link.target, names)
        checked.append(link._replace(source=source, target=target))
    return MarkedGraph(variables, checked)


def mentioned_graph(file: File, mentions: Iterable[Entry], links: Iterable[Link]) -> MarkedGraph:
    """The graph of a file whose variables are whatever it mentions."""
    first: dict[str, Entry] = {}
    for entry in mentions:
        first.setdefault(tidy_name(entry.name), entry)
    graph = declared_graph(file, list(first.values()), links)
    # With no list to check against, a slip of the hand makes a new variable. Dl and dl do differ.
    spellings: dict[str, str] = {}
    for name in first:
        other = spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name:
            _log.warning("%s: Read %r and %r as two variables.", file, other, name)
    return graph


def labelled_graph(
    file: File, nodes: Mapping[str, Entry], links: Sequence[Link], domain: str
) -> MarkedGraph:
    """The graph of a file whose edges join ids. A node's label is its name, unless labels clash."""
    names = {key: entry.name.strip() or key for key, entry in nodes.items()}
    uses = Counter(map(tidy_name, names.values()))
    if shared := [quoted(name) for name, count in uses.items() if count > 1]:
        _log.warning(
            "%s: Several nodes are labelled %s, so all are named by their ids.", file, shared[0]
        )
        names = {key: key for key in nodes}
    for link in links:
        for end in (link.source, link.target):
            if end not in names:
                raise fault(file, link.line, f"An edge joins {quoted(end)}, which is not a node.")
    entries = [entry._replace(name=names[key]) for key, entry in nodes.items()]
    named = [link._replace(source=names[link.source], target=names[link.target]) for link in links]
    return replace(declared_graph(file, entries, named), domain=domain)


def link_from_ends(left: str, right: str, ends: tuple[str, str], line: int, sign: Sign = 0) -> Link:
    """`ends` are the marks at the two names: "-" a tail, ">" an arrowhead, "o" a circle."""
    if ends == (">", "-"):
        return Link(right, left, "directed", line, sign)
    kinds: dict[tuple[str, str], Kind] = {
        ("-", ">"): "directed",
        ("-", "-"): "undirected",
        (">", ">"): "bidirected",
    }
    return Link(left, right, kinds.get(ends, "partly directed"), line, sign)


def _kind_of(word: str) -> Kind | None:
    """None for a word that says nothing of direction, such as the name of a mechanism."""
    return next((kind for kind, pattern in _KINDS.items() if is_word(pattern, word)), None)


def means_absent(word: str) -> bool:
    word = word.casefold()
    return word in WORDS[False] or bool(_ZERO.fullmatch(word))


def stated_link(
    source: str, target: str, remarks: Sequence[tuple[str, str]], line: int | None = None
) -> Link:
    """The edge as all its remarks state it. A remark is a heading and the word under it."""
    words = [_checked(heading(title), word.strip()) for title, word in remarks]
    for kind in map(_kind_of, filter(None, words)):
        if kind and kind != "directed":
            return Link(source, target, kind, line)
    if not any(is_word(_BACKWARD, word) for word in words):
        return Link(source, target, "directed", line, stated_sign(remarks))
    if any(is_word(_FORWARD, word) for word in words):
        raise IgdaError("The edge is marked both as forward and as reversed. Keep one.")
    return Link(target, source, "directed", line, stated_sign(remarks))


def stated_sign(remarks: Iterable[tuple[str, object]]) -> Sign:
    """What the remarks beside an edge say of its sign. Other words leave it unknown."""
    signs = []
    for key, value in remarks:
        title, word = heading(key), unguarded(str(value).strip())
        may_say = title in (*_DIRECTION_HEADINGS, *_KIND_HEADINGS, "edge") and "1" not in word
        if may_say or title in _NUMBERED_SIGN_HEADINGS:
            signs.append(sign_of(word))
    return agreed_sign(signs)


def sign_in(values: Mapping[str, float | str]) -> int:
    """Of an edge that is being written."""
    return int(values.get("sign", 0))


def _checked(title: str, word: str) -> str:
    """The word if it may bear on the edge's direction, else nothing."""
    if title in _DIRECTION_HEADINGS:
        if title == "directed" and means_absent(word):
            return "undirected"
        if word and not _kind_of(word):
            raise IgdaError(
                f"{quoted(word)} under {title} is not a direction. Use forward, reverse or a sign "
                "such as + or -, or remove the column."
            )
        return word
    if title not in (*_KIND_HEADINGS, *_PRESENCE_HEADINGS):
        return ""
    # Kinds are often numbered or lettered, so there 0 and n are only codes.
    is_code = title in _KIND_HEADINGS and (len(word) == 1 or not word.isalpha())
    if (means_absent(word) and not is_code) or word.casefold() in _NOT_ESTABLISHED:
        raise IgdaError(
            f"The edge has the {title} {quoted(word)}, so it may be meant as absent. "
            "Remove the edge, or the column."
        )
    return word
