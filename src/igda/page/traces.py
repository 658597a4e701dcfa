"""Model calls for the trace view: counted by step, listed in brief, and shown in full."""

import threading
from collections import Counter, defaultdict
from itertools import islice
from typing import Any

from igda.agents.record.calls import Call, CallFilter, CallLog
from igda.graphs.errors import IgdaError

PAGE = 100
_GIST_LENGTH = 160


def brief(call: Call) -> dict[str, Any]:
    gist = call.error or (call.replies[0].text if call.replies else "")
    row = call.model_dump(exclude={"prompt", "replies", "parameters", "error"})
    return row | {"gist": " ".join(gist[: 2 * _GIST_LENGTH].split())[:_GIST_LENGTH]}


def in_full(call: Call) -> dict[str, Any]:
    return call.model_dump() | brief(call)


class Traces:
    def __init__(self, log: CallLog) -> None:
        self._log = log
        self._counting = threading.Lock()
        self._counted = 0
        self._totals: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        self._statuses: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)

    def steps(self) -> list[dict[str, Any]]:
        """Totals by round and node. Calls are only ever appended, so each is counted once."""
        with self._counting:
            last = self._log.last_id()
            rows = self._log.totals(self._counted, last)
            for round_, node, status, calls, read, written, seconds in rows:
                self._statuses[round_, node][status] += calls
                self._totals[round_, node].update(
                    calls=calls, input_tokens=read, output_tokens=written, seconds=seconds
                )
            self._counted = last
            return [
                {"round": step[0], "node": step[1], "statuses": dict(self._statuses[step]), **total}
                for step, total in self._totals.items()
            ]

    def page(self, wanted: CallFilter, after: int) -> dict[str, Any]:
        calls = list(islice(self._log.find(wanted, after), PAGE + 1))
        return {"calls": [brief(call) for call in calls[:PAGE]], "more": len(calls) > PAGE}

    def call(self, id_: int) -> dict[str, Any]:
        for call in self._log.find(CallFilter(id=id_)):
            return in_full(call)
        raise IgdaError(f"There is no call {id_}.")
