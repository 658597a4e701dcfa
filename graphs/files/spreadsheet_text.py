"""Text that a spreadsheet turns into a formula, a date or a number: guarding it and spotting it."""

import re

from igda.errors import IgdaError
from igda.graphs.files.places import quoted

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
    rf"\d\d?(-|\. ){_MONTH}(-\d+)?|\d\d?[/.]\d\d?[/.]\d{{4}}|\d{{4}}-\d\d-\d\d( 00:00:00)?", re.I
)
_SAVED_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|N/A|NUM!|ERROR!)")


class DateCell(str):
    """The text of a workbook cell that holds a date or a time."""


def guarded(text: str) -> str:
    """Text for a CSV cell: behind an apostrophe if a spreadsheet would change it or run it."""
    return f"'{text}" if _AT_RISK.fullmatch(text) else text


def inert(name: str) -> str:
    """A name for a CSV file that programs read: guarded only if a spreadsheet would run it."""
    return guarded(name) if name.startswith(("'", *_FORMULA_STARTS)) else name


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.fullmatch(cell) else cell


def refuse_mangled(name: str) -> None:
    """Stop at a name that a spreadsheet has already replaced."""
    if isinstance(name, DateCell) or _SAVED_DATE.fullmatch(name):
        kind = "a date, as a spreadsheet makes of names like SEPT2"
    elif _SAVED_ERROR.fullmatch(name):
        kind = "the error that a spreadsheet shows for a name it took for a formula"
    else:
        return
    raise IgdaError(f"{quoted(name)} is {kind}. Format the cell as text and type the name again.")
