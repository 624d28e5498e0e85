"""What every export says of an image, read from the catalog a chunk at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.records import Record
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.places.gazetteer import places_at
from pibe_mcp.tree.texts import caption_of
from pibe_mcp.tree.tree import Tree

# Larger chunks are slower: their records live long enough for the garbage collector to go over them again and again.
CHUNK = 200


class Facts(NamedTuple):
    record: Record
    tags: tuple[str, ...]
    caption: str | None


def in_chunks(tree: Tree, images: Ids, read: Callable[[list[int]], dict[int, Record]]) -> Iterator[list[Facts]]:
    """In the order of `images`. One that has gone out of sight since is left out."""
    tags = _tags_by_image(tree)
    for start in range(0, len(images), CHUNK):
        some = images[start : start + CHUNK].tolist()
        found = read(some)
        records = [found[image] for image in some if image in found]
        yield [
            Facts(record, tuple(tags.get(record.id, ())), caption_of(tree, record.id, record.metadata.caption))
            for record in records
        ]


def _tags_by_image(tree: Tree) -> dict[int, list[str]]:
    tags = defaultdict(list)
    for name in sorted(tree.tags):
        for image in tree.tagged(name).tolist():
            tags[image].append(name)
    return tags


def places_of(visible: Visible, images: Ids) -> dict[int, str]:
    """Town, region and country, as far as an image has them. Looking all up at once is many times quicker."""
    located, coordinates = visible.locations()
    if not (wanted := np.isin(located, images)).any():
        return {}
    places, numbers = places_at(coordinates[wanted])
    names = [", ".join(dict.fromkeys(area.name for area in place.areas)) for place in places]
    pairs = zip(located[wanted].tolist(), numbers.tolist(), strict=True)
    return {image: names[number] for image, number in pairs if names[number]}
