"""The sheet of experiments that goes to the lab, and the results that come back on it."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from igda.formats import edge_sheets, reading_sheets
from igda.formats.files import File, ending_of, fault
from igda.formats.perturbation_cells import cells_of
from igda.formats.sheet_cells import SheetRow
from igda.formats.spreadsheet_text import guarded
from igda.formats.tables import (
    Sheet,
    Table,
    as_text,
    find_tables,
    no_header,
    only_table,
    read_sheets,
)
from igda.graphs.errors import IgdaError
from igda.graphs.experiments import Answer, Kind, Perturbation, Proposed
from igda.graphs.outcomes import NOT_READ, READING_WORDS
from igda.graphs.scales import Scale
from igda.graphs.variables import Variable, VariablesLike, as_variables

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_REMARKS = ("probability", "confidence", "reason", "planned_cost", "budget_left")
"""Written only where a row has them, and never read."""
_HEADERS = (
    (edge_sheets.COLUMNS, edge_sheets.REQUIRED),
    (reading_sheets.LONG_COLUMNS, reading_sheets.LONG_REQUIRED),
    (reading_sheets.WIDE_COLUMNS, reading_sheets.WIDE_REQUIRED),
)


class _Form(NamedTuple):
    """How a kind of sheet is written."""

    columns: tuple[str, ...]
    experiment: tuple[str, ...]
    """The columns that tell one experiment from the next."""
    answer: str
    """The column to fill in."""
    choices: tuple[str, ...]
    hint: str


_FORMS: dict[Kind, _Form] = {
    "edge": _Form(
        ("source", "target", "result", "note", "round", "question"),
        ("source", "target"),
        "result",
        ("present", "activates", "inhibits", "absent", "inconclusive"),
        "Is the effect direct? One that runs only through other variables of the study is absent.",
    ),
    # It has no reason, since that says what is expected to move and would sway whoever reads.
    "perturbation": _Form(
        ("perturbed", "direction", "held", "variable", "reading", "note", "round", "question"),
        ("perturbed", "direction", "held"),
        "reading",
        (*READING_WORDS, NOT_READ, "inconclusive"),
        "How did the variable move, against a control with the same variables held?",
    ),
}


def read_results(file: File, variables: VariablesLike, *, as_repeats: bool = False) -> list[Answer]:
    """Every answer on a sheet of either kind. One bad row refuses the whole sheet.

    The rows for one edge and round are one answer, or with `as_repeats` one each.
    """
    table, named = _table(file, read_sheets(file)), _by_name(variables)
    if _kind(table) == "edge":
        return edge_sheets.read_answers(table, named, as_repeats=as_repeats)
    return reading_sheets.read_answers(table, named)


def holds_results(
    file: File, variables: VariablesLike = (), is_saved: Callable[[Answer], bool] = lambda _: False
) -> bool:
    """Whether writing a sheet over this file could lose anything that a person typed."""
    try:
        if not (sheets := read_sheets(file)):
            return False
        table = _table(file, sheets)
        reader = edge_sheets if _kind(table) == "edge" else reading_sheets
        answers = reader.typed_answers(table, _by_name(variables))
        all_saved = all(answer and is_saved(answer) for answer in answers)
    except IgdaError:
        return True
    ours = (*_FORMS[_kind(table)].columns, *_REMARKS, *table.positions.keys() & {"sign"})
    others = [i for i, title in enumerate(table.header.cells) if title.casefold() not in ours]
    in_other_columns = any(row.cells[i] for row in table.rows for i in others)
    has_title = table.header != sheets[0].rows[0]
    return len(sheets) > 1 or has_title or in_other_columns or not all_saved


def _table(file: File, sheets: Sequence[Sheet]) -> Table:
    """The one table of results. On each sheet, the first of the headers that fits counts."""
    tables = []
    for sheet in sheets:
        found = (table for header in _HEADERS for table in find_tables([sheet], *header))
        if table := next(found, None):
            tables.append(table)
    if not tables:
        wanted = "the columns perturbed, variable, reading, or the columns source, target, result"
        raise no_header(file, sheets, wanted)
    return only_table([t for t in tables if not reading_sheets.is_something_else(t)] or tables)


def _kind(table: Table) -> Kind:
    return "perturbation" if "perturbed" in table.positions else "edge"


def _by_name(variables: VariablesLike) -> dict[str, Variable]:
    return {variable.name: variable for variable in as_variables(variables)}


def rows_for(
    experiment: Proposed, round_: int, costs: SheetRow | None = None, scale: Scale = "confidence"
) -> list[SheetRow]:
    """One row for an edge test, and one for each variable that a perturbation can read."""
    if not isinstance(experiment, Perturbation):
        row = {**experiment.as_row(), "round": round_, **(costs or {})}
        del row["confidence" if scale == "probability" else "probability"]
        return [row]
    cells: SheetRow = {**cells_of(experiment), "round": round_}
    once: SheetRow = {"question": experiment.question, **(costs or {})}
    return [
        {**cells, "variable": name, **({} if position else once)}
        for position, name in enumerate(experiment.read)
    ]


def render_sheet(rows: Sequence[SheetRow], name: str, kind: Kind = "edge") -> bytes:
    """In the format that the name's ending stands for. What a row lacks is left blank."""
    form = _FORMS[kind]
    columns = [*form.columns, *(each for each in _REMARKS if rows and each in rows[0])]
    grid: list[Sequence[str | float | None]] = [columns]
    grid += [[row.get(column) for column in columns] for row in rows]
    ending = ending_of(name)
    if ending == ".xlsx":
        from igda.formats.workbooks import DropDown, as_workbook

        experiments = groupby(rows, lambda row: [row.get(column) for column in form.experiment])
        return as_workbook(
            [[_for_workbook(value) for value in row] for row in grid],
            [len(list(its_rows)) for _, its_rows in experiments],
            DropDown(form.columns.index(form.answer), form.choices, form.hint),
        )
    if ending not in _SEPARATORS:
        raise fault(name, None, "The name of a sheet must end in .csv, .tsv or .xlsx.")
    cells = [[guarded(v.strip()) if isinstance(v, str) else v for v in row] for row in grid]
    # Without a byte-order mark, Excel reads UTF-8 in the local code page.
    return as_text(cells, _SEPARATORS[ending]).encode("utf-8-sig", "replace")


def _for_workbook(value: str | float | None) -> str | float | None:
    """A workbook needs no guard, except on text that would read back as if it had one."""
    return guarded(value) if isinstance(value, str) and value.startswith("'") else value
