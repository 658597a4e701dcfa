"""Puts the routes behind the guard."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from igda.graphs.errors import IgdaError
from igda.page.views import Views
from igda.server import changing, reading
from igda.server.guard import Guard
from igda.server.worker import Worker
from igda.study import Study


def application(path: Path, settings: Mapping[str, Any]) -> ASGIApp:
    worker = Worker(path, settings)
    journal = Study.open(path).journal
    # A tab left open must not write into the next study that is served on this port.
    identity = repr((path.resolve(), journal.state().fingerprint))
    study_id = hashlib.sha256(identity.encode()).hexdigest()[:16]
    app = Starlette(
        routes=[*reading.routes(Views(journal), worker, study_id), *changing.routes(worker)],
        exception_handlers={IgdaError: _explain},
    )
    return Guard(app, study_id)


def _explain(request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 400)
