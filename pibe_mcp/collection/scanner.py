"""Who is scanning a collection, across processes, and a server's own scan in a child process.

A scan runs apart from the server, at low priority, so that it competes neither for its interpreter nor for its cores.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pibe_mcp.collection.baselines import Baselines
from pibe_mcp.collection.folder import SCAN_LOCK
from pibe_mcp.progress import Progress

if TYPE_CHECKING:
    from filelock import BaseFileLock

STARTING = {"stage": "starting", "done": 0, "total": 0, "rate": 0}


class Scanner:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._request, self._restart, self._state = (folder / f".scan.{name}" for name in ("again", "restart", "json"))
        self._child: asyncio.Task[None] | None = None
        # The exit status of this process's last scan.
        self.failure = 0
        self.baselines = Baselines()

    def _try_lock(self) -> "BaseFileLock | None":
        from filelock import FileLock, Timeout

        lock = FileLock(self._folder / SCAN_LOCK, timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            return None
        return lock

    def request(self, *, urgent: bool = False) -> None:
        """Ask whoever scans to look again: once the files are read or, if urgent, after the current batch."""
        self._request.touch()
        if urgent:
            self._restart.touch()

    def requested(self) -> bool:
        return self._request.exists()

    def asked_to_restart(self) -> bool:
        return self._restart.exists()

    def take_request(self) -> bool:
        asked = self.requested() or self.asked_to_restart()
        self._restart.unlink(missing_ok=True)
        self._request.unlink(missing_ok=True)
        return asked

    @asynccontextmanager
    async def turn(self, progress: Progress) -> AsyncIterator[Progress]:
        """Hold the right to scan, and share the progress. While waiting for it, pass on the other scan's."""
        self.request()
        while not (lock := self._try_lock()):
            if other := self._shared():
                progress(f"another process is {other['stage']}", other["done"], other["total"])
            await asyncio.sleep(0.1)
        self.request()
        began: dict[str, float] = {}

        def report(stage: str, done: int, total: int) -> None:
            if not done or stage not in began:
                began[stage] = time.monotonic()
            rate = done / max(time.monotonic() - began[stage], 1e-3)
            with suppress(OSError):
                partial = self._state.with_suffix(".partial")
                partial.write_text(json.dumps({"stage": stage, "done": done, "total": total, "rate": rate}))
                os.replace(partial, self._state)
            progress(stage, done, total)

        try:
            yield report
        finally:
            with suppress(OSError):
                self._state.unlink()
            lock.release()

    def _shared(self) -> dict[str, Any] | None:
        try:
            return dict(json.loads(self._state.read_text()))
        except (OSError, ValueError):
            return None

    def progress(self) -> dict[str, Any] | None:
        """None when nobody is scanning. A killed scan leaves its state behind, but not its lock."""
        if state := self._shared():
            with suppress(OSError):
                if not (lock := self._try_lock()):
                    return state
                lock.release()
        return STARTING if self._child and not self._child.done() else None

    def start(self, module: str, prepare: Callable[[], Awaitable[None]], *, urgent: bool = False) -> asyncio.Task[None]:
        """Prepare, and run a module that scans, unless it runs already."""
        self.request(urgent=urgent)
        if self._child is None or self._child.done():
            self._child = asyncio.create_task(self._supervise(module, prepare))
        return self._child

    async def _supervise(self, module: str, prepare: Callable[[], Awaitable[None]]) -> None:
        await prepare()
        while True:
            command = [sys.executable, "-P", "-m", module, str(self._folder)]
            child = await asyncio.create_subprocess_exec(*command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
            try:
                self.failure = await child.wait()
            finally:
                with suppress(ProcessLookupError):
                    child.kill()
                await child.wait()
            if self.failure or not self.requested():
                return

    async def close(self) -> None:
        if self._child:
            self._child.cancel()
            await asyncio.gather(self._child, return_exceptions=True)
