"""Where an image belongs that is not new to the user: its exclusion was lifted, or it was parted from another.

`log/past.py` follows the place of one that is away.
"""

import asyncio
from collections import defaultdict

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.log.past import Past, ever_excluded
from pibe_mcp.log.places import Place, places_in
from pibe_mcp.tree.albums import tag_spellings
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

Grouped = tuple[dict[int, list[int]], dict[str, list[int]]]


async def by_album_and_tag(collection: Collection, tree: Tree, images: Ids) -> Grouped:
    """These images by the album that they go to, which for a new photo is the root, and by tag."""
    if not len(images):
        return {}, {}
    head, arriving = collection.timeline.head.seq, images.tolist()
    origins = {pair[0]: pair[1] for pair in collection.catalog.scan_state.load().parted}
    returning = (await ever_excluded(collection.store, head)).intersection([*arriving, *origins.values()])
    if not returning and not origins:
        return {ROOT: arriving}, {}
    places, spellings = await asyncio.to_thread(places_in, tree, list(origins.values())), tag_spellings(tree)
    if returning:
        past = await Past.of(collection.timeline, 1, head, returning)
        places, spellings = {**past.excluded, **places}, past.spellings | spellings
    inherited = {image: places[origin] for image, origin in origins.items() if origin in places}
    return await asyncio.to_thread(_grouped, inherited | places, spellings, tree, arriving)


def _grouped(places: dict[int, Place], spellings: dict[str, str], tree: Tree, images: list[int]) -> Grouped:
    by_album, by_tag = defaultdict(list), defaultdict(list)
    for image in images:
        album, tags = places.get(image, Place())
        by_album[album if album in tree.names else ROOT].append(image)
        for tag in sorted(tags):
            by_tag[spellings[tag]].append(image)
    return dict(by_album), dict(by_tag)
