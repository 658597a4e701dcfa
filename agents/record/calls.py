"""Every request to a model, with its replies. Traces and costs are queries on these."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, Json, JsonValue, computed_field

from igda.agents.record.database import Database
from igda.graphs.errors import validating

Status = Literal["ok", "unreadable", "missing", "blocked", "failed", "stopped"]
UNPAID = ("failed", "stopped")
"""A request that ended so had no response, and does not count as a call."""


def subject(source: str | None, target: str | None) -> str:
    """What a prompt is about. One that lists causes or effects has only one end."""
    return f"{source or '*'} → {target or '*'}" if source or target else "the whole graph"


class Reply(BaseModel):
    text: str
    value: JsonValue = None
    """What the reply was read as; None if it was unreadable."""
    finish: str | None = None


class Call(BaseModel):
    id: int | None = None
    at: str | None = None
    round: int
    node: str
    source: str | None = None
    target: str | None = None
    key: str = Field("", exclude=True)
    """The same for every try of one prompt, so that a resumed step finds its replies."""
    model: str
    attempt: int = 1
    status: Status = "ok"
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    error: str = ""
    parameters: dict[str, JsonValue] | Json[dict[str, JsonValue]] = {}
    preamble: str = Field("", exclude=True)
    """The start of the prompt, which many calls share and the file holds once."""
    question: str = Field("", exclude=True)
    replies: list[Reply] | Json[list[Reply]] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def prompt(self) -> str:
        return self.preamble + self.question

    @property
    def subject(self) -> str:
        return subject(self.source, self.target)


class CallFilter(BaseModel, extra="forbid"):
    id: int | None = Field(None, description="One call, shown in full.")
    round: int | None = Field(None, description="Round 0 is the first guess.")
    node: str | None = Field(None, description="first_guess, select or local_update.")
    source: str | None = Field(None, description="Calls about edges out of this variable.")
    target: str | None = Field(None, description="Calls about edges into this variable.")
    status: Status | None = Field(None, description="How the call ended.")
    search: str | None = Field(None, description="Text in the question, a reply or the error.")

    def where(self) -> tuple[str, list[Any]]:
        values = self.model_dump(exclude_none=True)
        tests = {name: f"calls.{name} = ?" for name in values}
        if self.source and self.target:
            # A prompt that lists causes or effects names only one end.
            tests["source"] = "(source = ? OR source IS NULL)"
            tests["target"] = "(target = ? OR target IS NULL AND source IS NOT NULL)"
        if self.search is not None:
            tests["search"] = "instr(lower(question || replies || error), lower(?))"
        return " AND ".join(["1", *tests.values()]), list(values.values())


class Usage(BaseModel):
    calls: int
    """Requests that were answered, and so paid for."""
    failures: int
    input_tokens: int
    output_tokens: int


class Progress(NamedTuple):
    """How far each prompt of a step has come, by its key."""

    values: dict[str, list[JsonValue]]
    """None for an unreadable reply."""
    blocked: set[str]


_COLUMNS = tuple(Call.model_fields)
_WRITTEN = tuple(name for name in _COLUMNS if name not in ("id", "at"))
_PAGE = 500


class CallLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.is_kept = database.path is not None

    def add(self, calls: Sequence[Call]) -> None:
        insert = (
            f"INSERT INTO calls ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
        )
        with self._database.transaction():
            preambles = {text: self._preamble_id(text) for text in {c.preamble for c in calls}}
            for call in calls:
                row = dict(call) | {
                    "preamble": preambles[call.preamble],
                    "parameters": json.dumps(call.parameters),
                    "replies": json.dumps([dict(r) for r in call.replies], ensure_ascii=False),
                }
                self._database.rows(insert, *(row[name] for name in _WRITTEN))

    def find(self, wanted: CallFilter, after: int = 0) -> Iterator[Call]:
        columns = ", ".join("text" if name == "preamble" else f"calls.{name}" for name in _COLUMNS)
        where, values = wanted.where()
        query = f"""SELECT {columns} FROM calls JOIN preambles ON preambles.id = preamble
            WHERE {where} AND calls.id > ? ORDER BY calls.id LIMIT {_PAGE}"""
        while rows := self._database.rows(query, *values, after):
            with validating(f"{self._database.path} is damaged"):
                calls = [Call.model_validate(dict(zip(_COLUMNS, row, strict=True))) for row in rows]
            yield from calls
            after = rows[-1][0]

    def progress(self, round_: int, node: str) -> Progress:
        """Unanswered prompts that stopped the step are left out: the cause may have been mended."""
        progress = Progress(defaultdict(list), set())
        for call in self.find(CallFilter(round=round_, node=node)):
            if call.status == "stopped":
                progress.blocked.clear()
                for earlier in progress.values.values():
                    earlier[:] = [value for value in earlier if value is not None]
            elif call.status == "blocked":
                progress.blocked.add(call.key)
            progress.values[call.key] += [reply.value for reply in call.replies]
        return progress

    def last_id(self) -> int:
        return int(self._database.rows("SELECT ifnull(max(id), 0) FROM calls")[0][0])

    def totals(self, after: int, last: int) -> list[tuple[int, str, str, int, int, int, Any]]:
        """Calls, tokens in and out, and seconds for each round, node and status."""
        query = """SELECT round, node, status, count(*), sum(input_tokens), sum(output_tokens),
            sum(seconds) FROM calls WHERE id > ? AND id <= ?
            GROUP BY +round, node, status ORDER BY min(id)"""
        return self._database.rows(query, after, last)

    def has_readable_reply(self, model: str) -> bool:
        query = "SELECT 1 FROM calls WHERE status = 'ok' AND model = ? LIMIT 1"
        return bool(self._database.rows(query, model))

    def tokens_per_reply(self, model: str) -> float | None:
        [(mean,)] = self._database.rows(
            """SELECT avg(1.0 * output_tokens / json_array_length(replies)) FROM
            (SELECT * FROM calls WHERE model = ? AND output_tokens ORDER BY id DESC LIMIT 100)""",
            model,
        )
        return None if mean is None else float(mean)

    def usage(self) -> Usage:
        [(calls, failures, input_tokens, output_tokens)] = self._database.rows(
            f"""SELECT total(status NOT IN {UNPAID}), total(status = 'failed'),
            total(input_tokens), total(output_tokens) FROM calls"""
        )
        return Usage(
            calls=calls, failures=failures, input_tokens=input_tokens, output_tokens=output_tokens
        )

    def _preamble_id(self, text: str) -> int:
        self._database.rows("INSERT OR IGNORE INTO preambles (text) VALUES (?)", text)
        return int(self._database.rows("SELECT id FROM preambles WHERE text = ?", text)[0][0])
