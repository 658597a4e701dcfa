"""The wait for a first graph of 20 variables: igda, pywhyllm and pgmpy on one slow mock endpoint.

The peers are installed apart, by uv. Each tool runs with its defaults in a new process, imports
included. The mock's replies are placeholders, so this says nothing about the graphs' quality.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from igda import bundled
from igda.agents.prompts import count_tokens
from igda.evals.mock_endpoint import MockEndpoint, Request, Response
from igda.evals.sampling import random_tables

GRAPH = "asphyxia"
LATENCY = 1
PEERS = ("pywhyllm==0.1", "guidance==0.3.1", "pgmpy==1.1.2", "litellm==1.115.1")

_NAMES = "import pandas; rows = pandas.read_csv('rows.csv', dtype='category'); names = list(rows)\n"
_PYWHYLLM = """
import litellm  # brings the tokenizer file that guidance would download
from pywhyllm.suggesters.simple_model_suggester import SimpleModelSuggester
SimpleModelSuggester("gpt-4").suggest_relationships(names)
"""
_PGMPY_PAIRS = """
from itertools import combinations
from pgmpy.utils import llm_pairwise_orient
for pair in combinations(names, 2):
    llm_pairwise_orient(*pair, {name: name for name in names}, llm_model="openai/gpt-4")
"""
_PGMPY_LOOP = """
from functools import partial
from pgmpy.causal_discovery import ExpertInLoop
from pgmpy.utils import llm_pairwise_orient
orient = partial(llm_pairwise_orient, descriptions={n: n for n in names}, llm_model="openai/gpt-4")
ExpertInLoop(orientation_fn=orient).fit(rows)
"""


def respond(request: Request) -> Response | str:
    time.sleep(LATENCY)
    if request.body.get("stream"):
        delta = {"index": 0, "delta": {"role": "assistant", "content": "<answer>A</answer>"}}
        chunk = json.dumps({"id": "mock", "object": "chat.completion.chunk", "choices": [delta]})
        events = f"data: {chunk}\n\ndata: [DONE]\n\n".encode()
        return Response(events, headers={"Content-Type": "text/event-stream"})
    return '{"causes": []}' if "response_format" in request.body else "1"


def main() -> None:
    with MockEndpoint(respond) as server, tempfile.TemporaryDirectory() as folder:
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable], cwd=folder, check=True)
        python = str(Path(folder, ".venv/bin/python"))
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", python, *PEERS]
        subprocess.run(install, cwd=folder, check=True)
        graph = bundled.graph(GRAPH)
        rows = random_tables(graph, 0).sample(1000, np.random.default_rng(0))
        header = ",".join(variable.name for variable in graph.variables)
        np.savetxt(Path(folder, "rows.csv"), rows, "%d", ",", header=header, comments="")
        igda = [sys.executable, "-m", "igda", "run", GRAPH, "--rounds", "0", "--model", "gpt-4"]
        commands = {
            "igda": igda,
            "pywhyllm, `suggest_relationships`": [python, "-c", _NAMES + _PYWHYLLM],
            "pgmpy, `llm_pairwise_orient` on each pair": [python, "-c", _NAMES + _PGMPY_PAIRS],
            "pgmpy, `ExpertInLoop` with 1,000 rows": [python, "-c", _NAMES + _PGMPY_LOOP],
        }
        environment = os.environ | {
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_BASE": server.url,
            "OPENAI_API_KEY": "none",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        print("| Tool | Calls | Prompt tokens | Seconds |")
        for name, command in commands.items():
            server.requests.clear()
            started = time.perf_counter()
            subprocess.run(
                command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL
            )
            seconds = time.perf_counter() - started
            tokens = sum(count_tokens(json.dumps(r.body["messages"])) for r in server.requests)
            print(f"| {name} | {len(server.requests)} | {tokens:,} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
