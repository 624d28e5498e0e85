"""Local re-clustering: a new subtree under one cluster, around what the user has pinned there."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.tree.clusterers import Branch
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.geometry import CHUNK, metric
from pibe_mcp.tree.patch import Shape
from pibe_mcp.tree.tree import Tree


@dataclass
class Contents:
    """What lies under a cluster, as re-clustering sees it.

    `kept` are the outermost clusters that must stay whole: albums, and unnamed clusters that the user pinned by moving,
    splitting or giving them a cover. `loose` are the images outside those, each with its bond (see `Shape`).
    `scaffold` are the other clusters, which PIBE made and may replace.
    """

    loose: dict[int, int] = field(default_factory=dict)
    scaffold: list[int] = field(default_factory=list)
    kept: list[int] = field(default_factory=list)

    @staticmethod
    def of(tree: Tree, cluster: int, keeps: Callable[[Shape], bool] = lambda shape: shape.kept) -> "Contents":
        found, pending = Contents(tree[cluster].shape.held()), list(tree[cluster].children)
        while pending:
            node = tree[pending.pop()]
            if keeps(node.shape):
                found.kept.append(node.id)
            else:
                found.scaffold.append(node.id)
                found.loose.update(node.shape.held())
                pending.extend(node.children)
        return found

    @staticmethod
    def outside_albums(tree: Tree, cluster: int) -> "Contents":
        return Contents.of(tree, cluster, lambda shape: shape.name is not None)


class Units:
    """Images as the clusterer sees them: each bond is a single point, at its centroid."""

    def __init__(self, tree: Tree, held: dict[int, int], weights_of: int | None) -> None:
        self.tree, self.weights_of = tree, weights_of
        bonds = defaultdict(list)
        for image, bond in sorted(held.items()):
            bonds[bond].append(image)
        self.singles = as_ids(bonds.pop(0, ()))
        self.groups = [as_ids(group) for group in bonds.values()]
        if len(self.groups) == 1 and not len(self.singles):
            self.singles = self.groups.pop()
        centroids = [self.scaled(group).mean(axis=0, keepdims=True) for group in self.groups]
        self.points = (
            np.concatenate([self.scaled(self.singles), *centroids]) if centroids else self.scaled(self.singles)
        )

    def scaled(self, images: Ids) -> np.ndarray[tuple[int, ...], np.dtype[np.float32]]:
        vectors = self.tree.space.vectors(images)
        points = vectors.astype(np.float32)
        if self.weights_of is not None:
            for start in range(0, len(points), CHUNK):
                points[start : start + CHUNK] = metric(self.tree, self.weights_of).scale(vectors[start : start + CHUNK])
        return points

    def parts(self, rows: Ids) -> list[Ids]:
        """The images behind some points: the unbound ones together, then each bond."""
        bound = rows >= len(self.singles)
        parts = [self.singles[rows[~bound]], *(self.groups[row - len(self.singles)] for row in rows[bound])]
        return [part for part in parts if len(part)]

    def grow(self, seed: int) -> Branch:
        clusterer = self.tree.space.clusterer

        def inside(images: Ids) -> Branch:
            return _mapped(clusterer.grow(self.scaled(images), seed), lambda rows: images[rows])

        def expand(rows: Ids) -> Branch:
            parts = self.parts(rows)
            if sum(map(len, parts)) <= clusterer.leaf_size:
                return np.concatenate([rows[:0], *parts])
            return inside(parts[0]) if len(parts) == 1 else [inside(part) for part in parts]

        return _mapped(clusterer.grow(self.points, seed), expand)


def _mapped(branch: Branch, leaf: Callable[[Ids], Branch]) -> Branch:
    return [_mapped(child, leaf) for child in branch] if isinstance(branch, list) else leaf(branch)


def recluster(draft: Draft, cluster: int, *, weighted: bool = True) -> list[int]:
    """Replace a cluster's subtree, by its own weights or by weights of 1. Returns the kept clusters met on the way."""
    tree = draft.tree
    contents = Contents.of(tree, cluster)
    shapes: dict[int, Shape | None] = dict.fromkeys(contents.scaffold)
    branch: Branch = []
    if contents.loose:
        branch = Units(tree, contents.loose, cluster if weighted else None).grow(draft.seed)
    if contents.kept and not isinstance(branch, list):
        branch = [branch]
    pending = [(cluster, tree[cluster].shape, branch)]
    while pending:
        identity, shape, branch = pending.pop()
        if isinstance(branch, list):
            shapes[identity] = shape.holding({})
            pending += reversed([(draft.new_id(), Shape(identity), below) for below in branch])
        else:
            shapes[identity] = shape.holding({image: contents.loose[image] for image in branch.tolist()})
    draft.set(shapes | {kept: tree[kept].shape._replace(parent=cluster) for kept in contents.kept})
    parents = {kept: _new_parent(tree, draft.tree, kept, cluster) for kept in contents.kept}
    draft.set({kept: tree[kept].shape._replace(parent=new) for kept, new in parents.items() if new != cluster})
    return contents.kept


def _new_parent(old: Tree, new: Tree, kept: int, scope: int) -> int:
    """A kept cluster follows its neighbours: it goes under the deepest new cluster that holds most of them."""
    parent = old[kept].shape.parent
    if parent == scope:
        return scope
    neighbours = [new.path(new.leaf_of(image)) for image in sorted(Contents.of(old, parent).loose)[:64]]
    ancestors = [c for path in neighbours for c in path[path.index(scope) : -1]]
    return max((c for c in set(ancestors) if 2 * ancestors.count(c) > len(neighbours)), default=scope)


def rebuild(draft: Draft, cluster: int) -> None:
    """The default tree, with all weights 1, here and inside every kept cluster below."""
    for kept in sorted(recluster(draft, cluster, weighted=False)):
        rebuild(draft, kept)
