"""A tree as its user thinks of it: each image in one album, and each album with a name and a heading.

An album is a named cluster. An image's album is the nearest one above it, and an album's heading is the nearest one
above that. The root stands for "no album".
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.text import folded
from pibe_mcp.tree.tree import Tree


class Album(NamedTuple):
    name: str
    heading: int


class Refiled(NamedTuple):
    """The images that are in another album, and the albums that are new, gone, renamed or under another heading."""

    images: Ids
    albums: list[int]


def album_at(tree: Tree, cluster: int) -> Album | None:
    if cluster not in tree.names:
        return None
    return Album(tree.names[cluster], tree.album_of(tree[cluster].shape.parent))


def album_path(tree: Tree, cluster: int) -> list[int]:
    return [above for above in tree.path(cluster) if above in tree.names]


def tag_spellings(tree: Tree) -> dict[str, str]:
    """Tags are the same whatever their case. This gives each as the tree spells it, by its folded name."""
    return {folded(tag): tag for tag in tree.tags}


def refiled(old: Tree, new: Tree, clusters: Iterable[int]) -> Refiled:
    """Compare two trees that differ only in these clusters. An image that only one of them holds does not count.

    It visits those clusters, and below them only what changed album with them.
    """
    if not old.names and not new.names:
        return Refiled(as_ids(()), [])
    changed = set(clusters)
    images: list[int] = []
    albums = set(changed)
    carried: list[int] = []
    for cluster in changed:
        if node := old.find(cluster):
            images += node.shape.images
            if new.find(cluster) and old.album_of(cluster) != new.album_of(cluster):
                carried += node.children
    while carried:
        cluster = carried.pop()
        if cluster in old.names:
            albums.add(cluster)
        elif cluster not in changed:
            images += old[cluster].shape.images
            carried += old[cluster].children
    both = np.sort(as_ids(images))
    both = both[new.present(both)]
    return Refiled(
        both[old.albums_of(both) != new.albums_of(both)],
        sorted(album for album in albums if album_at(old, album) != album_at(new, album)),
    )
