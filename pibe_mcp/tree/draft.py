"""A change in the making: a tree that is edited step by step, and the patch that the steps add up to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from pibe_mcp.text import folded
from pibe_mcp.tree.patch import NOWHERE, ROOT, Patch, Shape
from pibe_mcp.tree.tree import Tree


class Draft:
    def __init__(self, base: Tree, first_id: int, seed: int = 0) -> None:
        self.base = self.tree = base
        self.first_id = self.next_id = first_id
        self.seed = seed
        self.touched: set[int] = set()
        # Clusters whose whole content the change relies on.
        self.read: set[int] = set()
        # The images that were moved on purpose, and not by re-clustering.
        self.moved: set[int] = set()
        self.notes: list[str] = []
        # How albums' names are compared, to refuse a second of the same name.
        self.fold: Callable[[str], str] = folded

    def new_id(self) -> int:
        self.next_id += 1
        return self.next_id - 1

    def apply(self, patch: Patch) -> None:
        self.tree = self.tree.apply(patch)
        self.touched.update(patch.clusters)

    def set(self, shapes: Mapping[int, Shape | None]) -> None:
        self.apply(Patch(dict(shapes)))

    def annotate(self, kind: str, texts: Mapping[str, str | None]) -> None:
        """None removes an annotation."""
        if texts:
            self.apply(Patch(annotations={kind: dict(texts)}))

    def patch(self) -> Patch:
        return difference(self.base, self.tree, self.touched)

    @contextmanager
    def stage(self) -> Iterator[None]:
        """Inside this, `touched` holds only what is touched inside it."""
        earlier, self.touched = self.touched, set()
        try:
            yield
        finally:
            earlier |= self.touched
            self.touched = earlier

    def attach(self, cluster: int, shape: Shape) -> None:
        """Put a new or existing cluster under `shape.parent`. A leaf that gains a child hands its images to another."""
        shapes, parent = {cluster: shape}, self.tree[shape.parent].shape
        if parent.images:
            shapes[self.new_id()] = Shape(shape.parent).holding(parent.held())
            shapes[shape.parent] = parent.holding({})
        before = self.tree.shape(cluster)
        self.set(shapes)
        if before:
            self.prune([before.parent])

    def take(self, images: Iterable[int], spare: int = ROOT) -> dict[int, int]:
        """Remove images from their leaves, and return their bonds."""
        shapes: dict[int, Shape] = {}
        taken = {}
        for leaf, leaving in self.by_leaf(images).items():
            held = self.tree[leaf].shape.held()
            taken.update({image: held.pop(image) for image in leaving})
            shapes[leaf] = self.tree[leaf].shape.holding(held)
        # Emptied leaves go in the same patch, which spares making them anew first.
        emptied = [c for c, shape in shapes.items() if c not in (ROOT, spare) and not (shape.images or shape.name)]
        self.set({**shapes, **dict.fromkeys(emptied)})
        self.prune({shapes[leaf].parent for leaf in emptied}, spare)
        return taken

    def bond(self, images: Iterable[int], bond: int) -> None:
        shapes = {}
        for leaf, bound in self.by_leaf(images).items():
            shape = self.tree[leaf].shape
            shapes[leaf] = shape.holding(shape.held() | dict.fromkeys(bound, bond))
        self.set(shapes)

    def prune(self, clusters: Iterable[int], spare: int = ROOT) -> None:
        """Delete those of these clusters that are unnamed and hold nothing, and then their parents likewise."""
        while empty := [c for c in clusters if c != spare and is_husk(self.tree, c)]:
            clusters = {self.tree[cluster].shape.parent for cluster in empty}
            self.set(dict.fromkeys(empty))

    def by_leaf(self, images: Iterable[int]) -> dict[int, list[int]]:
        leaves = defaultdict(list)
        for image in images:
            leaves[self.tree.leaf_of(image)].append(image)
        leaves.pop(NOWHERE, None)
        return leaves


def is_husk(tree: Tree, cluster: int) -> bool:
    """Whether a cluster is unnamed and holds nothing. No finished change leaves one behind."""
    node = tree.find(cluster)
    return bool(node and cluster != ROOT and not (node.children or node.count or node.shape.name))


def difference(old: Tree, new: Tree, clusters: Iterable[int]) -> Patch:
    """The patch from `old` to `new`, which differ in no other clusters than these."""
    tagged, untagged = {}, {}
    for name in sorted(old.tags.keys() | new.tags.keys()) if old.tags is not new.tags else ():
        if old.tags.get(name) is not new.tags.get(name):
            if gained := np.setdiff1d(new.tagged(name), old.tagged(name)).tolist():
                tagged[name] = gained
            if lost := np.setdiff1d(old.tagged(name), new.tagged(name)).tolist():
                untagged[name] = lost
    shapes = {cluster: shape for cluster in sorted(clusters) if (shape := new.shape(cluster)) != old.shape(cluster)}
    space = new.space_id if new.space_id != old.space_id else None
    return Patch(shapes, tagged, untagged, space, old.annotations.edits_to(new.annotations))
