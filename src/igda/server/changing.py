"""The POST routes. Each hands one call on `Study` to the worker."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from igda.agents.observer import Estimate
from igda.agents.record.telling import Intent
from igda.agents.rows import AnyResult, AnyRow, answer_in
from igda.formats.files import MAX_BYTES, File
from igda.graphs.errors import IgdaError, validating
from igda.server.worker import Worker

Body = TypeVar("Body", bound=BaseModel)


class _Change(BaseModel):
    seen: int
    """How many results the tab knew of. It can undo none that came later."""


class _Withdraw(_Change):
    row: AnyRow
    id: int | None = None


class _Tell(_Change):
    row: AnyResult
    round: int | None = None
    corrects: int | None = None
    repeat: bool = False
    """Whether it is a run of its own, which counts beside any earlier result."""


class _Close(BaseModel):
    round: int


class _Advance(BaseModel):
    approved: Estimate | None = None


class _Sheet(_Change):
    name: str
    intent: Intent = "report"


class _ErrorRate(BaseModel):
    rate: float = Field(ge=0, lt=0.5)


def routes(worker: Worker) -> list[Route]:
    study = worker.study

    async def tell(body: _Tell) -> object:
        answer = answer_in(body.row)._replace(round=body.round, corrects=body.corrects)
        replace = bool(body.corrects) or not body.repeat
        return await worker.save(
            study.tell, [answer], replace=replace, repeat=body.repeat, seen=body.seen
        )

    async def withdraw(body: _Withdraw) -> object:
        return await worker.save(study.withdraw, body.row.experiment, id=body.id, seen=body.seen)

    async def close(body: _Close) -> object:
        return await worker.work(lambda: study.close_round(body.round))

    async def error_rate(body: _ErrorRate) -> object:
        return await worker.save(lambda advance: study.configure(error_rate=body.rate))

    async def sheet(request: Request) -> Response:
        with validating("The request"):
            query = _Sheet.model_validate(dict(request.query_params))
        file = File(query.name, await _content(request))
        flags = {"replace": query.intent == "correction", "repeat": query.intent == "repeat"}
        new = await worker.save(study.tell, file, **flags, seen=query.seen)
        return JSONResponse({"new": new})

    return [
        _action("tell", _Tell, tell),
        _action("withdraw", _Withdraw, withdraw),
        _action("close", _Close, close),
        _action("error-rate", _ErrorRate, error_rate),
        _action("advance", _Advance, lambda body: worker.work(study.advance, body.approved)),
        Route("/api/sheet", sheet, methods=["POST"]),
    ]


def _action(name: str, kind: type[Body], act: Callable[[Body], Awaitable[object]]) -> Route:
    async def respond(request: Request) -> Response:
        with validating("The request"):
            body = kind.model_validate_json(await _content(request))
        return JSONResponse({"new": await act(body)})

    return Route(f"/api/{name}", respond, methods=["POST"])


async def _content(request: Request) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_BYTES:
            raise IgdaError(f"That is over {MAX_BYTES / 1e6:.0f} MB, too large for a sheet.")
    return bytes(content)
