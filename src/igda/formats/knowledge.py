"""Files of what is known beforehand: settled edges, tiers in time, a first guess and costs."""

import math
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from igda.formats.entries import NAME_HEADINGS
from igda.formats.files import File, at, fault
from igda.formats.tables import (
    EDGE_COLUMNS,
    Columns,
    find_tables,
    is_table,
    no_header,
    read_sheets,
    require_table,
)
from igda.graphs.data.cells import quoted
from igda.graphs.errors import IgdaError, suggestion, validating
from igda.graphs.knowledge import Costs, Knowledge, Tier
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge, known_edge, known_name

_RULE_COLUMNS: Columns = {
    **EDGE_COLUMNS,
    "rule": ("rule", "constraint", "kind", "type", "knowledge", "status"),
    "variable": NAME_HEADINGS,
    "tier": ("tier",),
}
_COST_COLUMNS: Columns = {
    "source": EDGE_COLUMNS["source"],
    "target": EDGE_COLUMNS["target"],
    "variable": NAME_HEADINGS,
    "cost": ("cost", "costs", "price"),
}
_RULES = {
    **dict.fromkeys(("required", "require", "requiredirect"), "required"),
    **dict.fromkeys(("forbidden", "forbid", "forbiddirect"), "forbidden"),
}


class _EdgeRule(NamedTuple):
    line: int
    rule: str
    edge: Edge


class _TierRule(NamedTuple):
    line: int
    level: int
    forbid_within: bool
    name: str


def read_knowledge(file: File, names: Collection[str]) -> Knowledge:
    """From a table, or a Tetrad knowledge file. Contradictions are refused here, by line."""
    is_tetrad = not is_table(file) and re.search(r"(?mi)^[ \t]*/knowledge", file.text)
    rules = list((_tetrad_rules if is_tetrad else _table_rules)(file, set(names)))
    tiers = _one_tier_each(file, [rule for rule in rules if isinstance(rule, _TierRule)])
    closed = {rule.level for rule in rules if isinstance(rule, _TierRule) and rule.forbid_within}
    edges = [rule for rule in rules if isinstance(rule, _EdgeRule)]
    required = {edge: line for line, rule, edge in edges if rule == "required"}
    forbidden = {edge: line for line, rule, edge in edges if rule == "forbidden"}
    for edge, line in required.items():
        against = forbidden.get(edge)
        source, target = tiers.get(edge.source), tiers.get(edge.target)
        if source and target and source.level + (source.level in closed) > target.level:
            against = source.line
        if against:
            raise fault(file, line, f"{edge} is required, but forbidden by line {against}.")
    return Knowledge(
        required=list(required),
        forbidden=list(forbidden),
        tiers=[
            Tier(
                variables=[name for name, rule in tiers.items() if rule.level == level],
                forbid_within=level in closed,
            )
            for level in sorted({rule.level for rule in tiers.values()})
        ],
    )


def _one_tier_each(file: File, rules: list[_TierRule]) -> dict[str, _TierRule]:
    tiers: dict[str, _TierRule] = {}
    for rule in rules:
        first = tiers.setdefault(rule.name, rule)
        if first.level != rule.level:
            raise fault(file, rule.line, f"{rule.name!r} is in two tiers: see line {first.line}.")
    return tiers


def _table_rules(file: File, names: set[str]) -> Iterator[_EdgeRule | _TierRule]:
    sheets = read_sheets(file)
    tables = [
        table
        for sheet in sheets
        for table in find_tables([sheet], _RULE_COLUMNS, ("source", "target", "rule"))
        or find_tables([sheet], _RULE_COLUMNS, ("variable", "tier"))
    ]
    if not tables:
        raise no_header(file, sheets, "the columns source, target and rule, or variable and tier")
    for line, cells in (record for table in tables for record in table.records()):
        source, target, rule = cells["source"], cells["target"], cells["rule"].casefold()
        with at(file, line):
            if rule.startswith("tier") and not target:
                tier = _tier(rule.removeprefix("tier").strip() or cells["tier"])
                yield _TierRule(line, *tier, known_name(source or cells["variable"], names))
                continue
            if source or target or rule:
                yield _EdgeRule(line, _rule(rule), known_edge(source, target, names))
            if cells["tier"]:
                yield _TierRule(line, *_tier(cells["tier"]), known_name(cells["variable"], names))


