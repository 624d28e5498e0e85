"""The default clusterer: Ward's dendrogram, of which the most lasting nodes become clusters."""

import numpy as np

from pibe_mcp.tree.clusterers import Branch, Points, Rows
from pibe_mcp.tree.clusterers.dendrogram import Dendrogram
from pibe_mcp.tree.clusterers.even import grow_evenly, identical, levels, top_up

FAN_OUT = 16
PER_CHILD = (60, 6)
"""A cluster has between one child for this many images, and one for that many."""
SPARE_LEVELS = 7
"""How much deeper than an evenly split tree a branch may go."""
TOP_SHARE = 1 / 8
"""The most of the whole scatter that one cluster at the top may hold, unless it is tight."""
TIGHT = 0.5
"""A cluster is one tight subject if its scatter for each image is at most this share of the whole's."""
VERSION = 2
"""Raise it with any change to the trees that `Ward` gives, and keep the old rule for the spaces that name it."""


class Ward:
    """Leaves of at most 24 images, and up to 16 children a cluster or 24 at the top, at a cost near n log n."""

    leaf_size = 24

    def __init__(self, version: int = VERSION) -> None:
        """Version 1 does not balance the top."""
        self.version = version

    def grow(self, points: Points, seed: int) -> Branch:
        rng = np.random.default_rng(seed)

        def start(rows: Rows, room: int) -> Branch:
            if len(rows) <= self.leaf_size or identical(points, rows):
                return grow_evenly(rows, self.leaf_size, FAN_OUT)
            is_top = len(rows) == len(points)
            tree = Dendrogram(points if is_top else points[rows], rng)

            def branch(node: int, room: int) -> Branch:
                members = rows[tree.rows(node)]
                if len(members) <= self.leaf_size or room <= levels(len(members), self.leaf_size, FAN_OUT):
                    return grow_evenly(members, self.leaf_size, FAN_OUT)
                if not tree.resolved(node):
                    # These lie very close together, and get a finer grid of their own.
                    return start(np.sort(members), room)
                return [branch(child, room - 1) for child in self._lasting(tree, node)]

            if not is_top or self.version == 1:
                return branch(tree.root, room)
            return [
                [branch(child, room - 2) for child in children] if children else branch(node, room - 1)
                for node, children in self._balanced(tree)
            ]

        return start(np.arange(len(points)), levels(len(points), self.leaf_size, FAN_OUT) + SPARE_LEVELS)

    def split(self, points: Points, parts: int, seed: int) -> list[Rows]:
        if len(points) <= parts:
            return list(np.arange(len(points))[:, None])
        tree = Dendrogram(points, np.random.default_rng(seed))
        return top_up([np.sort(tree.rows(node)) for node in tree.cut(tree.root, parts)], parts)

    def _lasting(self, tree: Dendrogram, node: int) -> list[int]:
        fewest = max(2, min(FAN_OUT // 2, tree.size(node) // PER_CHILD[0]))
        most = min(FAN_OUT, tree.size(node) // PER_CHILD[1])
        return tree.lasting(node, fewest, most, self.leaf_size)

    def _balanced(self, tree: Dendrogram) -> list[tuple[int, list[int]]]:
        """The nodes at the top. One that is part of a halved node comes with its children.

        Distinct subjects part first, which leaves all that is less distinct in one large node. Such a node is halved,
        and its halves share out the children that it would have had, so that no cluster below it is lost.
        """
        top: dict[int, list[int]] = {node: [] for node in self._lasting(tree, tree.root)}
        while len(top) < FAN_OUT + FAN_OUT // 2 and (crowded := [node for node in top if self._crowded(tree, node)]):
            node = max(crowded, key=tree.scatter)
            children = top.pop(node) or self._lasting(tree, node)
            for half in tree.children(node):
                top[half] = [child for child in children if child != half and tree.holds(half, child)]
        return [(node, top[node]) for node in tree.in_order(top)]

    def _crowded(self, tree: Dendrogram, node: int) -> bool:
        if tree.size(node) <= 2 * self.leaf_size or not tree.resolved(node):
            return False
        share = tree.scatter(node) / tree.scatter(tree.root)
        return share > TOP_SHARE and share > TIGHT * tree.size(node) / tree.size(tree.root)
