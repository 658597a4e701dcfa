"""The GET routes. None changes the study or calls a model."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from igda.agents.record.calls import CallFilter
from igda.formats.graph_formats import FORMATS, render_graph
from igda.graphs.errors import IgdaError, validating
from igda.page import document, report
from igda.page.views import Views
from igda.reports import exports
from igda.server.worker import Worker
from igda.study import Study

Query = TypeVar("Query", bound=BaseModel)

_REPORT = "report.html"
_SHEETS = ("sheet.xlsx", "sheet.csv")
_GRAPHS = {
    f"graph{row.endings[0]}" if row.endings else f"{name}.csv": name
    for name, row in FORMATS.items()
}
_OFFERED = {"report": _REPORT, "sheets": _SHEETS, "graphs": _GRAPHS}


class _Nothing(BaseModel):
    pass


class _Number(BaseModel):
    number: int = Field(ge=0, lt=2**63)


class _Edge(BaseModel):
    source: str
    target: str


class _Calls(CallFilter):
    round: int | None = Field(None, ge=0, lt=2**63)
    id: None = None
    after: int = Field(0, ge=0, lt=2**63, exclude=True)


def routes(worker: Worker, study_id: str) -> list[Route]:
    study, views = worker.study, Views(worker.study)

    def page(request: Request) -> Response:
        return HTMLResponse(document.live_page(study.name).encode(errors="replace"))

    def pulse(_: _Nothing) -> dict[str, Any]:
        return {
            # First, so that a change is never reported as over at a position from its middle.
            "activity": worker.activity.model_dump(),
            "study": study_id,
            "position": study.state.position,
            "calls": study.calls.last_id(),
            "writable": study.is_writable,
        }

    def overview(_: _Nothing) -> dict[str, Any]:
        return views.overview(worker.weighed()) | {"downloads": _OFFERED}

    def download(request: Request) -> Response:
        content = _download(study, request.path_params["name"])
        headers = {"Content-Disposition": "attachment"}
        return Response(content, headers=headers, media_type="application/octet-stream")

    return [
        Route("/", page),
        Route("/download/{name}", download),
        _view("pulse", _Nothing, pulse),
        _view("overview", _Nothing, overview),
        _view("frame", _Number, lambda query: views.frame(query.number)),
        _view("edge", _Edge, lambda query: study.why(query.source, query.target).model_dump()),
        _view("progress", _Nothing, lambda _: views.progress()),
        _view("steps", _Nothing, lambda _: views.traces.steps()),
        _view("calls", _Calls, lambda query: views.traces.page(query, query.after)),
        _view("call", _Number, lambda query: views.traces.call(query.number)),
    ]


def _view(name: str, kind: type[Query], answer: Callable[[Query], object]) -> Route:
    def respond(request: Request) -> Response:
        with validating("The request"):
            query = kind.model_validate(dict(request.query_params))
        return JSONResponse(answer(query))

    return Route(f"/api/{name}", respond)


def _download(study: Study, name: str) -> bytes:
    if name == _REPORT:
        return report.render(study)
    if name in _SHEETS:
        return exports.render_sheet(study.state, name)
    if name not in _GRAPHS:
        raise IgdaError(f"There is no download called {name!r}.")
    exports.check_first_guess(study.state)
    graph, attributes = exports.for_a_file(study.weighed())
    return render_graph(graph, name, _GRAPHS[name], attributes)
