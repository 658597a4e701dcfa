"""Files of what is known beforehand: settled edges, tiers in time, a first guess and costs."""

import math
import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from itertools import product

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
from igda.graphs.errors import IgdaError, quoted, suggestion, validating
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


class _Rules:
    """Each rule with the line that states it, so that a contradiction can name its two lines."""

    def __init__(self) -> None:
        self.edges: dict[str, dict[Edge, int]] = {"required": {}, "forbidden": {}}
        self.tiers: dict[str, tuple[int, int]] = {}
        """Each variable's level and line."""
        self.closed: set[int] = set()
        """The levels within which edges are forbidden."""

    def add_tier(self, word: str, names: Iterable[str], line: int) -> None:
        if not (tier := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?(\*?)", word)):
            raise IgdaError(f"{quoted(word)} is not a tier. Use a whole number, such as 1 or 1*.")
        level = int(tier[1])
        for name in names:
            first_level, first_line = self.tiers.setdefault(name, (level, line))
            if first_level != level:
                raise IgdaError(f"{name!r} is in two tiers: see line {first_line}.")
            if tier[2]:
                self.closed.add(level)

    def line_against(self, edge: Edge) -> int | None:
        if edge.source in self.tiers and edge.target in self.tiers:
            (level, line), (target_level, _) = self.tiers[edge.source], self.tiers[edge.target]
            if level + (level in self.closed) > target_level:
                return line
        return self.edges["forbidden"].get(edge)


def read_knowledge(file: File, names: Collection[str]) -> Knowledge:
    """From a table, or a Tetrad knowledge file. Contradictions are refused here, by line."""
    is_tetrad = not is_table(file) and re.search(r"(?mi)^[ \t]*/knowledge", file.text)
    rules = (_tetrad_rules if is_tetrad else _table_rules)(file, set(names))
    required, forbidden = rules.edges.values()
    for edge, line in required.items():
        if against := rules.line_against(edge):
            raise fault(file, line, f"{edge} is required, but forbidden by line {against}.")
    levels: dict[int, list[str]] = {}
    for name, (level, _) in rules.tiers.items():
        levels.setdefault(level, []).append(name)
    tiers = [Tier(variables=levels[i], forbid_within=i in rules.closed) for i in sorted(levels)]
    return Knowledge(required=list(required), forbidden=list(forbidden), tiers=tiers)


def _table_rules(file: File, names: set[str]) -> _Rules:
    sheets = read_sheets(file)
    tables = [
        table
        for sheet in sheets
        for table in find_tables([sheet], _RULE_COLUMNS, ("source", "target", "rule"))
        or find_tables([sheet], _RULE_COLUMNS, ("variable", "tier"))
    ]
    if not tables:
        raise no_header(file, sheets, "the columns source, target and rule, or variable and tier")
    rules = _Rules()
    for line, cells in (record for table in tables for record in table.records()):
        source, target, rule = cells["source"], cells["target"], cells["rule"].casefold()
        with at(file, line):
            if rule.startswith("tier") and not target:
                tier = rule.removeprefix("tier").strip() or cells["tier"]
                rules.add_tier(tier, [known_name(source or cells["variable"], names)], line)
                continue
            if source or target or rule:
                rules.edges[_rule(rule)][known_edge(source, target, names)] = line
            if cells["tier"]:
                rules.add_tier(cells["tier"], [known_name(cells["variable"], names)], line)
    return rules


def _rule(word: str) -> str:
    if word not in _RULES:
        raise IgdaError(
            f"{quoted(word)} is not a rule.{suggestion(word, _RULES.values())} "
            "Use required or forbidden for an edge, or 'tier 1' for a variable with no target."
        )
    return _RULES[word]


def _tetrad_rules(file: File, names: set[str]) -> _Rules:
    rules, section = _Rules(), None
    for number, line in file.filled_lines():
        first, *rest = line.split()
        with at(file, number):
            if line.startswith("//") or line.casefold() == "/knowledge":
                continue
            if line.casefold() in ("addtemporal", "forbiddirect", "requiredirect"):
                section = line.casefold()
            elif section == "addtemporal" and first[0].isdigit():
                meant = (name for word in rest for name in _meant(word, names))
                rules.add_tier(first, meant, number)
            elif section in _RULES and len(rest) == 1:
                for source, target in product(_meant(first, names), _meant(rest[0], names)):
                    if source != target or "*" not in line:
                        rules.edges[_RULES[section]][known_edge(source, target, names)] = number
            else:
                raise IgdaError(
                    f"{quoted(line)} cannot be read. Expected a tier under addtemporal, or two "
                    "names under forbiddirect or requiredirect. Write a space in a name as a dot."
                )
    return rules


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
