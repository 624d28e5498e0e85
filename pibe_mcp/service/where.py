"""`where` in a call."""

import asyncio

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.conditions import meeting, places_called
from pibe_mcp.collection.where import Where
from pibe_mcp.errors import PibeError
from pibe_mcp.places.matching import Choice
from pibe_mcp.service.call import Call
from pibe_mcp.text import counted, listed, quoted
from pibe_mcp.tree.tree import Tree


async def matching(call: Call, tree: Tree, where: Where, images: Ids) -> Ids:
    """Those of the images that meet every condition, in their order."""
    call.named_files |= where.names_files
    if where.place:
        call.place = await _place_meant(call, where.place)
    if where.added_after:
        images = images[~(await call.view(where.added_after)).tree.present(images)]
    images, call.undated = await asyncio.to_thread(meeting, call.collection.visible, tree, where, images)
    return images


async def _place_meant(call: Call, name: str) -> Choice | None:
    found = await asyncio.to_thread(places_called, call.collection.visible, name)
    if len(found) > 1:
        choices = [f"{quoted(choice.label)} ({counted(len(images), 'image')})" for choice, images in found]
        raise PibeError(
            f"Several places here are called {quoted(name, 80)}: {listed(choices, 20)}.",
            "Give one of these as `place`.",
            "ambiguous",
        )
    return found[0][0] if found else None
