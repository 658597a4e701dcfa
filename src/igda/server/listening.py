"""Binds the port and runs the server until Ctrl-C."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn

from igda.graphs.errors import IgdaError
from igda.server.app import application

LOOPBACK = "127.0.0.1"


class PageServer(uvicorn.Server):
    """Its port is bound at once, so `address` can be visited before `listen` has started."""

    def __init__(self, path: Path, port: int, settings: Mapping[str, Any]) -> None:
        app = application(path, settings)
        self._socket = _bind(port)
        self.address = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}/"
        super().__init__(
            uvicorn.Config(
                app,
                log_level="error",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=1,
            )
        )

    def listen(self) -> None:
        # Requests that the end cuts short are no fault: all they had done is in the record.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not self.should_exit)
        with self._socket:
            self.run([self._socket])


def serve(path: Path, port: int, settings: Mapping[str, Any], open_browser: bool) -> None:
    """Port 0 picks a free one. The settings go to `Study.open`."""
    server = PageServer(path, port, settings)
    with suppress(KeyboardInterrupt):
        print(server.address, flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
        server.listen()


def _bind(port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise IgdaError(f"There is no port {port}. Give one up to 65535, or 0 for any free one.")
    try:
        bound = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise IgdaError(
            f"Cannot serve on port {port}: {error.strerror}. --port 0 picks a free one."
        ) from None
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound
