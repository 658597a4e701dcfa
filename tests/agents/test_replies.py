import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from igda.agents.replies import read_listing, read_signed

from support import ROOT, listing

LINES = (ROOT / "tests/cases/replies.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
NAMES = {"rain", "Dl", "dl", "NO"}


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_each_case_reads_right(case):
    assert read_signed(case["reply"]) == case["signed"]


@pytest.mark.parametrize(
    ("reply", "signed"),
    [
        ("Decision: NO, Confidence: 70", -70),
        ("Final decision: yes\nConfidence: 61.5%", 61.5),
        ('{"decision": "YES", "confidence": 8', None),
        ("<decision>YES</decision> <confidence>0.85</confidence>", None),
        (
            "<decision>YES</decision> <confidence>85</confidence> Mine: <decision>NO</decision>",
            None,
        ),
        ("<|channel|>analysis<|message|><decision>NO</decision> <confidence>9</confidence>", None),
        (
            "If young, the answer is <decision>YES</decision> <confidence>80</confidence>\n"
            "If old, the answer is <decision>NO</decision> <confidence>80</confidence>",
            None,
        ),
    ],
)
def test_other_forms(reply, signed):
    assert read_signed(reply) == signed


@pytest.mark.parametrize(
    ("reply", "chances"),
    [
        (listing("causes", {"rain": 0.8, "NO": 1}), {"rain": 0.8, "NO": 1}),
        (listing("causes", {}), {}),
        ("[]", {}),
        ('```json\n[{"name": "rain", "probability": 0.4}]\n```', {"rain": 0.4}),
        ("See [1].", None),
        (f"Here:\n```json\n{listing('causes', {' Rain': '0.3'})}\n```", {"rain": 0.3}),
        (listing("causes", {"rain": 80, "NO": 1}), {"rain": 0.8, "NO": 0.01}),
        (listing("causes", {"rain": "1%"}), {"rain": 0.01}),
        (f"<think>{listing('causes', {'rain': 1})}</think>{listing('causes', {})}", {}),
        (listing("causes", {"rain": 0.8, "sunshine": 0.5}), None),
        (listing("causes", {"DL": 0.5}), None),
        (listing("causes", {"rain": 80, "NO": 0.5}), None),
        (listing("causes", {"rain": -0.1}), None),
        (listing("causes", {"rain": "NaN"}), None),
        (listing("causes", {"rain": "high"}), None),
        (listing("effects", {"rain": 0.5}), None),
        (listing("causes", {"rain": 0.8})[:-3], None),
        ('{"causes": ["rain"]}', None),
        ("None of them.", None),
    ],
)
def test_listings(reply, chances):
    read = read_listing(reply, "causes", NAMES)
    assert (read and {name: entry["probability"] for name, entry in read.items()}) == chances


PIECES = ["<decision>", "</decision>", "<confidence>", "</confidence>", "YES", "NO", "85", "1e999"]
PIECES += ['{"causes": [', '{"name": "rain", "probability": ', "}", "]", ",", "\n", "</think>", "²"]


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_gives_a_value_in_range_or_none(reply):
    signed = read_signed(reply)
    assert signed is None or 1 <= abs(signed) <= 100
    read = read_listing(reply, "causes", NAMES) or {}
    assert all(name in NAMES and 0 <= entry["probability"] <= 1 for name, entry in read.items())
