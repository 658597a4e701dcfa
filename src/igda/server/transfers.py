"""Files to and from the browser. No name that it sends is ever used as a path."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from igda.formats.graph_formats import FORMATS
from igda.formats.sheets import read_results
from igda.graphs.errors import IgdaError
from igda.graphs.outcomes import Answer
from igda.graphs.variables import Variable
from igda.page import report
from igda.page.views import Views
from igda.reports import exports

_REPORT = "report.html"
_SHEETS = ("sheet.xlsx", "sheet.csv")
_GRAPHS = {
    f"graph{row.endings[0]}" if row.endings else f"{name}.csv": name
    for name, row in FORMATS.items()
}
OFFERED = {"report": _REPORT, "sheets": _SHEETS, "graphs": _GRAPHS}


def download(views: Views, name: str) -> bytes:
    if name == _REPORT:
        return report.render(views.journal).encode(errors="replace")
    if name not in (*_SHEETS, *_GRAPHS):
        raise IgdaError(f"There is no download called {name!r}.")
    with TemporaryDirectory() as folder, views.state() as state:
        path = Path(folder, name)
        try:
            if name in _SHEETS:
                exports.write_sheet(state, path)
            else:
                exports.check(state, path)
                exports.write_graph(state, path, _GRAPHS[name], dag=False)
        except IgdaError as error:
            raise _naming(name, path, error) from None
        return path.read_bytes()


def uploaded_answers(name: str, content: bytes, variables: Sequence[Variable]) -> list[Answer]:
    ending = re.search(r"\.[a-z]{1,8}\Z", name.lower())
    with TemporaryDirectory() as folder:
        path = Path(folder, "sheet" + (ending[0] if ending else ""))
        path.write_bytes(content)
        try:
            return read_results(path, [variable.name for variable in variables])
        except IgdaError as error:
            raise _naming(name, path, error) from None


def _naming(name: str, path: Path, error: IgdaError) -> IgdaError:
    """The user knows the file by its name, and not by the place where it lay for a moment."""
    return IgdaError(str(error).replace(str(path), name))
