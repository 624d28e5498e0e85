"""The order in which `browse` lists images: by date, or as a tag was given."""

from dataclasses import dataclass, field

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.dates import by_date
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.errors import PibeError
from pibe_mcp.service.arguments.browsing import Browse
from pibe_mcp.text import quoted
from pibe_mcp.tree.albums import spelt
from pibe_mcp.tree.texts import given_order
from pibe_mcp.tree.tree import Tree


@dataclass
class Ordered:
    images: Ids
    # How they are ordered, for the sheet's title. The trail keeps titles, so this holds nothing of a file's metadata.
    words: str
    # Each image's place in its tag, from 1. A filter does not change it.
    places: dict[int, int] = field(default_factory=dict)


def ordered_tag(tree: Tree, args: Browse) -> str | None:
    """The tag whose order a call shows, as the tree spells it."""
    tag = spelt(args.where.tag, tree.tags) if args.where and args.where.tag else None
    if tag and args.order != "date" and given_order(tree, tag) is not None:
        return tag
    if args.order != "given":
        return None
    if not tag:
        raise PibeError(
            "order=given shows a tag in its order, so it needs the tag.", 'Add where={"tag": NAME}.', "bad_argument"
        )
    raise PibeError(
        f"The tag {quoted(tag, 120)} has no order." if tag in tree.tags else f"There is no tag {quoted(tag, 120)}.",
        'Drop `order`, or first preview {"do": "order"} with the tag and its images. `status` lists the tags.',
        "not_found",
    )


def as_given(tree: Tree, tag: str, images: Ids) -> Ordered:
    """Images that only have a keyword of the tag's name are no part of its order. They come last, without a place."""
    order = given_order(tree, tag)
    assert order is not None
    places = {image: place for place, image in enumerate(order.tolist(), 1)}
    listed = np.concatenate([order[np.isin(order, images)], np.setdiff1d(images, order)])
    return Ordered(listed, f"in the order of {quoted(tag)}", places)


def as_taken(visible: Visible, images: Ids) -> Ordered:
    listed, undated = by_date(visible, images)
    return Ordered(listed, f"by date, {undated:,} undated last" if undated else "by date")
