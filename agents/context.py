"""What a run is given besides its state. All of it has a default, so a server needs none."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from igda.agents.observer import Observer
from igda.agents.record.journal import Journal
from igda.agents.tracing import RoundTraces
from igda.tools import Person, ToolLike


@dataclass
class Context:
    tool: ToolLike = field(default_factory=Person)
    observer: Observer = field(default_factory=Observer)
    journal: Journal | None = None
    """Without one, the thread's state holds the record."""
    traces: RoundTraces | None = None
    """Without them, LangGraph traces the run as one."""


def as_context(given: object) -> Context:
    """A subgraph is handed its parent's context, which may be of any kind and may name a tool."""
    if isinstance(given, Context):
        return given
    tool = given.get("tool") if isinstance(given, Mapping) else getattr(given, "tool", None)
    return Context() if tool is None else Context(tool)
