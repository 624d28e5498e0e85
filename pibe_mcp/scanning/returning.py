"""Where an image belongs when its exclusion is lifted. `log/past.py` follows its place while it is away."""

import asyncio
from collections import defaultdict

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.log.past import Past, ever_excluded
from pibe_mcp.log.places import Place
from pibe_mcp.tree.albums import tag_spellings
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

Grouped = tuple[dict[int, list[int]], dict[str, list[int]]]


async def by_album_and_tag(collection: Collection, tree: Tree, images: Ids) -> Grouped:
    """These images by the album that they go to, which for a new photo is the root, and by tag."""
    if not len(images):
        return {}, {}
    head, arriving = collection.timeline.head.seq, images.tolist()
    if not (returning := (await ever_excluded(collection.store, head)).intersection(arriving)):
        return {ROOT: arriving}, {}
    past = await Past.of(collection.timeline, 1, head, returning)
    return await asyncio.to_thread(_grouped, past, tree, arriving)


def _grouped(past: Past, tree: Tree, images: list[int]) -> Grouped:
    by_album, by_tag = defaultdict(list), defaultdict(list)
    spellings = past.spellings | tag_spellings(tree)
    for image in images:
        album, tags = past.excluded.get(image, Place())
        by_album[album if album in tree.names else ROOT].append(image)
        for tag in sorted(tags):
            by_tag[spellings[tag]].append(image)
    return dict(by_album), dict(by_tag)
