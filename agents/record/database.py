"""The SQLite file of a study: its schema, format version and transactions."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from igda.graphs.errors import IgdaError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"igda")
_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))"
_SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    f"CREATE TABLE events (id INTEGER PRIMARY KEY, at TEXT DEFAULT {_NOW}, body TEXT NOT NULL)",
    "CREATE TABLE preambles (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE)",
    f"""CREATE TABLE calls (
        id INTEGER PRIMARY KEY, at TEXT DEFAULT {_NOW}, round INTEGER, node TEXT,
        source TEXT, target TEXT, key TEXT, model TEXT, attempt INTEGER, status TEXT,
        input_tokens INTEGER, output_tokens INTEGER, seconds REAL, error TEXT, parameters TEXT,
        preamble INTEGER REFERENCES preambles, question TEXT, replies TEXT)""",
    "CREATE INDEX calls_by_step ON calls (round, node)",
    "CREATE INDEX calls_by_edge ON calls (target, source)",
    "CREATE INDEX calls_by_status ON calls (status, input_tokens, output_tokens)",
)


def is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"
    return False


class Database:
    """Uses a rollback journal, not WAL, so that the one file holds it all when it is mailed."""

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        exists = path is not None and os.path.isfile(path)  # noqa: PTH113  (never raises)
        if path and not create and not exists:
            raise IgdaError(f"There is no study at {path}. Make one with `igda start`.")
        if path and exists and path.stat().st_size == 1:
            raise self._not_a_study()  # SQLite would take it for an empty database
        with self._explaining():
            self._connection = sqlite3.connect(
                path.absolute() if path else ":memory:",
                timeout=60,
                isolation_level=None,
                check_same_thread=False,
            )
        self.close = weakref.finalize(self, self._connection.close)
        self.rows("PRAGMA trusted_schema = OFF")
        self.rows("PRAGMA synchronous = EXTRA")
        if create:
            with self.transaction():
                if not self.rows("SELECT 1 FROM sqlite_master"):
                    for statement in _SCHEMA:
                        self.rows(statement)
        self._check_format()

    def rows(self, statement: str, *values: Any) -> list[Any]:
        with self._lock, self._explaining():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._explaining(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def copy_in_memory(self) -> "Database":
        copy = Database(None, create=True)
        with self._lock, self._explaining():
            self._connection.backup(copy._connection)
        return copy

    def _check_format(self) -> None:
        [(application,)] = self.rows("PRAGMA application_id")
        [(version,)] = self.rows("PRAGMA user_version")
        if application != APPLICATION_ID:
            raise self._not_a_study()
        if version > FORMAT:
            raise IgdaError(
                f"{self.path} has study format {version}, from a newer igda. This one reads "
                f"format {FORMAT}. Upgrade igda to open it."
            )
        if self.rows("SELECT 1 FROM sqlite_master WHERE type IN ('trigger', 'view')"):
            raise IgdaError(f"{self.path} holds SQL triggers or views, which igda will not run.")

    def _not_a_study(self) -> IgdaError:
        return IgdaError(f"{self.path} is not an igda study. It was left as it is.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OverflowError, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise self._not_a_study() from None
            raise IgdaError(f"Cannot use the study {self.path or 'in memory'}: {error}.") from None
