"""Downloads of the page's own exports.

A browser saves to the disk only what it navigates to, and sends no token then. So the page, with its token, first
asks for an address that works once, and soon.
"""

import asyncio
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from starlette.responses import StreamingResponse

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.download import Stamps, check_unchanged, file_chunks, zip_chunks
from pibe_mcp.service.asks.exporting import downloadable
from pibe_mcp.service.dispatch import OVERTAKEN, WATCH_SECONDS
from pibe_mcp.web.guard import DOWNLOADS

TICKET_SECONDS = 60


class Downloads:
    def __init__(self, collection: Collection, key: str) -> None:
        self._collection, self._key = collection, key
        # The job of each ticket, and when it runs out.
        self._tickets: dict[str, tuple[str, float]] = {}

    async def address(self, job: str) -> str:
        await asyncio.to_thread(self._checked, job)
        ticket, now = secrets.token_urlsafe(), time.monotonic()
        self._tickets = {other: held for other, held in self._tickets.items() if held[1] > now}
        self._tickets[ticket] = job, now + TICKET_SECONDS
        return DOWNLOADS + ticket

    async def response(self, ticket: str) -> StreamingResponse:
        job, end = self._tickets.pop(ticket, ("", 0))
        if end < time.monotonic():
            raise PibeError("This address has been used, or has run out.", "Press Download again.", "not_found")
        sight = self._collection.guard.sight
        path, stamps = await asyncio.to_thread(self._checked, job)
        if str(path) in stamps:
            name, chunks = path.name, file_chunks(str(path), stamps)
        else:
            name, chunks = f"{path.name}.zip", zip_chunks(path, stamps)
        headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
        return StreamingResponse(self._watched(chunks, sight), headers=headers, media_type="application/octet-stream")

    def _checked(self, job: str) -> tuple[Path, Stamps]:
        exported = downloadable(self._collection, self._key, job)
        stamps = exported.stamps or {}
        check_unchanged(stamps)
        return Path(exported.path or ""), stamps

    def _watched(self, chunks: Iterator[bytes], sight: object) -> Iterator[bytes]:
        """An error cuts the connection, so that the browser does not keep half a download as a whole one."""
        guard, next_look = self._collection.guard, 0.0
        for chunk in chunks:
            if time.monotonic() >= next_look:
                guard.refresh()
                next_look = time.monotonic() + WATCH_SECONDS
            if guard.sight is not sight:
                raise PibeError(OVERTAKEN, "Export again.", "stopped")
            yield chunk
