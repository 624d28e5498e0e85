"""History as CSV, or as JSON Lines that another collection can replay. Excluded images are left out of both."""

import asyncio
import json
from typing import Any, TextIO

from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.collection import Collection
from pibe_mcp.exchange.table_out import write_csv
from pibe_mcp.log.events import EventText, stored_form
from pibe_mcp.service.auditing.listing import event_facts
from pibe_mcp.storage import FORMAT

COLUMNS = ("event", "time", "kind", "who", "via", "session", "summary", "reason", "target", "name", "digest", "hash")
# The fields of a step that each collection works out for itself.
LOCAL = {"space", "exact", "heirs"}


async def write_history(collection: Collection, last: int, stream: TextIO, *, as_csv: bool) -> int:
    excluded, table = set(collection.guard.sight.images.tolist()), []

    def write_line(row: EventText, facts: dict[str, Any]) -> None:
        if facts["kind"] == "change":
            facts |= _portable(collection.visible, row, excluded)
        stream.write(json.dumps({"format": FORMAT, **facts}) + "\n")

    async for row in collection.store.rows(1, last):
        facts = {**event_facts(row.parsed_header()), "hash": row.hash}
        if as_csv:
            table.append([facts[column] for column in COLUMNS])
        else:
            await asyncio.to_thread(write_line, row, facts)
    if as_csv:
        await asyncio.to_thread(write_csv, table, COLUMNS, stream)
    return last


def _portable(visible: Visible, row: EventText, excluded: set[int]) -> dict[str, Any]:
    """The intent, with the content hash of each image that it speaks of."""
    named: set[int] = set()

    def shown(images: list[int]) -> list[int]:
        named.update(images := [image for image in images if image not in excluded])
        return images

    stored = [stored_form(step.with_images(shown)) for step in row.parsed_intent().steps]
    steps = [{field: value for field, value in step.items() if field not in LOCAL} for step in stored]
    return {"intent": {"steps": steps}, "images": {image: stamp[0] for image, stamp in visible.stamps(named).items()}}
