"""The example on a real PostgreSQL: one process is killed at the interrupt, another finishes."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support import FARM_EDGES, ROOT, lacking, on_the_farm


@pytest.fixture
def database():
    programs = Path(shutil.which("pg_ctl") or lacking("pg_ctl on the PATH")).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            arguments = [programs / program, "-D", f"{folder}/data", *args]
            subprocess.run(arguments, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        run("initdb", "--username", "igda", "--auth", "trust", "--encoding", "UTF8", "--no-sync")
        run("pg_ctl", "start", "--wait", "-o", f"-k {folder} -c listen_addresses=")
        yield f"host={folder} user=igda dbname=postgres"
        run("pg_ctl", "stop", "--mode", "immediate")


def answer(database, most):
    """The questions that one process answered, and the edges that it reported."""
    answered, found = [], set()
    with subprocess.Popen(
        [sys.executable, ROOT / "examples/postgres.py", database, "farm"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"LANGGRAPH_STRICT_MSGPACK": "true"},
    ) as process:
        for line in process.stdout:
            edge = re.match(r"(?:Does|Found:) (\w+) (?:directly affect|->) (\w+)", line).groups()
            if line.startswith("Found"):
                found.add(edge)
            elif len(answered) == most:
                process.kill()
            else:
                answered.append(edge)
                print(on_the_farm(*edge), file=process.stdin, flush=True)
    return answered, found


def test_another_process_finishes_the_run(database):
    before, nothing = answer(database, most=7)
    after, found = answer(database, most=None)
    assert (len(before), nothing) == (7, set())
    assert len(before + after) == len({*before, *after}) == 12
    assert found == FARM_EDGES
