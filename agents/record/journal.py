"""A study's events: appended, never rewritten, and folded into its state."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from pydantic import BaseModel

from igda.agents.record.calls import CallLog
from igda.agents.record.database import Database
from igda.agents.record.events import EVENT, Event
from igda.agents.record.state import StudyState
from igda.graphs.errors import IgdaError

Kind = TypeVar("Kind", bound=BaseModel)
Decision = Callable[[StudyState], Sequence[Event]]


class Journal:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.calls = CallLog(database)
        self.position = 0
        self._state = StudyState()
        self._folding = threading.RLock()

    def state(self) -> StudyState:
        """The state after every event so far, whichever process wrote it. Not to be changed."""
        with self._folding:
            try:
                for position, _, _ in self._fold(self._state, self.position):
                    self.position = position
            except BaseException:
                # Ctrl-C can fall in the middle of an event.
                self._state, self.position = StudyState(), 0
                raise
            return self._state

    def commit(self, decide: Decision) -> StudyState:
        """Append what `decide` makes of the latest state, with no other writer in between."""
        with self._folding:
            with self.database.transaction():
                for event in decide(self.state()):
                    self.database.rows("INSERT INTO events (body) VALUES (?)", _encode(event))
            return self.state()

    def replay(self) -> Iterator[tuple[str, Event, StudyState]]:
        """Each event with its time and the state just after it, which lasts until the next."""
        state = StudyState()
        for _, at, event in self._fold(state, 0):
            yield at, event, state

    def events(self, kind: type[Kind]) -> list[Kind]:
        """All events of one kind, without a fold."""
        start = f'{{"kind":"{kind.model_fields["kind"].default}"%'
        rows = self.database.rows("SELECT body FROM events WHERE body LIKE ? ORDER BY id", start)
        return [kind.model_validate_json(body) for (body,) in rows]

    def _fold(self, state: StudyState, after: int) -> Iterator[tuple[int, str, Event]]:
        query = "SELECT id, at, body FROM events WHERE id > ? ORDER BY id"
        for position, at, body in self.database.rows(query, after):
            try:
                event = EVENT.validate_json(body)
                state.apply(event)
            except (ValueError, LookupError):
                message = f"{self.database.path} is damaged: event {position} cannot be read."
                raise IgdaError(message) from None
            yield position, at, event


def _encode(event: Event) -> str:
    try:
        return event.model_dump_json()
    except ValueError:
        raise IgdaError("The text given is not valid Unicode, so nothing was saved.") from None
