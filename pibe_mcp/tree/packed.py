"""A whole tree as flat arrays in preorder, so that any subtree is one slice and opening parses no node."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Ids
from pibe_mcp.tree.node import DIGEST_SIZE, Node
from pibe_mcp.tree.patch import NOWHERE, ROOT, Shape
from pibe_mcp.tree.statistics import Statistics

# `span` counts the rows of a subtree, `own` the images that the cluster itself lists.
ROW = np.dtype(
    [(column, "<i8") for column in ("id", "parent", "span", "count", "own", "cover")]
    + [("pinned", "?"), ("digest", f"V{DIGEST_SIZE}")]
)


class Packed:
    def __init__(
        self, rows: NDArray[Any], images: Ids, bonds: Ids, names: Mapping[int, str], known: Mapping[int, Statistics]
    ) -> None:
        self.rows, self.images, self.bonds, self.names, self.known = rows, images, bonds, names, known
        self._starts = np.cumsum(rows["own"]) - rows["own"]
        self._row_of = np.full(rows["id"].max(initial=0) + 1, NOWHERE, np.int32)
        self._row_of[rows["id"]] = np.arange(len(rows))
        self.leaf_of = np.full(images.max(initial=0) + 1, NOWHERE, np.int64)
        self.leaf_of[images] = np.repeat(rows["id"], rows["own"])
        self._nodes: dict[int, Node] = {}

    @staticmethod
    def nothing() -> "Packed":
        return Packed(np.zeros(0, ROW), np.zeros(0, np.int64), np.zeros(0, np.int64), {}, {})

    def find(self, cluster: int) -> Node | None:
        if node := self._nodes.get(cluster):
            return node
        row = int(self._row_of[cluster]) if 0 <= cluster < len(self._row_of) else NOWHERE
        if row == NOWHERE:
            return None
        _, parent, span, count, own, cover, pinned, digest = self.rows[row].item()
        children, counts, digests, child = [], [], [], row + 1
        while child < row + span:
            identity, _, width, its_count, _, _, _, its_digest = self.rows[child].item()
            children.append(identity)
            counts.append(its_count)
            digests.append(its_digest)
            child += width
        listed = slice(self._starts[row], self._starts[row] + own)
        bonds = tuple(self.bonds[listed].tolist())
        images = tuple(self.images[listed].tolist())
        shape = Shape(parent, images, self.names.get(cluster), pinned, cover, bonds if any(bonds) else ())
        node = Node(cluster, shape, tuple(children), count, digest, tuple(counts), b"".join(digests))
        return self._nodes.setdefault(cluster, node)

    def extent(self, cluster: int) -> tuple[slice, slice]:
        """A subtree's rows, and its stretch of `images`."""
        row = int(self._row_of[cluster])
        start = int(self._starts[row])
        return slice(row, row + self.rows["span"][row]), slice(start, start + self.rows["count"][row])

    def merged(self, changed: Mapping[int, Node | None], names: Mapping[int, str], *, same_space: bool) -> "Packed":
        """These arrays with the changed nodes written in. Unchanged subtrees are copied as slices."""
        rows: list[NDArray[Any]] = []
        images: list[Ids] = []
        bonds: list[Ids] = []
        self._write(ROOT, changed, rows, images, bonds)
        known = {cluster: value for cluster, value in self.known.items() if same_space and cluster not in changed}
        table = np.frombuffer(b"".join(part.tobytes() for part in rows), ROW)
        return Packed(table, np.concatenate(images), np.concatenate(bonds), names, known)

    def _write(
        self,
        cluster: int,
        changed: Mapping[int, Node | None],
        rows: list[NDArray[Any]],
        images: list[Ids],
        bonds: list[Ids],
    ) -> int:
        """Add a subtree to the three lists. Returns its span."""
        node = changed.get(cluster)
        if node is None:
            subtree, stretch = self.extent(cluster)
            rows.append(self.rows[subtree])
            images.append(self.images[stretch])
            bonds.append(self.bonds[stretch])
            return len(rows[-1])
        shape, own, place = node.shape, len(node.shape.images), len(rows)
        rows.append(self.rows)
        images.append(np.array(shape.images, np.int64))
        bonds.append(np.array(shape.bonds or (0,) * own, np.int64))
        span = 1 + sum(self._write(child, changed, rows, images, bonds) for child in node.children)
        row = (cluster, shape.parent, span, node.count, own, shape.cover, shape.pinned, node.digest)
        rows[place] = np.array([row], ROW)
        return span
