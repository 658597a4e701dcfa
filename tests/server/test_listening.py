import re
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from igda import IgdaError, Study
from igda.server.app import STUDY_HEADER
from igda.server.listening import PageServer

from support import FARM, command


def test_it_prints_its_address_and_ctrl_c_ends_it_in_the_middle_of_a_model_step(tmp_path, serve):
    endpoint = serve()
    settings = {"model": "m", "base_url": endpoint.url, "method": "igda", "samples": 1}
    study = Study.create(tmp_path / "lab.igda", FARM, per_round=1, **settings)
    result = {"row": {**study.ask()[0]._asdict(), "result": "present"}, "seen": 0}
    asked, ended = threading.Event(), threading.Event()
    endpoint.respond = lambda request: (asked.set(), ended.wait(120), "")[-1]
    server = subprocess.Popen(
        command("serve", study.path, "--port", 0),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        address = server.stdout.readline().strip()
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
        with (
            httpx.Client(base_url=address, timeout=60, trust_env=False) as client,
            ThreadPoolExecutor() as pool,
        ):
            client.headers[STUDY_HEADER] = client.get("/api/pulse").json()["study"]
            pool.submit(client.post, "/api/tell", json=result)
            assert asked.wait(60)
            server.send_signal(signal.SIGINT)
            _, errors = server.communicate(timeout=60)
    finally:
        ended.set()
        server.kill()
    assert (server.returncode, "Traceback" in errors) == (0, False), errors
    assert len(study.results) == 1


def test_a_port_that_cannot_be_used_is_explained(lab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in (taken.getsockname()[1], 70_000):
            with pytest.raises(IgdaError, match="free one"):
                PageServer(lab.path, port, {})
