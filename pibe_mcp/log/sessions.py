"""Which sessions may still have a client. A process holds a lock file for each session that has written through it."""

import threading
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from pibe_mcp.log.events import Header

if TYPE_CHECKING:
    from filelock import BaseFileLock


class LiveSessions:
    def __init__(self, folder: Path) -> None:
        self._folder, self._opened = folder, datetime.now(UTC)
        # For each session of this process: its client, and its lock.
        self._held: dict[str, tuple[str, BaseFileLock | None]] = {}
        self._guard = threading.Lock()

    def hold(self, session: str, client: str) -> None:
        with self._guard:
            if session not in self._held:
                self._held[session] = client, self._try_lock(session)

    def is_from(self, event: Header, client: str) -> bool:
        """Whether an event by a client of the same name can be taken for this client's own.

        It can if the client wrote it here, or if it is from before a restart: it is older than this process, and the
        process that wrote it has ended.
        """
        with self._guard:
            if held := self._held.get(event.author.session):
                return held[0] == client
            if datetime.fromisoformat(event.time) > self._opened or not (lock := self._try_lock(event.author.session)):
                return False
            _drop(lock)
            return True

    def close(self) -> None:
        with self._guard:
            for _, lock in self._held.values():
                if lock:
                    _drop(lock)
            self._held.clear()

    def _try_lock(self, session: str) -> "BaseFileLock | None":
        from filelock import FileLock

        lock = FileLock(self._folder / sha256(session.encode()).hexdigest()[:32], timeout=0, thread_local=False)
        try:
            lock.acquire()
        except OSError:  # filelock's Timeout is one.
            return None
        return lock


def _drop(lock: "BaseFileLock") -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
