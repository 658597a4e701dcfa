"""A scriptable OpenAI-compatible server on loopback. It tests plumbing, never quality."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass
class Request:
    path: str
    headers: Mapping[str, str]
    content: bytes

    @property
    def body(self) -> Any:
        return json.loads(self.content)

    @property
    def prompt(self) -> str:
        return str(self.body["messages"][-1]["content"])


@dataclass
class Response:
    body: Any
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


def completion(contents: Sequence[Any], finish: str = "stop", prompt_tokens: int = 100) -> Response:
    choices = [
        {"index": i, "message": {"role": "assistant", "content": content}, "finish_reason": finish}
        for i, content in enumerate(contents)
    ]
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20 * len(choices)}
    return Response({"id": "mock", "object": "chat.completion", "choices": choices, "usage": usage})


class MockEndpoint(ThreadingHTTPServer):
    """`respond` gives a whole response, or a text to send as often as the request asks."""

    request_queue_size = 1024

    def __init__(self, respond: Callable[[Request], Response | str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: MockEndpoint

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client timed out or was killed
            super().handle()

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, self.rfile.read(length))
        if len(request.content) < length:
            return
        self.server.requests.append(request)
        response = self.server.respond(request)
        if isinstance(response, str):
            tokens = len(request.prompt) // 4
            response = completion([response] * request.body.get("n", 1), prompt_tokens=tokens)
        body = response.body
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PATCH = do_POST  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        pass
