"""A list of variables from a table, a JSON or YAML document, a plain list or any graph file."""

from pathlib import Path

from igda.formats.columns import positions_in
from igda.formats.documents import DOCUMENT_ENDINGS, read_document, sections, text_section
from igda.formats.entries import (
    NAME_HEADINGS,
    VARIABLE_COLUMNS,
    Entry,
    checked_variables,
    document_entries,
)
from igda.formats.graph_formats import holds_edges, read_marked
from igda.formats.places import fault
from igda.formats.plain_list import list_entries
from igda.formats.tables import is_table, opens_with
from igda.formats.text import read_text
from igda.formats.variable_table import table_entries
from igda.graphs.described import DescribedGraph


def read_variables(path: Path) -> DescribedGraph:
    """The variables in file order, and the domain if the file states one. Never any edges."""
    if holds_edges(path):
        graph = read_marked(path)
        variables, domain = graph.variables, graph.domain
    else:
        entries, domain = _entries_and_domain(path)
        variables = checked_variables(path, entries)
    if not variables:
        raise fault(path, None, "The file lists no variables.")
    return DescribedGraph(name=path.stem, domain=domain, variables=variables, edges=[])


def _entries_and_domain(path: Path) -> tuple[list[Entry], str]:
    if path.suffix.lower() in DOCUMENT_ENDINGS:
        return _from_document(path)
    if is_table(path):
        return table_entries(path), ""
    text = read_text(path)
    is_from_r = text.startswith('"x"\n')
    read = table_entries if is_from_r or opens_with(text, _is_header) else list_entries
    return read(path), ""


def _from_document(path: Path) -> tuple[list[Entry], str]:
    document = read_document(path)
    parts = sections(document)
    if not parts and isinstance(document, dict) and "domain" in map(str.casefold, document):
        raise fault(
            path,
            None,
            "'domain' may be a variable or the field of study. Put the variables under the key "
            "'variables', and any field of study beside it as 'domain'.",
        )
    entries = document_entries(path, parts.get("variables", document))
    return entries, text_section(path, parts, "domain")


def _is_header(cells: list[str]) -> bool:
    """Stricter than in a table, since a line of a plain list can hold a comma too."""
    named = bool(positions_in(cells, {"name": NAME_HEADINGS})) and ":" not in "".join(cells)
    return len(positions_in(cells, VARIABLE_COLUMNS)) > 1 or (named and len(cells) > 1)
