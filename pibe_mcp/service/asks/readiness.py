"""How far a new collection has got."""

import asyncio

from pibe_mcp.results.page import Readiness
from pibe_mcp.service.arguments import Arguments
from pibe_mcp.service.call import Call


async def readiness(call: Call, _: Arguments) -> Readiness:
    return await asyncio.to_thread(_readiness, call)


def _readiness(call: Call) -> Readiness:
    collection = call.collection
    in_use = collection.spaces.model_of(call.head.tree.space_id).descriptor
    return Readiness(
        scanned_once=collection.scanned_once,
        awaits_model=collection.settings.descriptor == "semantic" and in_use == "color",
    )
