"""`pibe backup`: a sound copy of a collection, or none."""

import asyncio
from pathlib import Path

from pibe_mcp.collection.backup import copy_collection
from pibe_mcp.collection.collection import Collection
from pibe_mcp.results.exchanging import BackedUp
from pibe_mcp.service.exchanging.export import check_destination
from pibe_mcp.text import printable


async def backup(collection: Collection, destination: Path) -> BackedUp:
    await asyncio.to_thread(check_destination, collection, destination)
    await asyncio.to_thread(collection.soundness.check_vectors, collection.timeline.head.tree, thoroughly=True)
    await asyncio.to_thread(copy_collection, collection, destination)
    return BackedUp(path=printable(str(destination)))
