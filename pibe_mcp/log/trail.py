"""The trail: sessions, their calls and the sheets shown. It lies beside the log and never moves its head."""

import secrets
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pibe_mcp.storage import AMONG, Disposable, as_json

PAUSE_SECONDS = 30 * 60
MOST_BYTES = 64 * 2**20
SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, client TEXT, name TEXT, began REAL, last REAL);
CREATE INDEX IF NOT EXISTS sessions_by_client ON sessions (client, last);
CREATE TABLE IF NOT EXISTS sheets (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, sheet TEXT, images BLOB);
CREATE TABLE IF NOT EXISTS groups (sheet INTEGER, number INTEGER, name TEXT, images BLOB, PRIMARY KEY (sheet, number));
CREATE TABLE IF NOT EXISTS calls (
    session TEXT, time REAL, seconds REAL, tool TEXT, arguments TEXT, result TEXT, failed INTEGER, sheet INTEGER,
    names_files INTEGER);
"""


class Entry(NamedTuple):
    session: str
    time: float
    seconds: float
    tool: str
    arguments: str
    result: str
    failed: bool
    sheet: int | None
    # Such calls are blanked when a folder is excluded.
    names_files: bool


class Trail:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self._db = Disposable(path, SCHEMA, writable=writable)
        self._sessions: dict[str, tuple[str, float]] = {}
        self._last_sheet = 0

    def known_session(self, client: str) -> str | None:
        """`session`, if that needs no look at the file."""
        return self.session(client) if client in self._sessions else None

    def session(self, client: str) -> str:
        """The client's current session: a new one after a long pause."""
        now = time.time()
        if client not in self._sessions:
            rows = self._db.read("SELECT id, max(last) FROM sessions WHERE client = ? GROUP BY client", client)
            self._sessions[client] = rows[-1] if rows else ("", 0.0)
        session, last = self._sessions[client]
        if now - last > PAUSE_SECONDS:
            session = f"{time.strftime('%Y%m%d', time.gmtime(now))}-{secrets.token_hex(3)}"
        self._sessions[client] = session, now
        return session

    def add_sheet(self, sheet: str, images: bytes | None, groups: Sequence[tuple[str, bytes]] = ()) -> int:
        """`groups` are names with their images. They are numbered from 0."""
        # Handles go on counting when writes move between the file and memory, so that none is given out twice.
        if not self._last_sheet:
            self._last_sheet = max((row[0] or 0 for row in self._db.read("SELECT max(id) FROM sheets")), default=0)
        insert = "INSERT INTO sheets VALUES (max(?, coalesce((SELECT seq FROM sqlite_sequence), 0)) + 1, ?, ?, ?)"
        values = self._last_sheet, time.time(), sheet, images

        def add(db: sqlite3.Connection) -> int:
            handle = db.execute(insert, values).lastrowid or 0
            rows = [(handle, number, *group) for number, group in enumerate(groups)]
            db.executemany("INSERT INTO groups VALUES (?, ?, ?, ?)", rows)
            return handle

        self._last_sheet = handle = self._db.write(add)
        return handle

    def sheet(self, handle: int) -> tuple[str, bytes | None] | None:
        rows = self._db.read("SELECT sheet, images FROM sheets WHERE id = ?", handle)
        return rows[-1] if rows else None

    def sheets_after(self, handle: int, most: int) -> list[tuple[int, str, bytes | None]]:
        """The latest of them, with their handles, the oldest first."""
        query = "SELECT id, sheet, images FROM sheets WHERE id > ? ORDER BY id DESC LIMIT ?"
        return self._db.read(query, handle, most)[::-1]

    def shown_to(self, session: str, most: int) -> list[int]:
        """The handles of a session's latest sheets, the newest first."""
        query = "SELECT sheet FROM calls WHERE session = ? AND sheet ORDER BY rowid DESC LIMIT ?"
        return sorted((handle for (handle,) in self._db.read(query, session, most)), reverse=True)

    def group_names(self, handle: int) -> dict[int, str]:
        return dict(self._db.read("SELECT number, name FROM groups WHERE sheet = ? AND name IS NOT NULL", handle))

    def group_images(self, handle: int, numbers: Sequence[int]) -> list[bytes]:
        query = f"SELECT number, images FROM groups WHERE sheet = ? AND number {AMONG}"
        # As in `sheet`: if another process gave out the same handle, ours is read last.
        return list(dict(self._db.read(query, handle, as_json(numbers))).values())

    def add_call(self, entry: Entry, client: str, name: str) -> None:
        def add(db: sqlite3.Connection) -> None:
            db.execute(
                "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?4) ON CONFLICT (id) DO UPDATE SET last = ?4",
                (entry.session, client, name, entry.time),
            )
            db.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", entry)
            pages, free, size = (
                db.execute(f"PRAGMA {p}").fetchone()[0] for p in ("page_count", "freelist_count", "page_size")
            )
            if (pages - free) * size > MOST_BYTES:
                (cut,) = db.execute("SELECT time FROM calls LIMIT 1 OFFSET (SELECT count(*) / 8 FROM calls)").fetchone()
                for table, column in (("calls", "time"), ("sheets", "time"), ("sessions", "last")):
                    db.execute(f"DELETE FROM {table} WHERE {column} < ?", (cut,))
                db.execute("DELETE FROM groups WHERE sheet NOT IN (SELECT id FROM sheets)")

        self._db.write(add)

    def calls(self, session: str) -> list[Entry]:
        return [Entry(*row) for row in self._db.read("SELECT * FROM calls WHERE session = ? ORDER BY time", session)]

    def sessions(self) -> list[tuple[str, str, float]]:
        """Id, client's name and start, newest first."""
        return self._db.read("SELECT id, name, began FROM sessions ORDER BY began DESC")

    def erase_file_names(self) -> None:
        def erase(db: sqlite3.Connection) -> None:
            db.execute("UPDATE calls SET arguments = '{}', result = '' WHERE names_files")
            # A preview may show albums that are named for places, folders or sidecars, though it was not committed.
            db.execute(
                "DELETE FROM sheets WHERE id IN (SELECT sheet FROM calls WHERE names_files) "
                "AND json_extract(sheet, '$.preview')"
            )
            db.execute("UPDATE groups SET name = NULL WHERE name IS NOT NULL")

        self._db.write(erase)

    def close(self) -> None:
        self._db.close()
