"""Keeps other web sites away from the study."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port will do, since an SSH tunnel may arrive by another.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    # The document holds the rest of the policy, so that it travels with a report.
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope))
        respond = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await respond(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> str | None:
        headers = request.headers
        host = headers.get("host", "")
        if not _LOOPBACK_HOST.fullmatch(host):
            return "This page answers only at 127.0.0.1 and localhost."
        is_reading = request.method in ("GET", "HEAD")
        follows_link = request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}" or (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
        )
        if is_foreign and not (is_reading and follows_link):
            return "Other sites cannot use this study."
        return None
