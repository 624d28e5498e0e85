"""Trees small enough to check by hand. Image n is the point (n, 0), and a leaf holds at most four images."""

import numpy as np

from pibe_mcp.tree.distances import distance_named
from pibe_mcp.tree.draft import Draft, difference
from pibe_mcp.tree.patch import Patch, Shape
from pibe_mcp.tree.space import VectorSpace
from pibe_mcp.tree.tree import Tree


class AtWidestGaps:
    leaf_size = 4

    def split(self, points, parts, seed):
        rows = np.argsort(points[:, 0])
        return np.split(rows, np.sort(np.argsort(-np.diff(points[rows, 0]), kind="stable")[: parts - 1]) + 1)

    def grow(self, points, seed):
        def branch(rows):
            if len(rows) <= self.leaf_size:
                return rows
            return [branch(rows[part]) for part in self.split(points[rows], 2, seed)]

        return branch(np.arange(len(points)))


def _points(images):
    return np.stack([images, np.zeros_like(images)], axis=1).astype(np.int16)


SPACE = VectorSpace(_points, distance_named("euclidean"), AtWidestGaps(), floor=1.0)


def tree():
    """
    c0 ─ c1 "A" ─ c2 [10, 11]
       │        └ c3 [20, 21]
       ├ c4 ─ c5 [50, 51]
       │    └ c6 "B" [60, 61]
       └ c7 [90, 91]
    """
    shapes = {
        1: Shape(0, name="A"),
        2: Shape(1, (10, 11)),
        3: Shape(1, (20, 21)),
        4: Shape(0),
        5: Shape(4, (50, 51)),
        6: Shape(4, (60, 61), "B"),
        7: Shape(0, (90, 91)),
    }
    return Tree.empty(lambda _: SPACE).apply(Patch(shapes))


def edited(base, action, *arguments, **options):
    """The draft after one action. Its new clusters get ids that no other edit uses."""
    draft = Draft(base, 100 + max(node.id for node in base.walk()))
    action(draft, *arguments, **options)
    return draft


def inverse(draft):
    return difference(draft.tree, draft.base, draft.touched)


def albums(tree):
    """Each album's own images, by its names from the root down."""
    found = {}
    for node in tree.walk():
        if path := "/".join(tree.names[above] for above in tree.path(node.id) if above in tree.names):
            found.setdefault(path, set()).update(node.shape.images)
    return found
