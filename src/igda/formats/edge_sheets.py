"""The results on a sheet of edge tests: one row for each edge."""

from collections.abc import Collection

from igda.formats.files import at
from igda.formats.marked import SIGN_HEADINGS
from igda.formats.sheet_cells import (
    NOTE_AND_ROUND,
    Cells,
    joined_notes,
    note_in,
    refuse_rivals,
    round_in,
    variable_under,
)
from igda.formats.spreadsheet_text import unguarded
from igda.formats.tables import EDGE_COLUMNS, RESULT_HEADINGS, Columns, Table
from igda.formats.words import may_stand_as_sign, sign_of
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.experiments import Answer
from igda.graphs.outcomes import (
    WORDS,
    EdgeOutcome,
    as_outcome,
    combined,
    contradicts,
    leaves_open,
    word_for,
)
from igda.graphs.variables import known_edge

COLUMNS: Columns = {
    **EDGE_COLUMNS,
    "result": RESULT_HEADINGS,
    "sign": SIGN_HEADINGS,
    **NOTE_AND_ROUND,
}
REQUIRED = ("source", "target", "result")


def read_answers(table: Table, names: Collection[str], *, as_repeats: bool) -> list[Answer]:
    answers: dict[int, Answer] = {}
    lines_of: dict[object, list[int]] = {}
    refuse_rivals(table, "result", WORDS.values())
    for line, cells in table.records():
        with at(table.sheet.file, line):
            if not (answer := _answer(cells, names)):
                continue
            lines = [] if as_repeats else lines_of.setdefault(answer.experiment, [])
            repeated = [other for other in lines if _same_experiment(answers[other], answer)]
            for other in repeated:
                answers[other] = _merged(other, answers[other], line, answer)
        if not repeated:
            answers[line] = answer
            lines.append(line)
    return list(answers.values())


def typed_answers(table: Table, names: Collection[str]) -> list[Answer | None]:
    """An answer for each row that was typed in, or None where what was typed gives none."""
    rows = (cells for _, cells in table.records())
    return [_answer(row, names) for row in rows if row["result"] or row["sign"] or row["note"]]


def _answer(cells: Cells, names: Collection[str]) -> Answer | None:
    if not any(cells[column] for column in REQUIRED):
        return None
    source, target = (variable_under(end, cells, names) for end in EDGE_COLUMNS)
    edge, signed = known_edge(source, target, names), _signed_outcome(unguarded(cells["sign"]))
    if leaves_open(cells["result"]):
        if signed:
            raise IgdaError("The row has a sign but no result. Write present, or clear the sign.")
        return None
    outcome = as_outcome(cells["result"])
    if signed and outcome not in (True, signed):
        raise IgdaError(
            f"The result is {word_for(outcome)}, but the sign {quoted(cells['sign'])} says that "
            f"{source} {signed} {target}. Correct one, or clear the sign."
        )
    return Answer(edge, signed or outcome, note_in(cells["note"]), round_in(cells["round"]))


def _signed_outcome(word: str) -> EdgeOutcome:
    if sign := sign_of(word):
        return "activates" if sign > 0 else "inhibits"
    if may_stand_as_sign(word):
        return None
    raise IgdaError(
        f"{quoted(word)} is not a sign. Use activates (+, 1) or inhibits (-, -1), or leave it "
        "blank. If the column means something else, rename it."
    )


def _same_experiment(one: Answer, other: Answer) -> bool:
    return one.round is None or other.round is None or one.round == other.round


def _merged(first_line: int, first: Answer, line: int, repeat: Answer) -> Answer:
    if contradicts(first.outcome, repeat.outcome) or contradicts(repeat.outcome, first.outcome):
        raise IgdaError(
            f"The results for {first.experiment} disagree: {word_for(first.outcome)} on line "
            f"{first_line} and {word_for(repeat.outcome)} on line {line}. Keep one. If each row "
            "is a run of its own, tell the sheet with --repeat."
        )
    return first._replace(
        outcome=combined(first.outcome, repeat.outcome, replace=False),
        note=joined_notes((first.note, repeat.note)),
        round=repeat.round if first.round is None else first.round,
    )
