"""What every SQLite file of a collection has in common: its journal, its waits and how its failures read."""

import errno
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, TypeVar
from urllib.parse import quote

import numpy as np

from pibe_mcp.arrays import Images
from pibe_mcp.errors import PibeError

T = TypeVar("T")

# Of the log and its events. The catalog has a format of its own.
FORMAT = 1
BUSY_SECONDS = 600
# Not WAL: SQLite before 3.51.3 can corrupt a WAL database that has two writers.
# With TRUNCATE, FULL also syncs the truncation that commits. `fullfsync` makes macOS flush the drive.
DURABLE = "PRAGMA journal_mode=TRUNCATE; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;"
# A list travels as one JSON argument, since SQLite limits the number of arguments.
AMONG = "IN (SELECT value FROM json_each(?))"
RESTORE = "Nothing was written to it. Restore the collection's folder from a backup (see `pibe backup`)."


def as_json(ids: Images) -> str:
    return json.dumps(ids.tolist() if isinstance(ids, np.ndarray) else list(ids))


def options(path: PurePath, mode: str = "rw") -> dict[str, Any]:
    """Arguments for `connect`. The mode is `ro`, `rw`, or `rwc` to create.

    A reader of a durable file opens it `rw` too: after a crash, SQLite must play the journal back before it can read.
    It settles for reading where the file is protected.
    """
    # A network path's server belongs in the URI's path, since SQLite accepts no host.
    uri = "file://" + quote(os.fsencode(("/" if path.drive.endswith(":") else "") + path.as_posix()), safe="/:")
    return {"database": f"{uri}?mode={mode}", "uri": True, "isolation_level": None, "timeout": BUSY_SECONDS}


def create(path: Path, schema: str, version: int = FORMAT) -> None:
    """Give a new file its schema, in one transaction. One that has it already is left alone."""
    db = sqlite3.connect(**options(path, "rwc"))
    try:
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(f"{DURABLE} BEGIN; {schema} PRAGMA user_version={version}; COMMIT;")
    finally:
        db.close()


def copy_database(source: Path, destination: Path) -> None:
    with closing(sqlite3.connect(**options(source))) as original, closing(sqlite3.connect(destination)) as copy:
        original.backup(copy)


def check_format(path: Path, version: int, newest: int = FORMAT) -> None:
    if version > newest:
        raise PibeError(
            f"{path} has format {version}, and this PIBE reads up to {newest}.",
            "Upgrade pibe-mcp, and start it again.",
            "format",
        )
    if version < 1:
        raise PibeError(f"{path} is damaged: it is empty, or not PIBE's.", RESTORE, "damaged")


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


@contextmanager
def explained(place: Path) -> Iterator[None]:
    """Turn a failure of the disk into a message with a next step."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (sqlite3.Error, OSError) as error:
        if refusal := _refusal(place, error):
            raise refusal from error
        raise


def _refusal(place: Path, error: sqlite3.Error | OSError) -> PibeError | None:
    name, number = getattr(error, "sqlite_errorname", ""), getattr(error, "errno", None)
    if name == "SQLITE_FULL" or number in (errno.ENOSPC, errno.EFBIG):
        return PibeError(
            f"The disk that holds {place} is full. Nothing was lost.", "Free some space and try again.", "disk"
        )
    if name.startswith("SQLITE_READONLY") or number == errno.EROFS:
        hint = "It can be browsed; to change it, make it writable or work on a copy."
        return PibeError(f"{place} is read-only.", hint, "read_only")
    if name.startswith("SQLITE_BUSY"):
        return PibeError(f"Another program has held {place} for {BUSY_SECONDS} s.", "Close it and try again.", "disk")
    if isinstance(error, sqlite3.Error) and is_damage(error):
        return PibeError(f"{place} is damaged ({error}).", RESTORE, "damaged")
    if name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) or isinstance(error, OSError):
        hint = "Check that it exists, its permissions and free space."
        return PibeError(f"{place} could not be read or written ({error}).", hint, "disk")
    return None


class Disposable:
    """A database whose loss costs nothing that matters. A damaged file is replaced.

    While the file can't be written (a full disk, a read-only collection), writes go to memory.
    """

    def __init__(self, path: Path, schema: str, *, writable: bool) -> None:
        self._path, self._schema, self._writable = path, schema, writable
        self._lock = threading.Lock()
        self._file: sqlite3.Connection | None = None
        self._memory: sqlite3.Connection | None = None

    def read(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            rows = self._on_file(lambda db: db.execute(query, values).fetchall())
            return [*(rows[0] if rows else ()), *(self._memory.execute(query, values) if self._memory else ())]

    def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def transaction(db: sqlite3.Connection) -> T:
            db.execute("BEGIN IMMEDIATE")
            with db:
                return work(db)

        with self._lock:
            if self._writable and (result := self._on_file(transaction)):
                return result[0]
            if self._memory is None:
                self._memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
                self._memory.executescript(self._schema)
            return transaction(self._memory)

    def _on_file(self, work: Callable[[sqlite3.Connection], T]) -> tuple[T] | None:
        for _ in range(2):
            try:
                self._file = self._file or self._connect()
                return (work(self._file),)
            except (sqlite3.DatabaseError, OSError) as error:
                if isinstance(error, sqlite3.ProgrammingError):
                    raise
                self._disconnect()
                if self._writable and isinstance(error, sqlite3.Error) and is_damage(error):
                    with suppress(OSError):
                        self._path.unlink()
        return None

    def _connect(self) -> sqlite3.Connection:
        if self._writable:
            self._path.parent.mkdir(exist_ok=True)
        db: sqlite3.Connection = sqlite3.connect(
            **options(self._path, "rwc" if self._writable else "ro"), check_same_thread=False
        )
        try:
            if self._writable:
                pragmas = "PRAGMA journal_mode=TRUNCATE; PRAGMA synchronous=OFF; PRAGMA secure_delete=ON;"
                db.executescript(pragmas + self._schema)
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _disconnect(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def close(self) -> None:
        with self._lock:
            self._disconnect()
            if self._memory:
                self._memory.close()
            self._memory = None
