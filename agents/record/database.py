"""The SQLite file of a study: its schema, format version, transactions and locks."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from igda.agents.observer import Observer
from igda.graphs.errors import IgdaError

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"igda")
_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))"
# The stamp has no default, so that an older igda which still has the file open cannot write to it.
EVENTS = """CREATE TABLE events (
    id INTEGER PRIMARY KEY, at TEXT, stamp TEXT NOT NULL, body TEXT NOT NULL)"""
ADD_EVENT = f"""INSERT INTO events (at, stamp, body)
    VALUES (ifnull(?, {_NOW}), hex(randomblob(8)), ?)"""
FITS = "CREATE TABLE fits (name TEXT PRIMARY KEY, stamp TEXT, body TEXT)"
_SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    EVENTS,
    FITS,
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
_FACTS = ("events", "preambles", "calls")

Row = dict[str, Any]
"""A row of the record as plain data, which names its `table`."""


class ReplacedError(IgdaError):
    pass


def is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"
    return False


class Database:
    """Uses a rollback journal, not WAL, so that the one file holds it all when it is mailed."""

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        self.path = path
        self.last_seen: tuple[int, str] | None = None
        """An event's id and stamp. A file that lacks that event is not this study."""
        self._file = path and path.absolute()
        self._lock = threading.RLock()
        self._turn = threading.RLock()
        exists = path is not None and os.path.isfile(path)  # noqa: PTH113  (never raises)
        if path and not create and not exists:
            raise IgdaError(f"There is no study at {path}. Make one with `igda start`.")
        if path and exists and path.stat().st_size == 1:
            raise self._not_a_study()  # SQLite would take it for an empty database
        self._connect()
        if create:
            with self.transaction():
                if not self.rows("SELECT 1 FROM sqlite_master"):
                    for statement in _SCHEMA:
                        self.rows(statement)
        self._check_format()

    @property
    def format(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    @property
    def is_writable(self) -> bool:
        """SQLite writes its rollback journal beside the file."""
        file = self._file
        return not file or all(os.access(at, os.W_OK) for at in (file, file.resolve().parent))

    def rows(self, statement: str, *values: Any) -> list[Any]:
        with self._lock, self._explaining():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._explaining():
            self.check_unreplaced()
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    @contextmanager
    def turn(self, observer: Observer) -> Iterator[None]:
        """One at a time does a step of the machine. Results can be told meanwhile."""
        with self._turn, ExitStack() as held:
            if lock := self._file_lock:
                try:
                    held.enter_context(lock.acquire(timeout=0.5))
                except TimeoutError:
                    observer.notice("Waiting for another process that is working on this study.")
                    held.enter_context(lock)
                except OSError as error:
                    raise IgdaError(f"Cannot write {error.filename}: {error.strerror}.") from None
            yield

    def check_unreplaced(self) -> None:
        """A connection would go on with a file that was deleted, or with its cached pages."""
        with self._lock:
            if not self.last_seen or not self._file or self._connection.in_transaction:
                return
            if (signature := self._signature()) and signature != self._connected_to:
                self.close()
                self._connect()
                self._check_format()
            query = "SELECT 1 FROM events WHERE id = ? AND stamp = ?"
            if not (signature and self.format == FORMAT and self.rows(query, *self.last_seen)):
                raise ReplacedError(
                    f"{self.path} was replaced, moved or deleted while it was open, so nothing "
                    "more was read from it or saved to it. Open it again."
                )

    def copy_in_memory(self) -> "Database":
        copy = Database(None, create=True)
        with self._lock, self._explaining():
            self._connection.backup(copy._connection)
        return copy

    def extent(self) -> dict[str, int]:
        return {table: self.rows(f"SELECT max(id) FROM {table}")[0][0] or 0 for table in _FACTS}

    def rows_since(self, extent: Mapping[str, int]) -> list[Row]:
        return [
            {"table": table, **dict(zip(columns, row, strict=True))}
            for table, columns in self._columns().items()
            for row in self.rows(f"SELECT * FROM {table} WHERE id > ?", extent[table])
        ]

    @classmethod
    def of_thread(cls, values: Any) -> Self:
        """In memory, from the state of a LangGraph thread, which holds what `rows_since` gave."""
        database = cls(None, create=True)
        columns = database._columns()
        try:
            if (format_ := values.get("format", FORMAT)) != FORMAT:
                raise IgdaError(f"This thread has format {format_}, and this igda reads {FORMAT}.")
            for row in values.get("record") or []:
                cells = [row[column] for column in columns[row["table"]]]
                marks = ", ".join("?" * len(cells))
                database.rows(f"INSERT INTO {row['table']} VALUES ({marks})", *cells)
        except (AttributeError, LookupError, TypeError):
            raise IgdaError("This is not the state of an igda thread.") from None
        return database

    def as_bytes(self) -> bytes:
        return self._connection.serialize()

    @contextmanager
    def reading_event(self, position: int) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError):
            raise IgdaError(
                f"{self.path or 'The study'} is damaged: event {position} cannot be read."
            ) from None

    @cached_property
    def _file_lock(self) -> "BaseFileLock | None":
        """The system frees this lock when its process dies, however that happens."""
        if not (self._file and self.is_writable):
            return None
        from filelock import FileLock

        file = self._file.resolve()
        return FileLock(file.with_name(f".{file.name}.lock"))

    def _columns(self) -> dict[str, list[str]]:
        query = "SELECT name FROM pragma_table_info(?)"
        return {table: [name for (name,) in self.rows(query, table)] for table in _FACTS}

    def _connect(self) -> None:
        self._connected_to = self._signature()
        with self._explaining():
            self._connection = sqlite3.connect(
                self._file or ":memory:", timeout=60, isolation_level=None, check_same_thread=False
            )
        self.close = weakref.finalize(self, self._connection.close)
        self.rows("PRAGMA trusted_schema = OFF")
        self.rows("PRAGMA synchronous = EXTRA")

    def _signature(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            if status := self._file and self._file.stat():
                return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def _check_format(self) -> None:
        if self.rows("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise self._not_a_study()
        if self.format > FORMAT:
            raise IgdaError(
                f"{self.path} has study format {self.format}, from a newer igda. This one reads "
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
