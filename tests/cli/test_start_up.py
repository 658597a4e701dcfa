import subprocess
import sys


def test_help_loads_no_slow_library():
    command = [sys.executable, "-X", "importtime", "-m", "igda", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "igda.cli.parser" in loaded
    assert not loaded & {"numpy", "numba", "scipy", "langgraph"}
