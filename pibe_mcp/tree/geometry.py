"""What a cluster's vectors say: statistics, local distance and representative. Each is derived on first use."""

import heapq
from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

import numpy as np

from pibe_mcp.arrays import Floats, Ids
from pibe_mcp.tree.distances import Metric
from pibe_mcp.tree.statistics import Statistics
from pibe_mcp.tree.tree import Tree

T = TypeVar("T")

# Above this size, statistics are merged from the children's, and snapshots store them.
LARGE = 256
# Eq. 3 is exact up to this size. Larger clusters search a shortlist.
EXACT = 4_096
SHORTLIST = 256
CHUNK = 8_192


def per_node(derive: Callable[[Tree, int], T]) -> Callable[[Tree, int], T]:
    """Remember a result on its node: it then holds until something changes at or below that cluster."""

    @wraps(derive)
    def remembered(tree: Tree, cluster: int) -> T:
        memo = tree[cluster].memo
        if derive.__name__ not in memo:
            memo[derive.__name__] = derive(tree, cluster)
        return cast(T, memo[derive.__name__])

    return remembered


@per_node
def statistics(tree: Tree, cluster: int) -> Statistics:
    node = tree[cluster]
    if cluster not in tree.changed and cluster in tree.packed.known:
        return tree.packed.known[cluster]
    if node.children and node.count > LARGE:
        return Statistics.merge([statistics(tree, child) for child in node.children])
    return Statistics.of(tree.space.vectors(tree.members(cluster)))


@per_node
def metric(tree: Tree, cluster: int) -> Metric:
    space = tree.space
    return space.distance.fit(statistics(tree, cluster), lambda: space.vectors(tree.sample(cluster, 512)), space.floor)


def distances(tree: Tree, cluster: int, images: Ids, point: Floats) -> Floats:
    """From each image to a point, by the cluster's local distance."""
    local = metric(tree, cluster)
    if len(images) <= CHUNK:
        return local.between(tree.space.vectors(images), point)
    chunks = np.split(images, range(CHUNK, len(images), CHUNK))
    return np.concatenate([local.between(tree.space.vectors(chunk), point) for chunk in chunks])


def nearest(tree: Tree, cluster: int, images: Ids) -> int:
    """The one of these images nearest the centroid. Ties, up to rounding, go to the lowest id."""
    gaps = distances(tree, cluster, images, statistics(tree, cluster).centroid)
    return int(images[gaps <= gaps.min() * (1 + 1e-9) + 1e-9].min())  # Eq. 3


@per_node
def representative(tree: Tree, cluster: int) -> int:
    """The cover if it is a member, else Eq. 3. An empty cluster has none: 0."""
    node = tree[cluster]
    if node.count == 0:
        return 0
    if tree.holds(node.shape.cover, cluster):
        return node.shape.cover
    return nearest(tree, cluster, tree.members(cluster) if node.count <= EXACT else _shortlist(tree, cluster))


def _shortlist(tree: Tree, cluster: int) -> Ids:
    """Members of the sub-clusters whose centroids are nearest this one's, found best first, and an even sample."""
    local, centroid = metric(tree, cluster), statistics(tree, cluster).centroid
    frontier, found, size = [(0.0, cluster)], [tree.sample(cluster, 32)], 0
    while frontier and size < SHORTLIST:
        node = tree[heapq.heappop(frontier)[1]]
        if node.count <= LARGE or not node.children:
            found.append(tree.members(node.id))
            size += node.count
            continue
        gaps = local.between(np.array([statistics(tree, child).centroid for child in node.children]), centroid)
        # These children go ahead of all that waits, so the search goes down first and costs only the tree's depth.
        frontier = [(gap + float(gaps.max()) + 1, other) for gap, other in frontier]
        for gap, child in zip(gaps.tolist(), node.children, strict=True):
            heapq.heappush(frontier, (gap, child))
    return np.concatenate(found)
