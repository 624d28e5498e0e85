"""One connection to the catalog's file, which threads may share."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pibe_mcp import storage
from pibe_mcp.arrays import Ids

TRIES_AT_ONCE, PAUSE_SECONDS = 3, 24 * 3_600


def next_try(tries: int) -> int:
    """When something that has failed so often is due: at the next scan at first, and later once a day."""
    return 0 if tries < TRIES_AT_ONCE else int(time.time()) + PAUSE_SECONDS


def numbers(listed: str | None) -> Ids:
    """What `group_concat` made of some integers, or of none."""
    return np.fromstring(listed or "", np.int64, sep=",")


class Database:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._db: sqlite3.Connection = sqlite3.connect(**storage.options(path), check_same_thread=False)
        try:
            if writable:
                self._db.executescript(storage.DURABLE)
        except BaseException:
            self._db.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return [row[0] for row in self._db.execute(sql, values)]

    def ids(self, sql: str, *values: object) -> Ids:
        """In the query's order. One long text is read several times as fast as a row for each."""
        return numbers(self.value(f"WITH found (id) AS ({sql}) SELECT group_concat(id) FROM found", *values))

    def paths(self, sql: str, *values: object) -> tuple[Ids, list[bytes]]:
        """The two columns of a query for images and their paths, read as `ids` reads one."""
        ((images, lengths, paths),) = self.rows(
            f"WITH found (image, path) AS ({sql}) SELECT group_concat(image), group_concat(length(path)), "
            "CAST(group_concat(path, '') AS BLOB) FROM found",
            *values,
        )
        return numbers(images), [paths[start:end] for start, end in pairwise([0, *numbers(lengths).cumsum().tolist()])]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def columns_of(self, table: str) -> list[str]:
        return self.column("SELECT name FROM pragma_table_info(?, 'main')", table)

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self._lock:
            return self._db.execute(sql, values)

    def execute_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._lock:
            self._db.executemany(sql, rows)

    @contextmanager
    def transaction(self, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
        """Inside another transaction, it is part of that one."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self._db.execute(begin)
            with self._db:
                yield

    def state(self) -> tuple[int, int]:
        """A value that changes with every write, through this connection or any other."""
        return self.value("PRAGMA data_version"), self._db.total_changes
