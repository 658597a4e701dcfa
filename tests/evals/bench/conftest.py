import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from igda import Observer
from igda.evals.bench import sweep
from igda.evals.bench.folder import Folder
from igda.evals.bench.options import Options

from support import FARM, FARM_EDGES


@pytest.fixture
def out(tmp_path):
    return Folder(tmp_path / "out")


@pytest.fixture
def farm_graph(farm):
    variables = [{"name": name, "description": text} for name, text in FARM.items()]
    graph = {"domain": "A wheat farm", "variables": variables, "edges": sorted(FARM_EDGES)}
    (farm / "farm.json").write_text(json.dumps(graph | {"provenance": {"structure": "Secret"}}))
    return "farm.json"


@pytest.fixture
def swept(out, farm_graph):
    """Runs a sweep in this process: by default on the farm, with one seed, in three rounds."""

    def run(observer=None, **given):
        options = Options(**{"graphs": [farm_graph], "seeds": 1, "per_round": 4, **given})
        with ThreadPoolExecutor(1) as executor:
            return sweep.run(options, out, executor, observer or Observer())

    return run
