"""Descent: images go from a target down to a leaf by local distance, passing albums by."""

from collections.abc import Mapping

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.geometry import distances, statistics
from pibe_mcp.tree.patch import Shape
from pibe_mcp.tree.recluster import recluster

# Each full leaf that is split adds a level. Past this depth, the levels above it are re-clustered too, to flatten them.
TOO_DEEP = 16


def place(draft: Draft, held: Mapping[int, int], target: int) -> None:
    """Add images that are in no leaf, with their bonds. A leaf that overflows is re-clustered."""
    tree = draft.tree
    shapes: dict[int, Shape] = {}
    pending = [(target, as_ids(sorted(held)))] if held else []
    while pending:
        cluster, images = pending.pop()
        node = tree[cluster]
        if options := [child for child in node.children if child not in tree.names]:
            gaps = [distances(tree, child, images, statistics(tree, child).centroid) for child in options]
            choices = np.argmin(gaps, axis=0)
            pending += [(options[choice], images[choices == choice]) for choice in np.unique(choices)[::-1]]
        else:
            leaf, shape = (draft.new_id(), Shape(cluster)) if node.children else (cluster, node.shape)
            shapes[leaf] = shape.holding(shape.held() | {image: held[image] for image in images.tolist()})
    if shapes:
        draft.set(shapes)
    for leaf, shape in shapes.items():
        if len(shape.images) > tree.space.clusterer.leaf_size and draft.tree.find(leaf):
            path = draft.tree.path(leaf)
            deep = len(path) - path.index(target) > TOO_DEEP
            near = path[-TOO_DEEP // 2 :] if deep else [leaf]
            recluster(draft, next((c for c in reversed(near) if draft.tree[c].shape.kept), near[0]))
