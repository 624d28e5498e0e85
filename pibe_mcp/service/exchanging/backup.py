"""`pibe backup`: a sound copy of a collection, or none."""

import asyncio
from pathlib import Path

from pibe_mcp.collection.backup import copy_collection
from pibe_mcp.service.call import Call
from pibe_mcp.service.exchanging.export import check_destination
from pibe_mcp.service.reply import Reply
from pibe_mcp.text import printable, quoted


async def backup(call: Call, destination: Path) -> Reply:
    collection = call.collection
    await asyncio.to_thread(check_destination, call, destination)
    await asyncio.to_thread(collection.soundness.check_vectors, collection.timeline.head.tree, thoroughly=True)
    await asyncio.to_thread(copy_collection, collection, destination)
    return Reply(
        f"Backed up to {quoted(str(destination))}. It is a collection: open it with --collection.",
        {"path": printable(str(destination))},
    )
