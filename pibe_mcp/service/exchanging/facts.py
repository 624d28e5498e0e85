"""What every export says of an image, read from the catalog a chunk at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.records import Record
from pibe_mcp.places.gazetteer import places_at
from pibe_mcp.tree.texts import caption_of
from pibe_mcp.tree.tree import Tree

CHUNK = 5_000


class Facts(NamedTuple):
    record: Record
    tags: tuple[str, ...]
    caption: str | None
    place: str | None


def in_chunks(tree: Tree, images: Ids, read: Callable[[list[int]], dict[int, Record]]) -> Iterator[list[Facts]]:
    """In the order of `images`. One that has gone out of sight since is left out."""
    tags = _tags_by_image(tree)
    for start in range(0, len(images), CHUNK):
        some = images[start : start + CHUNK].tolist()
        found = read(some)
        records = [found[image] for image in some if image in found]
        places = _places(records)
        yield [
            Facts(
                record,
                tuple(tags.get(record.id, ())),
                caption_of(tree, record.id, record.metadata.caption),
                places.get(record.id),
            )
            for record in records
        ]


def _tags_by_image(tree: Tree) -> dict[int, list[str]]:
    tags = defaultdict(list)
    for name in sorted(tree.tags):
        for image in tree.tagged(name).tolist():
            tags[image].append(name)
    return tags


def _places(records: Sequence[Record]) -> dict[int, str]:
    """Town, region and country, as far as an image has them."""
    located = [record for record in records if record.metadata.latitude is not None]
    if not located:
        return {}
    coordinates = np.array([(each.metadata.latitude, each.metadata.longitude) for each in located], np.float64)
    places, numbers = places_at(coordinates)
    names = [", ".join(dict.fromkeys(area.name for area in place.areas)) for place in places]
    return {record.id: names[number] for record, number in zip(located, numbers.tolist(), strict=True) if names[number]}
