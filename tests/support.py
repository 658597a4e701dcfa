"""Scripted models and small inputs that many tests share."""

import json
import os
import re
import subprocess
import sys
import zlib
from collections.abc import Callable
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from igda import Observer
from igda.evals.mock_endpoint import Response
from igda.graphs.evidence import Evidence
from igda.graphs.experiments import Result
from igda.graphs.judgements import Guess
from igda.graphs.variables import Edge

ROOT = Path(__file__).parents[1]
KEY = "sk-test-0123456789abcdef"
FARM = {
    "rain": "Rainfall in the growing season",
    "soil": "Soil moisture at root depth",
    "pests": "Aphids per plant",
    "yield": "Grain harvested per plot",
}
FARM_EDGES = {("rain", "soil"), ("soil", "yield"), ("pests", "yield")}
FARM_PRIOR = {
    "source": "made up for the tests",
    "default": -80,
    "confidences": [["rain", "soil", 70], ["rain", "yield", 20], ["soil", "yield", -10]],
}


def on_the_farm(source, target):
    return (source, target) in FARM_EDGES


def evidence_of(variables, judged):
    guesses = Guess(judged).of(~np.eye(len(variables), dtype=bool))
    return Evidence().with_variables(variables).with_guesses(guesses)


def told(evidence, present, absent):
    """With that many more results of each kind for each pair."""
    names, first = evidence.names, len(evidence.results) + 1
    rows = [
        (Edge(names[source], names[target]), outcome)
        for outcome, counts in ((True, present), (False, absent))
        for (source, target), count in np.ndenumerate(counts * np.ones(evidence.asked.shape, int))
        for _ in range(count)
    ]
    results = [Result(id_, 1, id_, *row) for id_, row in enumerate(rows, first)]
    return evidence.with_results(results) if results else evidence


def verdict(signed):
    decision = "YES" if signed > 0 else "NO"
    return f"Because.\n<decision>{decision}</decision> <confidence>{abs(signed)}</confidence>"


def pair_in(prompt):
    return re.search(r'Does "(.*)" directly affect "(.*)"\?', prompt).groups()


def finding_in(prompt):
    shown = re.search(
        r'has shown that "(.*)" (?:directly affects|does not directly affect) "(.*)"', prompt
    )
    return shown and shown.groups()


def subject_in(prompt):
    return re.search(r'The variable in question: "(.*?)"', prompt)[1]


def offered_in(prompt):
    return re.findall(r'^- "(.*?)"(?::|$)', prompt.split("The variable in question")[0], re.M)


def listing(side, chances):
    entries = [{"name": n, "reason": f"{n} matters", "probability": p} for n, p in chances.items()]
    return json.dumps({side: entries})


def listed_pairs(key, signed):
    entries = [
        {"source": s, "target": t, "decision": "YES" if c > 0 else "NO", "confidence": abs(c)}
        for (s, t), c in signed.items()
    ]
    return json.dumps({"reasoning": "Because.", key: entries})


def arbitrary(prompt):
    """A reply in the right form that depends on the question, and on nothing else."""
    question = prompt.split("\n\n", 2)[-1]

    def number(text):
        return zlib.crc32(text.encode()) % 90 + 5

    if "<decision>" in prompt:
        return verdict((number(question) * 2 - 101) or 1)
    if key := re.search(r'"(experiments|changes)": \[', prompt):
        names = offered_in(prompt.split("The confirmed edges")[0])
        pairs = sorted(permutations(names, 2), key=lambda pair: number(f"{question}{pair}"))
        return listed_pairs(key[1], {pair: number(f"{pair}{question}") * 2 - 101 for pair in pairs})
    chances = {name: number(question + name) / 100 for name in offered_in(prompt)}
    side = "effects" if '{"effects"' in prompt else "causes"
    return listing(side, {name: chance for name, chance in chances.items() if chance > 0.5})


def refusal(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


class Scripted(BaseChatModel):
    """A LangChain chat model that is no OpenAI model, and has no async support."""

    script: Callable[[str], str] = arbitrary
    prompts: list[str] = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        self.prompts.append(messages[-1].text)
        reply = AIMessage(self.script(messages[-1].text))
        return ChatResult(generations=[ChatGeneration(message=reply)])


class Notices(Observer):
    def __init__(self):
        self.text = ""

    def notice(self, message):
        self.text += message + "\n"


def command(*args):
    return [sys.executable, "-m", "igda", *map(str, args)]


def in_new_process(*args, **options):
    done = subprocess.run(command(*args), capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done


def lacking(what):
    """Skip, except in CI, which installs everything."""
    if os.environ.get("IGDA_TEST_EVERYTHING"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")
