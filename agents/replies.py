"""Reads a model's reply. What is not clearly an answer is None, never a guess."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple, TypeVar

from pydantic import JsonValue

from igda.graphs.outcomes import SIGNS
from igda.graphs.variables import tidy_name

Subject = TypeVar("Subject")

_END_OF_THOUGHT = re.compile(
    r"</think(?:ing)?>|\[/think\]|<\|channel\|>\s*final.{0,40}?<\|message\|>|assistantfinal",
    re.I,
)
_UNFINISHED_THOUGHT = re.compile(r"<think(?:ing)?>|\[think\]|<\|channel\|>", re.I)
_TAG = re.compile(r"<(decision|confidence)>([^<]*)(</\1>)?", re.I)
_JSON_FIELD = re.compile(r'"(decision|confidence)"\s*:\s*"?([^",}]*)([",}])?', re.I)
_LABEL = re.compile(
    r"(?:^[ \t#>-]*|(?<=[,;.] ))(?:final )?(decision|confidence)[ \t]*[:\n]\s*"
    r"([^\n,;]*?)(?=[,;.] *confidence|\n|$)()",
    re.I | re.M,
)
_SETTLES = re.compile(r"\b(?:answer|final|correct\w*|revised?|actually|wait)\b", re.I)
_CONDITIONAL = re.compile(r"\b(?:if|unless|otherwise)\b[^\n]*\s*$", re.I)
_CONFIDENCE = re.compile(r"(\d{1,3}(?:\.\d+)?)\s*(?:%|/\s*100)?\.?")
_DECISIONS = {"yes": 1, "no": -1}


class _Verdict(NamedTuple):
    signed: float | None
    lead_in: str


def final_text(reply: str) -> str:
    """What follows the model's thinking; nothing if the thinking never ends."""
    text = _END_OF_THOUGHT.split(reply)[-1]
    return "" if _UNFINISHED_THOUGHT.search(text) else text


def read_signed(reply: str) -> float | None:
    """+confidence for YES and -confidence for NO."""
    text = final_text(reply).replace("*", "").replace("\r", "")
    forms = (_JSON_FIELD, _TAG) if text.lstrip().startswith("{") else (_TAG, _JSON_FIELD)
    for form in (*forms, _LABEL):
        if verdicts := list(_verdicts(text, form)):
            *earlier, last = verdicts
            if last.signed is None:
                return None
            disputed = any(v.signed is not None and v.signed * last.signed < 0 for v in earlier)
            settled = _SETTLES.search(last.lead_in) and not _CONDITIONAL.search(last.lead_in)
            return last.signed if settled or not disputed else None
    return None


def _verdicts(text: str, form: re.Pattern[str]) -> Iterator[_Verdict]:
    """Each decision with the confidence next to it, in either order."""
    fields: dict[str, str] = {}
    lead_in, end = "", 0
    for match in form.finditer(text):
        name = match[1].lower()
        if name in fields or not fields:
            fields, lead_in = {}, text[end : match.start()]
        # Without its closing mark, a number may be the first half of one.
        fields[name] = "" if match[3] is None else match[2].strip()
        end = match.end()
        if len(fields) == 2:
            yield _Verdict(_signed(**fields), lead_in)
            fields = {}
    if fields:
        yield _Verdict(None, lead_in)


def _signed(decision: str, confidence: str) -> float | None:
    sign = _DECISIONS.get(decision.lower().rstrip(".!"))
    number = _CONFIDENCE.fullmatch(confidence)
    return sign * float(number[1]) if sign and number and 1 <= float(number[1]) <= 100 else None


def last_json(reply: str, key: str) -> Any:
    """The last value under `key`; else the whole reply, if that is a bare JSON list."""
    text = final_text(reply)
    starts = list(re.finditer(rf'"{key}"\s*:\s*', text))
    decoder = json.JSONDecoder(strict=False)
    try:
        if starts:
            return decoder.raw_decode(text, starts[-1].end())[0]
        bare = decoder.decode(text.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return None
    return bare if isinstance(bare, list) else None


def read_listing(reply: str, key: str, names: Collection[str]) -> dict[str, JsonValue] | None:
    """The listed variables, each with its probability, reason and any sign."""
    return read_chances(reply, key, lambda entry: match_name(entry["name"], names))


def read_chances(
    reply: str, key: str, subject_of: Callable[[Any], Subject]
) -> dict[Subject, Any] | None:
    """The entries of the list under `key`, by what each is about. An empty list counts.

    A name that is no variable makes the reply unreadable: dropping it could turn a misspelt
    cause into a confident no.
    """
    entries = last_json(reply, key)
    if not isinstance(entries, list):
        return None
    try:
        listed = [(subject_of(e), _number(e["probability"]), e) for e in entries]
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
    in_percent = any(number > 1 or "%" in str(e["probability"]) for _, number, e in listed)
    scale = 100 if in_percent else 1
    if not all(0 <= number <= scale for _, number, _ in listed):
        return None
    if in_percent and any(0 < number < 1 for _, number, _ in listed):
        return None
    return {name: _entry(entry, number / scale) for name, number, entry in listed}


def _entry(given: dict[str, Any], probability: float) -> JsonValue:
    entry: dict[str, JsonValue] = {
        "probability": probability,
        "reason": _whole(given.get("reason", "")),
    }
    if sign := SIGNS.get(str(given.get("sign")).casefold()):
        entry["sign"] = sign
    return entry


def match_name(given: object, names: Collection[str]) -> str:
    """The variable meant, allowing another case where only one fits. Else a ValueError."""
    name = tidy_name(str(given))
    if name in names:
        return name
    [match] = (known for known in names if known.casefold() == name.casefold())
    return match


def _whole(text: object) -> str:
    """A JSON escape can spell half of a surrogate pair, which cannot be saved."""
    return str(text).encode(errors="replace").decode()


def _number(value: object) -> float:
    return float(str(value).removesuffix("%"))
