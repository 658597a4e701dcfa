"""The GET routes. None changes the study or calls a model."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from igda.agents.record.calls import CallFilter
from igda.graphs.errors import validating
from igda.page import document
from igda.page.views import Views, title
from igda.server import transfers
from igda.server.worker import Worker

Query = TypeVar("Query", bound=BaseModel)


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


def routes(views: Views, worker: Worker, study_id: str) -> list[Route]:
    def page(request: Request) -> Response:
        return HTMLResponse(document.live_page(title(views.journal)).encode(errors="replace"))

    def pulse(_: _Nothing) -> dict[str, Any]:
        return {
            # First, so that a change is never reported as over at a position from its middle.
            "activity": worker.activity.model_dump(),
            "study": study_id,
            "position": views.position(),
            "calls": views.journal.calls.last_id(),
            "writable": _is_writable(views),
        }

    def download(request: Request) -> Response:
        content = transfers.download(views, request.path_params["name"])
        headers = {"Content-Disposition": "attachment"}
        return Response(content, headers=headers, media_type="application/octet-stream")

    return [
        Route("/", page),
        Route("/download/{name}", download),
        _view("pulse", _Nothing, pulse),
        _view("overview", _Nothing, lambda _: views.overview() | {"downloads": transfers.OFFERED}),
        _view("frame", _Number, lambda query: views.frame(query.number)),
        _view("edge", _Edge, lambda query: views.edge(query.source, query.target)),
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


def _is_writable(views: Views) -> bool:
    """SQLite writes its rollback journal beside the file."""
    path = views.journal.database.path
    return bool(path and os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK))
