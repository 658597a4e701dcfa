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
    """A server or a parent graph may hand over a context of any kind, with anything in it."""
    if isinstance(given, Context):
        return given
    found = {
        name: given.get(name) if isinstance(given, Mapping) else getattr(given, name, None)
        for name in ("tool", "observer")
    }
    observer = found["observer"] if isinstance(found["observer"], Observer) else Observer()
    return Context(Person() if found["tool"] is None else found["tool"], observer)
