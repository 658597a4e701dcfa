"""JSON and YAML, with every value left as text: a gene called NO or 010 keeps its name."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from igda.formats.places import at, fault, quoted
from igda.formats.text import MEGABYTE, read_text
from igda.graphs.errors import IgdaError

DOCUMENT_ENDINGS = (".json", ".yaml", ".yml")

_MAX_YAML_BYTES = 2 * MEGABYTE
_MAX_YAML_PARTS = 50_000
_MAX_YAML_DEPTH = 20


def read_document(path: Path) -> Any:
    if path.suffix.lower() in (".yaml", ".yml"):
        return _read_yaml(path)
    try:
        with at(path):
            return json.loads(
                read_text(path),
                object_pairs_hook=_without_repeats,
                parse_int=str,
                parse_float=str,
                parse_constant=lambda _: None,
            )
    except json.JSONDecodeError as error:
        raise fault(path, error.lineno, f"This is not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise fault(path, None, "The JSON is nested too deeply.") from None


def sections(document: Any) -> dict[str, Any]:
    """The parts of a document that lists its variables under a key; otherwise none."""
    parts = {k.casefold(): v for k, v in document.items()} if isinstance(document, dict) else {}
    return parts if isinstance(parts.get("variables"), list | dict) else {}


def text_section(path: Path, parts: dict[str, Any], key: str) -> str:
    text = parts.get(key) or ""
    if not isinstance(text, str):
        raise fault(path, None, f"The {key} must be text.")
    return text.strip().encode(errors="replace").decode()  # JSON can spell half a character


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise IgdaError(f"{quoted(key)} appears twice. Give each its own name.")
        mapping[key] = value
    return mapping


def _read_yaml(path: Path) -> Any:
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
                raise fault(path, line, "A name must be text. Put quotes around it.")
            if key.value in lines:
                cause = f"{quoted(key.value)} appears twice: also on line {lines[key.value]}."
                raise fault(path, line, cause)
            lines[key.value] = line
        return {key.value: plain(value) for key, value in node.value}

    text = read_text(path, _MAX_YAML_BYTES)
    try:
        depth = 0
        for count, event in enumerate(yaml.parse(text, yaml.BaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent):
                cause = f"The alias *{event.anchor} cannot be read. Write its value out."
                raise fault(path, event.start_mark.line + 1 if event.start_mark else None, cause)
            if count > _MAX_YAML_PARTS or depth > _MAX_YAML_DEPTH:
                raise fault(path, None, "The YAML has too many items or is nested too deeply.")
        return plain(yaml.compose(text, yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise fault(path, line, f"This is not valid YAML ({error.problem}).") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise fault(path, None, "This is not valid YAML: it holds a forbidden character.") from None
