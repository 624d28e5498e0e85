"""From clusters and images to tiles, and from many tiles to pages."""

from math import ceil

import numpy as np

from pibe_mcp import limits
from pibe_mcp.arrays import Ids, evenly
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.errors import PibeError
from pibe_mcp.grouping.group import Group
from pibe_mcp.ranking import spread
from pibe_mcp.service.call import Caller
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.sheets.tiles import MEMBERS
from pibe_mcp.tree.geometry import nearest, per_node, representative
from pibe_mcp.tree.tree import Tree

SAMPLE = 32


def _spanning(tree: Tree, sample: Ids, shown: int) -> tuple[int, ...]:
    """Members that cover a cluster. The most typical is passed over, since the representative looks like it."""
    order = sample[spread(tree.space.vectors(sample).astype(np.float32), MEMBERS + 1)].tolist()
    return tuple(image for image in order if image != shown)[-MEMBERS:]


@per_node
def spanning(tree: Tree, cluster: int) -> tuple[int, ...]:
    return _spanning(tree, tree.sample(cluster, SAMPLE), representative(tree, cluster)) if tree[cluster].count else ()


def cluster_tile(meaning: Meaning, tree: Tree, cluster: int, only: Ids | None = None) -> Tile:
    """With `only`, the tile shows and counts just those of its images."""
    count, name, guess = tree[cluster].count, tree.names.get(cluster), meaning.guess(tree, cluster)
    if only is None:
        return Tile(
            f"c{cluster}", representative(tree, cluster), count, spanning(tree, cluster), name=name, guess=guess
        )
    sample = only[evenly(len(only), SAMPLE)]
    shown = nearest(tree, cluster, sample)
    members, note = _spanning(tree, sample, shown), f"{len(only):,} of {count:,}"
    return Tile(f"c{cluster}", shown, len(only), members, name=name, guess=guess, note=note)


def group_tile(tree: Tree, group: Group, number: int) -> Tile:
    """Its cover is the most typical of a sample. Its ref is completed once the sheet has one."""
    sample = group.images[evenly(len(group.images), SAMPLE)]
    points = tree.space.vectors(sample).astype(np.float32)
    shown = int(sample[np.square(points - points.mean(axis=0)).sum(axis=1).argmin()])
    members = _spanning(tree, sample, shown)
    return Tile("s", shown, len(group.images), members, name=group.name, section=group.kind, group=number)


def image_tile(image: int, place: int | None = None) -> Tile:
    return Tile(f"i{image}", image, note=f"#{place}" if place else "", rank=place)


def tiles_allowed(caller: Caller, limit: int) -> int:
    if limit > (most := limits.PAGE_TILES if caller.canvas else limits.TILES):
        raise PibeError(
            f"A sheet holds at most {most} tiles, not {limit:,}.", "Lower `limit` and ask for further pages.", "limit"
        )
    return limit


def paged(total: int, limit: int, page: int) -> tuple[slice, int]:
    """One page's slice, and the number of pages."""
    pages = max(1, ceil(total / limit))
    if page > pages:
        raise PibeError(f"There is no page {page:,}: the last is {pages:,}.", "Ask for an earlier one.", "not_found")
    return slice((page - 1) * limit, page * limit), pages
