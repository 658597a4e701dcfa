"""JSON and YAML: a list of variables, or our own format for a graph, which holds everything.

Every value is left as text, so a gene called NO or 010 keeps its name.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from igda.formats.abilities import abilities_in
from igda.formats.entries import NAME_HEADINGS, VARIABLE_COLUMNS, Entry
from igda.formats.files import MEGABYTE, File, at, check_size, fault
from igda.formats.marked import Attributes, Link, MarkedGraph, declared_graph, sign_in, stated_link
from igda.formats.tables import EDGE_COLUMNS, Columns, positions_in
from igda.formats.words import agreed_sign, may_stand_as_sign, sign_of
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.variables import check_count

DOCUMENT_ENDINGS = (".json", ".yaml", ".yml")

_MAX_YAML_BYTES = 2 * MEGABYTE
_MAX_YAML_PARTS = 50_000
_MAX_YAML_DEPTH = 20


def entries_and_domain(file: File) -> tuple[list[Entry], str]:
    document = _parse(file)
    parts = _sections(document)
    if not parts and isinstance(document, dict) and "domain" in map(str.casefold, document):
        raise IgdaError(
            "'domain' may be a variable or the field of study. Put the variables under the key "
            "'variables', and any field of study beside it as 'domain'."
        )
    return _entries(file, parts.get("variables", document)), _text_section(parts, "domain")


def read_json(file: File) -> MarkedGraph | None:
    """None if it lists no edges."""
    parts = _sections(_parse(file))
    if "edges" not in parts:
        return None
    if not isinstance(parts["edges"], list):
        raise IgdaError("A graph needs a list of variables and a list of edges.")
    links = []
    for number, edge in enumerate(parts["edges"], 1):
        with at(file, f"edge {number}"):
            links.append(_link(edge, {"directed": parts.get("directed")}))
    links = _with_signs(links, parts)
    credit = parts.get("provenance") or {}
    credit = credit if isinstance(credit, dict) else {"structure": credit}
    return replace(
        declared_graph(file, _entries(file, parts["variables"]), links),
        name=_text_section(parts, "name"),
        domain=_text_section(parts, "domain"),
        provenance={key: str(value) for key, value in credit.items()},
    )


def _link(edge: Any, remarks: dict[str, Any]) -> Link:
    ends = edge
    if isinstance(edge, dict):
        ends = list(_known_fields(edge, EDGE_COLUMNS).values())
        remarks = remarks | edge
    match ends:
        case [str(source), str(target)]:
            words = [(key, str(value)) for key, value in remarks.items() if value is not None]
            return stated_link(source, target, words)
    raise IgdaError(f"The edge {quoted(edge)} is not a pair of names, [source, target].")


def _with_signs(links: list[Link], parts: dict[str, Any]) -> list[Link]:
    """Signs can stand in a list beside the edges, and among the `edge_attributes`."""
    listed = parts.get("signs") or ["0"] * len(links)
    if not isinstance(listed, list) or len(listed) != len(links):
        raise IgdaError(f"'signs' must be a list with one sign for each of the {len(links)} edges.")
    records = parts.get("edge_attributes")
    among_attributes = {
        (str(record.get("source")), str(record.get("target"))): sign_of(str(record.get("sign")))
        for record in (records if isinstance(records, list) else ())
        if isinstance(record, dict)
    }
    signed = []
    for link, word in zip(links, map(str, listed), strict=True):
        if not may_stand_as_sign(word):
            raise IgdaError(f"{quoted(word)} is not a sign. Use 1, -1, or 0 if it is unknown.")
        signs = (link.sign, sign_of(word), among_attributes.get((link.source, link.target), 0))
        if 1 in signs and -1 in signs:
            raise IgdaError(f"{link.source} → {link.target} is given both signs. Correct one.")
        signed.append(link._replace(sign=agreed_sign(signs)))
    return signed


def render_json(graph: DescribedGraph, attributes: Attributes) -> str:
    signs = [sign_in(attributes[edge]) for edge in graph.edges]
    graph = graph.model_copy(update={"signs": signs if any(signs) else []})
    document = graph.model_dump(mode="json", exclude_none=True)
    if any(values.keys() - {"sign"} for values in attributes.values()):
        document["edge_attributes"] = [
            {**edge._asdict(), **values} for edge, values in attributes.items()
        ]
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def _entries(file: File, listed: Any) -> list[Entry]:
    """From a JSON or YAML list of names, pairs or records, or a mapping from names."""
    if not isinstance(listed, list | dict):
        raise IgdaError("Give a list of variables, or a mapping of name to description.")
    check_count(len(listed))
    items = [list(item) for item in listed.items()] if isinstance(listed, dict) else listed
    entries = []
    for number, item in enumerate(items, 1):
        with at(file, f"variable {number}"):
            fields = _fields(item)
            name, description, alias = (_text(fields.get(key), key) for key in VARIABLE_COLUMNS)
        # YAML's word for nothing can be a name, but it is no description.
        description = "" if description in ("null", "~") else description
        entries.append(
            Entry(f"variable {number}", name, description, alias, fields.get("abilities", {}))
        )
    return entries


def _fields(item: Any) -> dict[str, Any]:
    if isinstance(item, dict):
        fields = _variable_fields(item)
        is_pair = len(item) == 1 and not any(key.casefold() in NAME_HEADINGS for key in item)
        return _fields(list(*item.items())) if is_pair and "description" not in fields else fields
    if isinstance(item, list) and len(item) == 2:
        name, rest = item
        if isinstance(rest, dict) and not (
            _known_fields(rest, VARIABLE_COLUMNS) or abilities_in(rest)
        ):
            raise IgdaError(f"{quoted(name)} needs a description, or a record that holds one.")
        details = _variable_fields(rest) if isinstance(rest, dict) else {"description": rest}
        return details | {"name": name}
    return {"name": item}


def _variable_fields(record: dict[str, Any]) -> dict[str, Any]:
    return _known_fields(record, VARIABLE_COLUMNS) | {"abilities": abilities_in(record)}


def _known_fields(record: dict[str, Any], columns: Columns) -> dict[str, Any]:
    values = list(record.values())
    return {key: values[i] for key, i in positions_in(list(record), columns).items()}


def _text(value: Any, field: str) -> str:
    if value is not None and not isinstance(value, str):
        raise IgdaError(f"The {field} must be text, not {quoted(value)}.")
    return value or ""


def _parse(file: File) -> Any:
    if file.ending in (".yaml", ".yml"):
        return _parse_yaml(file)
    try:
        return json.loads(
            file.text,
            object_pairs_hook=_without_repeats,
            parse_int=str,
            parse_float=str,
            parse_constant=lambda _: None,
        )
    except json.JSONDecodeError as error:
        raise fault(file, error.lineno, f"This is not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise fault(file, None, "The JSON is nested too deeply.") from None


def _sections(document: Any) -> dict[str, Any]:
    """The parts of a document that lists its variables under a key; otherwise none."""
    parts = {k.casefold(): v for k, v in document.items()} if isinstance(document, dict) else {}
    return parts if isinstance(parts.get("variables"), list | dict) else {}


def _text_section(parts: dict[str, Any], key: str) -> str:
    text = parts.get(key) or ""
    if not isinstance(text, str):
        raise IgdaError(f"The {key} must be text.")
    return text.strip().encode(errors="replace").decode()  # JSON can spell half a character


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise IgdaError(f"{quoted(key)} appears twice. Give each its own name.")
        mapping[key] = value
    return mapping


def _parse_yaml(file: File) -> Any:
    import yaml

    def plain(node: yaml.Node | None) -> Any:
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value]
        if not isinstance(node, yaml.MappingNode):
            return node and node.value
        lines: dict[str, int] = {}
        for key, _ in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise fault(file, line, "A name must be text. Put quotes around it.")
            if key.value in lines:
                cause = f"{quoted(key.value)} appears twice: also on line {lines[key.value]}."
                raise fault(file, line, cause)
            lines[key.value] = line
        return {key.value: plain(value) for key, value in node.value}

    check_size(file, len(file.content), _MAX_YAML_BYTES)
    try:
        depth = 0
        for count, event in enumerate(yaml.parse(file.text, yaml.BaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent):
                cause = f"The alias *{event.anchor} cannot be read. Write its value out."
                raise fault(file, event.start_mark.line + 1 if event.start_mark else None, cause)
            if count > _MAX_YAML_PARTS or depth > _MAX_YAML_DEPTH:
                raise fault(file, None, "The YAML has too many items or is nested too deeply.")
        return plain(yaml.compose(file.text, yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise fault(file, line, f"This is not valid YAML ({error.problem}).") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise fault(file, None, "This is not valid YAML: it holds a forbidden character.") from None
