"""The files that the browser can download."""

from igda.formats.graph_formats import FORMATS, render_graph
from igda.graphs.errors import IgdaError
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
    with views.state() as state:
        if name in _SHEETS:
            return exports.render_sheet(state, name)
        exports.check_first_guess(state)
        graph, attributes = exports.predicted_graph(state)
    return render_graph(graph, name, _GRAPHS[name], attributes)
