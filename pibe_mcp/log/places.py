"""An image's place, which is its album and tags, and how one event changed the places of images."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pibe_mcp.arrays import as_ids
from pibe_mcp.tree.albums import caseless
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


class Place(NamedTuple):
    """Tags go by their caseless names. The default is the place of a photo that has not been scanned yet."""

    album: int = ROOT
    tags: frozenset[str] = frozenset()


def places_in(tree: Tree, images: Collection[int]) -> dict[int, Place]:
    """The places of those images that the tree holds."""
    held = as_ids(images)
    held = held[tree.present(held)]
    tags = defaultdict(set)
    for name, tagged in tree.tags_among(held).items():
        for image in tagged:
            tags[image].add(caseless(name))
    albums = zip(held.tolist(), tree.albums_of(held).tolist(), strict=True)
    return {image: Place(album, frozenset(tags.get(image, ()))) for image, album in albums}


@dataclass
class Moves:
    """`albums` has each image's album before and after. `tags` has, for each tag, whether each image had it."""

    albums: dict[int, tuple[int, int]] = field(default_factory=dict)
    tags: dict[str, dict[int, bool]] = field(default_factory=dict)

    @staticmethod
    def of(change: Change) -> "Moves":
        images = change.refiled.images
        albums = zip(change.before.albums_of(images).tolist(), change.after.albums_of(images).tolist(), strict=True)
        moves = Moves(dict(zip(images.tolist(), albums, strict=True)))
        for had, tags in ((True, change.inverse.tagged), (False, change.inverse.untagged)):
            for name, tagged in tags.items():
                changed = moves.tags.setdefault(caseless(name), {})
                for image in tagged:
                    # An image that lost "Sea" and gained "sea" has kept its tag.
                    if changed.pop(image, None) is None:
                        changed[image] = had
        return moves

    def add(self, places: Mapping[int, tuple[Place, Place]]) -> None:
        """Take in images' places before and after."""
        for image, (before, after) in places.items():
            if before.album != after.album:
                self.albums[image] = before.album, after.album
            for tag in before.tags ^ after.tags:
                self.tags.setdefault(tag, {})[image] = tag in before.tags

    def images(self) -> set[int]:
        return set(self.albums).union(*self.tags.values())

    def only(self, images: Collection[int]) -> "Moves":
        return Moves(
            {image: both for image, both in self.albums.items() if image in images},
            {tag: {i: had for i, had in changed.items() if i in images} for tag, changed in self.tags.items()},
        )
