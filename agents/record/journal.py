"""A study's events: appended, never rewritten, and folded into its state."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from igda.agents.record.calls import CallLog
from igda.agents.record.database import ADD_EVENT, FORMAT, Database
from igda.agents.record.events import EVENT, Event
from igda.agents.record.state import StudyState
from igda.graphs.errors import IgdaError

if TYPE_CHECKING:
    from igda.agents.parts import Parts

Decision = Callable[[StudyState], Sequence[Event]]

_CACHED = "SELECT name, body FROM fits WHERE stamp = ?"


class Journal:
    def __init__(self, database: Database, parts: "Parts") -> None:
        if database.format < FORMAT:
            from igda.agents.record.migration import migrated

            database = migrated(database, parts)
        self.database = database
        self.calls = CallLog(database)
        self._state = StudyState(parts)
        self._events: list[tuple[str, Event]] = []
        self._evidence_stamp = ""
        """Of the last event that changed the evidence. A fit is cached under it."""
        self._folding = threading.RLock()

    def state(self, until: int = sys.maxsize) -> StudyState:
        """The state after every event so far, whichever process wrote it."""
        with self._folding:
            self.database.check_unreplaced()
            known = self._evidence_stamp
            query = "SELECT stamp, at, body FROM events WHERE id > ? AND id <= ? ORDER BY id"
            for stamp, at, body in self.database.rows(query, self._state.position, until):
                with self.database.reading_event(self._state.position + 1):
                    event = EVENT.validate_json(body)
                    state = self._state.after(event)
                if state.belief.fits is not self._state.belief.fits:
                    self._evidence_stamp = stamp
                self._events[state.position - 1 :] = [(at, event)]
                self._state, self.database.last_seen = state, (state.position, stamp)
            if self._evidence_stamp != known:
                self._state.belief.fits.update(self.database.rows(_CACHED, self._evidence_stamp))
            return self._state

    def commit(self, decide: Decision) -> StudyState:
        """Append what `decide` makes of the latest state, with no other writer in between.

        Gives the state just after that.
        """
        with self._folding:
            with self.database.transaction():
                before = self.state()
                decided = decide(before)
                for event in decided:
                    self.database.rows(ADD_EVENT, None, encode(event))
                if decided:
                    self._cache_fits()
            return self.state(until=before.position + len(decided))

    def keep_fits(self) -> None:
        """Cache what the belief has worked out since the last commit, if the file can take it."""
        with self._folding, suppress(IgdaError):
            cached = dict(self.database.rows(_CACHED, self._evidence_stamp))
            if self._state.belief.fits.keys() - cached.keys():
                with self.database.transaction():
                    self.state()
                    self._cache_fits()

    def replay(self) -> Iterator[tuple[str, Event, StudyState]]:
        """Each event with its time and the state just after it."""
        now = self.state()
        state = StudyState(now.parts)
        for at, event in self._events[: now.position]:
            state = state.after(event)
            yield at, event, state

    def _cache_fits(self) -> None:
        self.database.rows("DELETE FROM fits WHERE stamp != ?", self._evidence_stamp)
        for name, body in list(self._state.belief.fits.items()):
            insert = "INSERT OR IGNORE INTO fits (name, stamp, body) VALUES (?, ?, ?)"
            self.database.rows(insert, name, self._evidence_stamp, body)


def encode(event: Event) -> str:
    try:
        return event.model_dump_json()
    except ValueError:
        raise IgdaError("The text given is not valid Unicode, so nothing was saved.") from None
