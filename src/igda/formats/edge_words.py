"""What the words beside an edge say of it: which way it runs, and whether it is there at all."""

import re
from collections.abc import Iterable

from igda.formats.columns import RESULT_HEADINGS, heading
from igda.formats.marked import Kind, Link
from igda.formats.places import quoted
from igda.graphs.errors import IgdaError
from igda.graphs.outcomes import WORDS

_DIRECTION_HEADINGS = ("direction", "directed", "directionality", "orientation")
_KIND_HEADINGS = (
    *("type", "kind", "edgetype", "edgekind", "link", "linktype", "arrow"),
    *("interaction", "interactiontype", "relation", "relationtype", "relationship"),
)
_PRESENCE_HEADINGS = ("edge", "weight", "score", "value", "status", "rule", *RESULT_HEADINGS)

_FORWARD = r"forwards?|[-=]+>|[→⟶⇒]"
_BACKWARD = r"reversed?|backwards?|back|<[-=]+|\|-+|[←⟵⇐]"
_SIGNS = (
    r"[-+−]|[-+−]?1([.,]0+)?|-+\||⊣|up|down|pos(itive)?|neg(ative)?|inverse|causes"
    r"|(activat|inhibit|stimulat|repress|promot|(up|down)[- ]?regulat|increas|decreas)\w*"
)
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


def kind_of(word: str) -> Kind | None:
    """None for a word that says nothing of direction, such as the name of a mechanism."""
    return next((kind for kind, pattern in _KINDS.items() if _is(pattern, word)), None)


def means_absent(word: str) -> bool:
    word = word.casefold()
    return word in WORDS[False] or bool(_ZERO.fullmatch(word))


def stated_link(
    source: str, target: str, remarks: Iterable[tuple[str, str]], line: int | None = None
) -> Link:
    """The edge as all its remarks state it. A remark is a heading and the word under it."""
    words = [_checked(heading(title), word.strip()) for title, word in remarks]
    for kind in map(kind_of, filter(None, words)):
        if kind and kind != "directed":
            return Link(source, target, kind, line)
    if not any(_is(_BACKWARD, word) for word in words):
        return Link(source, target, "directed", line)
    if any(_is(_FORWARD, word) for word in words):
        raise IgdaError("The edge is marked both as forward and as reversed. Keep one.")
    return Link(target, source, "directed", line)


def _checked(title: str, word: str) -> str:
    """The word if it may bear on the edge's direction, else nothing."""
    if title in _DIRECTION_HEADINGS:
        if title == "directed" and means_absent(word):
            return "undirected"
        if word and not kind_of(word):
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


def _is(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(pattern, word.casefold().replace("_", " ")))
