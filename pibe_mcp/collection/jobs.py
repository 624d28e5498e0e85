"""Calls that outlast a client's patience go on as jobs, and `status` reports on them."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from pibe_mcp.errors import PibeError
from pibe_mcp.progress import Progress, silent

T = TypeVar("T")
REMEMBERED = 10


@dataclass
class Job:
    tool: str
    # Who else is told of its progress.
    listener: Progress = silent
    # The key of the caller that started it in order to watch it.
    owner: str | None = None
    number: int = 0
    task: asyncio.Task[Any] | None = None
    done: int = 0
    total: int = 0
    # Why it must stop. Work in a thread can't be cancelled, so it learns of this when it next reports progress.
    stop: str = ""
    # What was out of sight when it ended. Its result may be shown only while that stays the same.
    privacy: object = None

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.stop:
            raise PibeError(self.stop, "Call it again.", "stopped")
        self.done, self.total = done, total
        self.listener(stage, done, total)

    def cancel(self) -> None:
        self.stop = self.stop or "It was cancelled."
        if self.task:
            self.task.cancel()


class Jobs:
    def __init__(self) -> None:
        self.recent: list[Job] = []
        self._count = 0

    def start(self, job: Job, work: Coroutine[Any, Any, Any]) -> None:
        job.task = asyncio.create_task(work)
        self._remember(job)

    async def run(self, job: Job, work: Coroutine[Any, Any, T], patience: float) -> T | None:
        """None if it goes on as a job."""
        task = asyncio.create_task(work)
        job.task = task
        try:
            await asyncio.wait([task], timeout=patience)
        except asyncio.CancelledError:
            job.cancel()
            # One that reports progress writes files, and the user should learn that it did not finish.
            if job.total:
                self._remember(job)
            raise
        if task.done():
            return task.result()
        self._remember(job)
        return None

    def _remember(self, job: Job) -> None:
        self._count = job.number = self._count + 1
        finished = [other for other in self.recent if other.task and other.task.done()]
        self.recent = [other for other in self.recent if other not in finished[:-REMEMBERED]] + [job]

    async def close(self) -> None:
        for job in self.recent:
            job.cancel()
        await asyncio.gather(*(job.task for job in self.recent if job.task), return_exceptions=True)
