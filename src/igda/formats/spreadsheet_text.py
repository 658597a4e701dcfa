"""Text that a spreadsheet turns into a formula, a date or a number: guarding it and spotting it."""

import re

from igda.graphs.errors import IgdaError, quoted

_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_FORMULA_STARTS = "=+-@＝＋－＠"
_AT_RISK = re.compile(
    rf"""'*(
        [{re.escape(_FORMULA_STARTS)}].*
        | [$(]?[\d.,][\d.,:/ -]*(e[+-]?\d+|[%)]|[ap]m?)?
        | {_MONTH}[ /-]?\d+ | \d+[ /-]?{_MONTH}
        | true | false
    )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_SAVED_DATE = re.compile(
    rf"""\d\d?(-|/|\.[ ]?){_MONTH}([-/.]\d+)?
    | {_MONTH}[-.]\d\d  # two digits, since Oct-4 and DEC-205 are real names
    | \d\d?[/.]\d\d?[/.]\d{{4}} | \d{{4}}-\d\d-\d\d([ ]00:00:00)?""",
    re.IGNORECASE | re.VERBOSE,
)
_SAVED_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|N/A|NUM!|ERROR!)")


class DateCell(str):
    """The text of a workbook cell that holds a date or a time."""


def guarded(text: str) -> str:
    """Text for a CSV cell: behind an apostrophe if a spreadsheet would change it or run it."""
    return f"'{text}" if _needs_guard(text) else text


def inert(name: str) -> str:
    """A name for a CSV file that programs read: guarded only if it would run or be refused."""
    is_unsafe = name.startswith(("'", *_FORMULA_STARTS)) or _looks_mangled(name)
    return guarded(name) if is_unsafe else name


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def _needs_guard(text: str) -> bool:
    return bool(_AT_RISK.fullmatch(text)) or _looks_mangled(text.lstrip("'"))


def _looks_mangled(text: str) -> bool:
    return bool(_SAVED_DATE.fullmatch(text) or _SAVED_ERROR.fullmatch(text))


def name_in(cell: str) -> str:
    """The name in a cell, without any guard. Stops at one that a spreadsheet has replaced."""
    if isinstance(cell, DateCell) or _SAVED_DATE.fullmatch(cell):
        kind = "a date, as a spreadsheet makes of names like SEPT2"
    elif _SAVED_ERROR.fullmatch(cell):
        kind = "the error that a spreadsheet shows for a name it took for a formula"
    else:
        return unguarded(cell)
    raise IgdaError(f"{quoted(cell)} is {kind}. Format the cell as text and type the name again.")
