"""A tree as its user thinks of it: each image in one album, and each album with a name and a heading.

An album is a named cluster. An image's album is the nearest one above it, and an album's heading is the nearest one
above that. The root stands for "no album".
"""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.text import folded
from pibe_mcp.tree.patch import ROOT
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


def album_names(tree: Tree, cluster: int) -> list[str]:
    return [tree.names[album] for album in album_path(tree, cluster)]


def caseless(name: str) -> str:
    """What makes two stored names the same. Old events run again by this, so it never changes.

    New names are compared by `folded`, which also overlooks kinds of space and invisible characters.
    """
    return normalize("NFC", name).strip().casefold()


def spelt(name: str, known: Collection[str]) -> str:
    """The known name that a user means: the very same, else in another case, else one that looks the same."""
    return each_spelt([name], known)[name]


def each_spelt(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for fold in (str, caseless, folded):
        if left := [name for name in names if name not in found]:
            first = {fold(other): other for other in reversed(list(known))}
            found |= {name: first[fold(name)] for name in left if fold(name) in first}
    return {name: found.get(name, name) for name in names}


def tag_spellings(tree: Tree) -> dict[str, str]:
    """Each tag as the tree spells it, by its caseless name."""
    return {caseless(tag): tag for tag in tree.tags}


def namesake(tree: Tree, name: str, under: int, cluster: int = ROOT, fold: Callable[[str], str] = folded) -> int:
    """An album of this name under the same heading, other than `cluster`. With none, the root, which is 0."""
    heading, same = tree.album_of(under), tree.names.called(name, fold)
    # Thousands of headings may each have an album of one name.
    if len(same) > tree[heading].count:
        same = same.intersection(node.id for node in tree.walk(heading))
    beside = (other for other in same if other != cluster and tree.album_of(tree[other].shape.parent) == heading)
    return min(beside, default=ROOT)


def album_called(tree: Tree, name: str, under: int) -> int:
    """`namesake`, but of two albums that look the same, the one that is spelt so."""
    return namesake(tree, name, under, fold=caseless) or namesake(tree, name, under)


def album_at_path(tree: Tree, names: list[str]) -> int | None:
    same_name = sorted(tree.names.called(names[-1], str))
    return next((album for album in same_name if album_names(tree, album) == names), None)


def counterpart(then: Tree, album: int, now: Tree) -> int | None:
    """An album of one tree in another: itself, or the one at its path, as when a preview was amended."""
    if album == ROOT or album in now.names:
        return album
    return album_at_path(now, album_names(then, album)) if album in then.names else None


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
