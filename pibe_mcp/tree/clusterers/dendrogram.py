"""Ward's binary hierarchy of points, and the choice of which of its nodes are worth showing."""

import heapq
import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.tree.clusterers import Points, Rows
from pibe_mcp.tree.clusterers.grid import chunks, on_grid
from pibe_mcp.tree.clusterers.linkage import link

RESOLUTION = 4
"""A merge that costs less than this for each image is lost in the grid's rounding."""
LONGEST = 3.0
"""The cap on a node's lifetime, so that a run of copies does not outshine the subject that holds it."""
KEEP_WHOLE = 0.6
"""A node gives way to its parts only if this share of their lifetime is still more than its own."""


class Dendrogram:
    """Nodes are numbered from the distinct points up to `root`, and each holds a run of one order of the rows."""

    def __init__(self, points: Points, rng: np.random.Generator) -> None:
        grid = on_grid(points)
        # Equal rows are linked as one, or their ties would take a round each. Hashes sort far faster than rows.
        salt = rng.integers(2**63, size=grid.shape[1])
        hashes = np.concatenate([grid[part] @ salt for part in chunks(len(grid))])
        _, firsts, owners, counts = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
        grid = grid[firsts]
        merges = link(grid, counts, rng)

        self._distinct = len(grid)
        self.root = 2 * len(grid) - 2
        # Memory views give plain numbers quickly, in a fifth of the memory of lists.
        self._left, self._right = left, right = merges.pairs[:, 0].data, merges.pairs[:, 1].data
        self._costs = np.concatenate([np.zeros(len(grid)), merges.costs]).data
        self._sizes = sizes = np.resize(counts, self.root + 1).data
        for merge in range(len(left)):
            sizes[len(grid) + merge] = sizes[left[merge]] + sizes[right[merge]]
        self._starts = starts = np.zeros(self.root + 1, np.int64).data
        for merge in reversed(range(len(left))):
            starts[left[merge]] = start = starts[len(grid) + merge]
            starts[right[merge]] = start + sizes[left[merge]]
        self._order = np.argsort(np.asarray(starts)[owners], kind="stable")

    def rows(self, node: int) -> Rows:
        return self._order[self._starts[node] : self._starts[node] + self._sizes[node]]

    def size(self, node: int) -> int:
        return self._sizes[node]

    def holds(self, node: int, other: int) -> bool:
        return 0 <= self._starts[other] - self._starts[node] <= self._sizes[node] - self._sizes[other]

    def in_order(self, nodes: Iterable[int]) -> list[int]:
        return sorted(nodes, key=self._starts.__getitem__)

    def scatter(self, node: int) -> float:
        """The sum of squared distances from the node's centroid, which is the cost of all merges in it."""
        first = self._starts[node]
        return float(self._spent[first + self._sizes[node] - 1] - self._spent[first])

    @cached_property
    def _spent(self) -> NDArray[np.float64]:
        """A running total of costs along the order of the rows. A merge counts where its right child starts."""
        costs = np.zeros(len(self._order))
        costs[np.asarray(self._starts)[np.asarray(self._right)]] = self._costs[self._distinct :]
        return np.cumsum(costs)

    def children(self, node: int) -> tuple[int, int]:
        return self._left[node - self._distinct], self._right[node - self._distinct]

    def resolved(self, node: int) -> bool:
        """Whether the grid was fine enough to show how the node divides."""
        return node >= self._distinct and (node == self.root or self._costs[node] > RESOLUTION * self._sizes[node])

    def cut(self, node: int, parts: int) -> list[int]:
        """Up to `parts` nodes that cover `node`, left by undoing its dearest merges."""
        opened = self._dearest(node, parts - 1)
        below = [child for parent in opened for child in self.children(parent) if child not in opened]
        return self.in_order(below or [node])

    def lasting(self, node: int, fewest: int, most: int, leaf_size: int) -> list[int]:
        """The nodes, between two cuts, that cover a resolved `node` and last longest for their images.

        A node's lifetime is the log of its parent's cost over its own: long for a natural group, and near 0 for
        an arbitrary part of one. A cut at one height would divide large groups before it parted small ones.
        """
        allowed = self._dearest(node, most - 1)
        forced = allowed[: fewest - 1]

        def best(node: int, above: float) -> tuple[float, list[int]]:
            size, cost = self._sizes[node], self._costs[node] + 1
            whole = size * min(LONGEST, math.log(above / cost)), [node]
            if node not in allowed:
                return whole
            children = self.children(node)
            # What fits in a leaf is not divided just to shed a few strays.
            if size <= leaf_size and min(self._sizes[child] for child in children) < leaf_size // 6:
                return whole
            (one, ones), (other, others) = (best(child, cost) for child in children)
            return (one + other, ones + others) if node in forced or KEEP_WHOLE * (one + other) > whole[0] else whole

        return best(node, self._costs[node] + 1)[1]

    def _dearest(self, node: int, count: int) -> list[int]:
        """Up to `count` resolved merges from `node` down, the dearest first."""
        merges: list[int] = []
        heap = [(0.0, node)] if self.resolved(node) else []
        while heap and len(merges) < count:
            merges.append(heapq.heappop(heap)[1])
            for child in filter(self.resolved, self.children(merges[-1])):
                heapq.heappush(heap, (-self._costs[child], child))
        return merges
