"""What albums are learnt from: a bounded sample of the tree's images, as unit points."""

from collections.abc import Sequence

import numpy as np

from pibe_mcp.arrays import Floats32, Ids, as_ids, evenly, in_chunks
from pibe_mcp.tree.tree import Tree

CHUNK = 8_192


def unit_points(tree: Tree, images: Ids) -> Floats32:
    """The images' points in the tree's space, which every collection has, whatever its vectors are."""
    vectors = tree.space.vectors(images)
    points = vectors.astype(np.float32)
    if vectors.dtype == np.int16:
        # Histograms. The roots give Hellinger's distance, in which one dominant colour does not drown the others.
        np.sqrt(points, out=points)
    points /= np.sqrt(np.einsum("ij,ij->i", points, points)).clip(1e-9)[:, None]
    return points


def in_parts(images: Ids) -> list[Ids]:
    """Few enough at a time to hold their unit points in memory."""
    return in_chunks(images, CHUNK)


def sample_of(images: Ids, most: int) -> Ids:
    return images[evenly(len(images), most)]


def sample_of_each(groups: Sequence[Ids], most: int) -> list[Ids]:
    """About `most` images in all. Small groups stay whole, and the large ones share the rest equally."""
    share, room, left = most, most, len(groups)
    for size in sorted(map(len, groups)):
        if size > (share := max(room // left, 1)):
            break
        room, left = room - size, left - 1
    return [sample_of(group, share) if left else group for group in groups]


def numbered(albums: Sequence[int], of_images: Ids) -> Ids:
    """The place in `albums` of each image's album, or -1."""
    places = {album: place for place, album in enumerate(albums)}
    known, inverse = np.unique(of_images, return_inverse=True)
    return as_ids(places.get(album, -1) for album in known.tolist())[inverse]


def by_album(tree: Tree, images: Ids) -> dict[int, Ids]:
    """The images of each album that has any of them. The root has those that are in none."""
    albums = tree.albums_of(images)
    order = np.argsort(albums, kind="stable")
    found, starts = np.unique(albums[order], return_index=True)
    return dict(zip(found.tolist(), np.split(images[order], starts[1:]), strict=False))
