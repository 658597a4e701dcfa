"""A finished screen: control rows, and rows in which one variable was perturbed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from igda.graphs.arrays import Mask
from igda.graphs.data.cells import Cells, loose
from igda.graphs.data.columns import Column, ColumnReport, read_columns
from igda.graphs.errors import quoted, suggestion
from igda.graphs.variables import Variable, tidy_name

HEADINGS = ("perturbed", "perturbation", "intervention", "intervened")
CONTROLS = ("", "control", "ctrl", "none", "na", "nan", "<na>", "observational")


@dataclass(frozen=True)
class Screen:
    columns: dict[str, Column]
    report: ColumnReport
    controls: Mask
    rows: dict[str, Mask]
    """For each variable that was perturbed."""


def read_screen(cells: Cells, variables: Sequence[Variable], column: str | None = None) -> Screen:
    position = _position(cells, variables, column)
    labels = cells.columns[position].cells
    names = {label: _named(cells, labels, label, variables) for label in dict.fromkeys(labels)}
    perturbed = np.array([names[label] for label in labels])
    rows = {name: perturbed == name for name in sorted(set(names.values()))}
    if "" not in rows:
        raise cells.fault("There are no control rows. Mark them with a blank or with 'control'.")
    if len(rows) == 1:
        raise cells.fault("Every row is a control. Name the variable that each other perturbed.")
    rest = replace(cells, columns=cells.columns[:position] + cells.columns[position + 1 :])
    return Screen(*read_columns(rest, variables), rows.pop(""), rows)


def _position(cells: Cells, variables: Sequence[Variable], column: str | None) -> int:
    own = {loose(label) for v in variables for label in (v.name, v.alias) if label}
    wanted = {loose(column)} if column else set(HEADINGS) - own
    found = [i for i, each in enumerate(cells.columns) if loose(each.heading) in wanted]
    if len(found) != 1:
        raise cells.fault(
            f"The table needs one column, headed {quoted(column or HEADINGS[0])}, that names the "
            f"variable perturbed in each row and is blank for a control. It has {len(found)}."
        )
    return found[0]


def _named(cells: Cells, labels: Sequence[str], label: str, variables: Sequence[Variable]) -> str:
    """The variable that a cell names; empty for a control."""
    text = tidy_name(label)
    if all(v.name != text for v in variables):
        text = text.removeprefix("'")  # which guards a name like SEPT2 in a spreadsheet
    named = [v.name for v in variables if v.name == text] or [
        v.name for v in variables if text and loose(text) in (loose(v.name), loose(v.alias or ""))
    ]
    if loose(text) in CONTROLS and text not in named:
        return ""
    if len(named) != 1:
        raise cells.fault(
            f"{quoted(text)} does not name one variable. Give one name for a perturbed row, and "
            f"a blank or 'control' for a control.{suggestion(text, [v.name for v in variables])}",
            labels.index(label),
        )
    return named[0]
