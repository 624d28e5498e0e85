"""Long writes that stop when their call does. They report progress for every item, and that report may raise."""

import asyncio
import io
import threading
from collections.abc import Callable
from typing import TextIO, TypeVar

from pibe_mcp.exchange.manifest import ItemProgress
from pibe_mcp.progress import Progress

T = TypeVar("T")


async def in_thread(report: Progress, stage: str, work: Callable[[ItemProgress], T]) -> T:
    """If the call is cancelled, the work stops at its next report, and has cleaned up before this returns."""
    cancelled = threading.Event()

    def progress(done: int, total: int) -> None:
        if cancelled.is_set():
            raise asyncio.CancelledError
        report(stage, done, total)

    task = asyncio.create_task(asyncio.to_thread(work, progress))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        cancelled.set()
        await asyncio.gather(task, return_exceptions=True)
        raise


class Reporting(io.TextIOBase):
    """A stream that reports each write as progress. Every text format writes a row or an event at a time."""

    def __init__(self, stream: TextIO, total: int, progress: ItemProgress) -> None:
        self._stream, self._total, self._progress, self._done = stream, total, progress, 0

    def write(self, text: str) -> int:
        self._done = min(self._done + 1, self._total)
        self._progress(self._done, self._total)
        return self._stream.write(text)