def _rule(word: str) -> str:
    if word not in _RULES:
        raise IgdaError(
            f"{quoted(word)} is not a rule.{suggestion(word, _RULES.values())} "
            "Use required or forbidden for an edge, or 'tier 1' for a variable with no target."
        )
    return _RULES[word]


def _tier(word: str) -> tuple[int, bool]:
    if not (tier := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?(\*?)", word)):
        raise IgdaError(f"{quoted(word)} is not a tier. Use a whole number, such as 1 or 1*.")
    return int(tier[1]), bool(tier[2])


def _tetrad_rules(file: File, names: set[str]) -> Iterator[_EdgeRule | _TierRule]:
    section = None
    for number, line in file.filled_lines():
        first, *rest = line.split()
        with at(file, number):
            if line.startswith("//") or line.casefold() == "/knowledge":
                continue
            if line.casefold() in ("addtemporal", "forbiddirect", "requiredirect"):
                section = line.casefold()
            elif section == "addtemporal" and first[0].isdigit():
                tier = _tier(first)
                for word in rest:
                    yield from (_TierRule(number, *tier, name) for name in _meant(word, names))
            elif section in _RULES and len(rest) == 1:
                sources, targets = _meant(first, names), _meant(rest[0], names)
                pairs = [(s, t) for s in sources for t in targets if s != t or "*" not in line]
                for pair in pairs:
                    yield _EdgeRule(number, _RULES[section], known_edge(*pair, names))
            else:
                raise IgdaError(
                    f"{quoted(line)} cannot be read. Expected a tier under addtemporal, or two "
                    "names under forbiddirect or requiredirect. Write a space in a name as a dot."
                )


def _meant(word: str, names: set[str]) -> list[str]:
    """The variables that a word stands for. Tetrad writes a space as a dot; * is a wildcard."""
    if word in names:
        return [word]
    pattern = re.sub(r"[?[]", r"[\g<0>]", word)
    matches = sorted(name for name in names if fnmatchcase(name.replace(" ", "."), pattern))
    return matches or [known_name(word, names)]


def read_prior(file: File) -> Prior:
    with validating(file):
        return Prior.model_validate_json(file.text)


def read_costs(file: File, names: Collection[str]) -> Costs:
    """A row with a target prices that edge; one without prices every edge from its variable."""
    known = set(names)
    table = require_table(file, _COST_COLUMNS, ("cost",))
    costs: dict[Edge | str, tuple[int, float]] = {}
    for line, cells in table.records():
        source, target = cells["source"] or cells["variable"], cells["target"]
        with at(file, line):
            if not source:
                raise IgdaError("The row names nothing under a column called variable or source.")
            subject = known_edge(source, target, known) if target else known_name(source, known)
            if not cells["cost"]:
                continue
            cost = _cost(cells["cost"], table.sheet.separator)
            first_line, first_cost = costs.setdefault(subject, (line, cost))
            if first_cost != cost:
                raise IgdaError(f"{subject} has another cost on line {first_line}. Keep one.")
    return Costs(
        variables={key: cost for key, (_, cost) in costs.items() if isinstance(key, str)},
        edges=[(*key, cost) for key, (_, cost) in costs.items() if isinstance(key, Edge)],
    )


def _cost(cell: str, separator: str) -> float:
    # Semicolons come from places where a point divides thousands.
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", cell)
    if grouped and (grouped[1] == "," or separator == ";"):
        raise IgdaError(
            f"The cost {cell} can be read in two ways. Write {cell.replace(grouped[1], '')}, "
            f"or {cell}0 if these are decimals."
        )
    is_number = re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", cell[:50], re.IGNORECASE)
    cost = float(cell.replace(",", ".")) if is_number and len(cell) <= 50 else 0
    if not 0 < cost < math.inf:
        raise IgdaError(f"The cost {quoted(cell)} is not a plain number above zero.")
    return cost
