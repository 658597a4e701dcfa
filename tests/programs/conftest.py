"""Starts real servers for the tests in this folder."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from urllib.request import urlopen

import pytest


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    def stop(process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def start(arguments, health, **options):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        log = tmp_path_factory.mktemp("server") / "log"
        process = subprocess.Popen(
            [*arguments, "--host", "127.0.0.1", "--port", str(port)],
            stdout=cleanup.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **options,
        )
        cleanup.callback(stop, process)
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            with suppress(OSError), urlopen(f"http://127.0.0.1:{port}{health}", timeout=5):
                return f"http://127.0.0.1:{port}"
            time.sleep(0.2)
        pytest.fail(log.read_text())

    with ExitStack() as cleanup:
        yield start
