"""Whether a patch that was made for one version of the tree means the same in another."""

from collections.abc import Callable, Iterable

import numpy as np

from pibe_mcp import limits
from pibe_mcp.arrays import as_ids
from pibe_mcp.text import folded
from pibe_mcp.tree.albums import each_spelt, namesake, refiled
from pibe_mcp.tree.annotations import clusters_among, entries, images_among, keys_of
from pibe_mcp.tree.draft import is_husk
from pibe_mcp.tree.patch import NOWHERE, ROOT, Patch
from pibe_mcp.tree.tree import Misfit, Tree


def conflicts(
    then: Tree, now: Tree, patch: Patch, read: Iterable[int] = (), fold: Callable[[str], str] = folded
) -> list[int]:
    """The clusters that stand in the way. With none, the patch's clusters can be applied to `now` as they are."""
    if then.digest == now.digest:
        return []
    parents = {shape.parent for shape in patch.clusters.values() if shape} - {NOWHERE}
    whole = {*read, *(cluster for cluster, shape in patch.clusters.items() if shape is None)}
    found = {c for c in patch.clusters if then.shape(c) != now.shape(c)}
    found |= {c for c in whole if _digest(then, c) != _digest(now, c)}
    found |= {c for c in {*patch.clusters, *parents, *whole} if _lineage(then, c) != _lineage(now, c)}
    if found:
        return sorted(found)
    try:
        result = now.apply(patch)
    except Misfit:
        return sorted(c for c in {*patch.clusters, *parents} if _digest(then, c) != _digest(now, c))
    for cluster, shape in patch.clusters.items():
        if (old := now.shape(cluster)) and is_husk(result, old.parent):
            found.add(old.parent)
        other = namesake(result, shape.name, shape.parent, cluster, fold) if shape and shape.name else ROOT
        if then.names.get(other) != now.names.get(other):
            found.add(other)
    return sorted(found.union(too_deep(result, patch)))


def surprises(then: Tree, now: Tree, patch: Patch) -> tuple[list[int], list[int]]:
    """The images and the albums to which a patch that fits both trees would do something else in `now`."""
    if then.digest == now.digest:
        return [], []
    foreseen, result = then.apply(patch), now.apply(patch)
    planned, actual = refiled(then, foreseen, patch.clusters), refiled(now, result, patch.clusters)
    found = [np.setxor1d(planned.images, actual.images)]
    for tag, images in patch.untagged.items():
        found.append(np.setdiff1d(as_ids(images), now.tagged(tag)))
    for tag, spelling in each_spelt(patch.tagged, now.tags).items():
        gaining = as_ids(patch.tagged[tag])
        if spelling != tag and spelling in result.tags:
            found.append(now.tagged(spelling))
        found.append(gaining[np.isin(gaining, now.tagged(tag)) | ~result.present(gaining)])
    # An image that leaves the tree must leave every tag, also one that it was given meanwhile.
    listed = as_ids(image for shape in map(now.shape, patch.clusters) if shape for image in shape.images)
    found += map(as_ids, result.tags_among(listed[~result.present(listed)]).values())
    return np.unique(np.concatenate(found)).tolist(), sorted({*planned.albums} ^ {*actual.albums})


def annotated_since(then: Tree, now: Tree, patch: Patch) -> list[str]:
    """The keys of the patch's annotations whose text has changed, or whose image or album has gone."""
    keys = keys_of(patch.annotations)
    found = {
        key
        for kind, key, _ in entries(patch.annotations)
        if then.annotations.get(kind, key) != now.annotations.get(kind, key)
    }
    found |= {f"c{album}" for album in clusters_among(keys) if album in then.names and album not in now.names}
    images = as_ids(images_among(keys))
    found |= {f"i{image}" for image in images[then.present(images) & ~now.present(images)].tolist()}
    return sorted(found)


def too_deep(tree: Tree, patch: Patch) -> list[int]:
    """Kept clusters, at or below those of the patch, that lie past the limit on depth."""
    kept = {cluster for cluster, shape in patch.clusters.items() if shape and shape.kept}
    if not kept:
        return []
    pinned = tree.packed.rows["id"][tree.packed.rows["pinned"]].tolist()
    changed = (cluster for cluster, node in tree.changed.items() if node and node.shape.pinned)
    paths = (tree.path(cluster) for cluster in {*tree.names, *pinned, *changed} if tree.find(cluster))
    return [path[-1] for path in paths if len(path) > limits.DEPTH + 1 and kept.intersection(path)]


def _digest(tree: Tree, cluster: int) -> bytes | None:
    return node.digest if (node := tree.find(cluster)) else None


def _lineage(tree: Tree, cluster: int) -> list[tuple[int, bool]]:
    """Where a cluster is, and which of its ancestors are albums."""
    return [(c, c in tree.names) for c in tree.path(cluster)] if tree.find(cluster) else []
