"""`where` in a call."""

import asyncio

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.conditions import meeting
from pibe_mcp.collection.where import Where
from pibe_mcp.service.call import Call
from pibe_mcp.tree.tree import Tree


async def matching(call: Call, tree: Tree, where: Where, images: Ids) -> Ids:
    """Those of the images that meet every condition, in their order."""
    call.named_files |= where.names_files
    if where.added_after:
        images = images[~(await call.view(where.added_after)).tree.present(images)]
    images, call.undated = await asyncio.to_thread(meeting, call.collection.visible, tree, where, images)
    return images
