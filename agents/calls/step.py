"""Where in a study some model calls are made, and what they are made with."""

from dataclasses import dataclass

from igda.agents.observer import Observer
from igda.agents.record.calls import CallLog
from igda.agents.settings import Settings


@dataclass(frozen=True)
class Step:
    round: int
    node: str
    model: str
    base_url: str | None
    settings: Settings
    log: CallLog
    observer: Observer

    def __str__(self) -> str:
        name = {"select": "selection"}.get(self.node, self.node.replace("_", " "))
        return f"{name} of round {self.round}" if self.round else name
