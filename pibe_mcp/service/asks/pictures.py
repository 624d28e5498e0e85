"""Pictures as data, since a chat's frame can load no address."""

import asyncio
import base64
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from pydantic import Field

from pibe_mcp.collection.collection import Collection
from pibe_mcp.pictures import thumbnails
from pibe_mcp.results.page import Jpegs
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.service.arguments import Arguments
from pibe_mcp.service.asks import ImageRef
from pibe_mcp.service.call import Call

# Some hosts refuse a result of more than a megabyte. This many thumbnails in base64 stay under that.
BATCH = 40
# So does a sheet that comes with this many characters of thumbnails.
SENT_AHEAD = 850_000


class PicturesWanted(Arguments):
    images: list[ImageRef] = Field([], max_length=BATCH)
    side: Literal[320, 800, 1_280, 2_048] = 320


async def pictures(call: Call, args: PicturesWanted) -> Jpegs:
    return Jpegs(pictures=await asyncio.to_thread(_encoded, call.collection, args.images, args.side))


def _encoded(collection: Collection, images: Sequence[str], side: int) -> dict[str, str]:
    jpegs = collection.pictures.fetch([int(ref[1:]) for ref in images], side)
    return {f"i{image}": base64.b64encode(jpeg).decode() for image, jpeg in jpegs.items()}


def first_screen(collection: Collection, tiles: Sequence[ShownTile], height: int) -> dict[str, str]:
    """The thumbnails that are in view at once, so that the page paints a sheet whole, after one round trip."""
    in_view = [tile for tile in tiles if tile.box[1] < height]
    images = [tile.image for tile in in_view if tile.image] + [ref for tile in in_view for ref in tile.members or ()]
    encoded = _encoded(collection, images[: 2 * BATCH], thumbnails.SIDE)
    found = [ref for ref in images if ref in encoded]
    sizes = accumulate(len(encoded[ref]) for ref in found)
    return {ref: encoded[ref] for ref, size in zip(found, sizes, strict=True) if size <= SENT_AHEAD}
