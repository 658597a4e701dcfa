"""Puts the routes behind the guard, and follows the study's file when another takes its place."""

import hashlib
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from igda.agents.record.database import ReplacedError
from igda.graphs.errors import IgdaError
from igda.page.wording import for_the_page
from igda.server import changing, reading
from igda.server.guard import Guard
from igda.server.worker import Worker

STUDY_HEADER = "X-Igda-Study"
"""Names the study that a change is meant for. A browser lets no other site send it."""

_NOT_THIS_STUDY = "This change was not meant for the study that is served here. Reload the page."


def application(path: Path, settings: Mapping[str, Any]) -> ASGIApp:
    return Guard(_Served(path, settings))


class _Served:
    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self._path, self._settings = path, settings
        self._reopening = threading.Lock()
        self._open(after="")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = await run_in_threadpool(self._responder, Request(scope))
        await respond(scope, receive, send)

    def _responder(self, request: Request) -> ASGIApp:
        with self._reopening:
            try:
                try:
                    self._study.state  # noqa: B018
                except ReplacedError:
                    self._open(after=self._id)
            except IgdaError as error:
                return _explain(request, error)
            if request.method in ("GET", "HEAD") or request.headers.get(STUDY_HEADER) == self._id:
                return self._routes
            return JSONResponse({"error": _NOT_THIS_STUDY}, 403)

    def _open(self, after: str) -> None:
        worker = Worker(self._path, self._settings)
        self._study = worker.study
        # A tab left open must not write into the next study that is served on this port.
        identity = repr((self._path.resolve(), self._study.state.fingerprint, after))
        self._id = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self._routes = Starlette(
            routes=[*reading.routes(worker, self._id), *changing.routes(worker)],
            exception_handlers={IgdaError: _explain},
        )


def _explain(request: Request, error: Exception) -> Response:
    return JSONResponse({"error": for_the_page(str(error))}, 400)
