"""Progress notifications, for a client that sent a progress token. The SDK sends nothing to any other.

MCP wants `progress` to grow with each notification, while work goes in stages that each count from 0 and may have no
count at all. So `progress` is the seconds spent, `total` is such that their ratio is the share of the stage that is
done, and the message has the stage and its counts.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mcp.server.session import ServerSession

from pibe_mcp.presenter.common import how_far
from pibe_mcp.progress import Progress

EVERY_SECONDS = 1


class _Notifier:
    def __init__(self, session: ServerSession) -> None:
        self._session, self._loop = session, asyncio.get_running_loop()
        self._latest = "working", 0, 0
        self._new_stage = asyncio.Event()

    def report(self, stage: str, done: int, total: int) -> None:
        """From any thread."""
        earlier, self._latest = self._latest, (stage, done, total)
        if stage != earlier[0]:
            self._loop.call_soon_threadsafe(self._new_stage.set)

    async def send(self) -> None:
        """At each new stage and every second, also for a call that reports nothing: hosts then keep waiting."""
        began, seconds = self._loop.time(), 0.0
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(EVERY_SECONDS):
                    await self._new_stage.wait()
            self._new_stage.clear()
            stage, done, total = self._latest
            # A coarse clock may not have moved.
            seconds = round(max(self._loop.time() - began, seconds + 0.001), 3)
            whole = round(seconds * total / done, 3) if 0 < done <= total else None
            await self._session.report_progress(seconds, whole, how_far(stage, done, total))


@contextmanager
def notifying(session: ServerSession) -> Iterator[Progress]:
    notifier = _Notifier(session)
    sending = asyncio.create_task(notifier.send())
    # A client that has gone away can't be notified, and that is no fault of the call.
    sending.add_done_callback(lambda task: task.cancelled() or task.exception())
    try:
        yield notifier.report
    finally:
        # It is not awaited. A call cancelled during that wait would raise this task's CancelledError, which the SDK
        # does not know as its own, and takes for the end of the server.
        sending.cancel()
