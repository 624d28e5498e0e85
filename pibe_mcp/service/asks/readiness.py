"""How far a new collection has got."""

import asyncio

from pibe_mcp.catalog.analyses import COLOR
from pibe_mcp.results.page import Readiness
from pibe_mcp.service.arguments import Arguments
from pibe_mcp.service.call import Call


async def readiness(call: Call, _: Arguments) -> Readiness:
    return await asyncio.to_thread(_readiness, call)


def _readiness(call: Call) -> Readiness:
    collection = call.collection
    model = collection.spaces.recipe(call.head.tree.space_id).model
    wants_model = collection.settings.descriptor == "semantic"
    return Readiness(
        scanned_once=collection.scanned_once,
        awaits_model=wants_model and (model == COLOR or collection.meaning.is_quick(model)),
        by_colour=model == COLOR,
    )
