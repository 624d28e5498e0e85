"""All of a tag's images in their order, which the page rearranges and hands to `order`."""

import asyncio

from pibe_mcp import limits
from pibe_mcp.catalog.dates import by_date
from pibe_mcp.errors import PibeError
from pibe_mcp.results.page import TagOrder
from pibe_mcp.service.arguments import Arguments, Name
from pibe_mcp.service.call import Call
from pibe_mcp.text import quoted
from pibe_mcp.tree.albums import spelt
from pibe_mcp.tree.texts import given_order


class OrderWanted(Arguments):
    tag: Name


async def tag_order(call: Call, args: OrderWanted) -> TagOrder:
    """A tag that has no order yet is listed by date."""
    tree = (await call.view()).tree

    def listed() -> TagOrder:
        tag = spelt(args.tag, tree.tags)
        if not len(members := tree.tagged(tag)):
            raise PibeError(f"There is no tag {quoted(tag, 120)}.", "`status` lists the tags.", "not_found")
        if len(members) > limits.REFS:
            raise PibeError(f"An order holds at most {limits.REFS:,} images.", "Untag some first.", "limit")
        if (images := given_order(tree, tag)) is None:
            images, _ = by_date(call.collection.visible, members)
        return TagOrder(images=[f"i{image}" for image in images.tolist()])

    return await asyncio.to_thread(listed)
