"""One cluster of one version of the tree."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import numpy as np

from pibe_mcp.tree.patch import Shape

DIGEST_SIZE = 16


@dataclass(slots=True, eq=False)
class Node:
    """Versions of the tree share a node for as long as nothing changes at or below it, and `memo` with it."""

    id: int
    shape: Shape
    children: tuple[int, ...]
    count: int
    digest: bytes
    # The children's counts and their digests, end to end, so that a change to one need not visit thousands of others.
    counts: tuple[int, ...] = ()
    digests: bytes = b""
    memo: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def after(
        old: "Node | None", cluster: int, shape: Shape, lost: Iterable[int] = (), renewed: Iterable["Node"] = ()
    ) -> "Node":
        """A cluster's next version. `renewed` are its new children, and new versions of those that it had."""
        children, counts = (list(old.children), list(old.counts)) if old else ([], [])
        digests = bytearray(old.digests if old else b"")
        for child in lost:
            at = bisect_left(children, child)
            del children[at], counts[at], digests[at * DIGEST_SIZE : (at + 1) * DIGEST_SIZE]
        for node in renewed:
            at = bisect_left(children, node.id)
            end = at + 1 if children[at : at + 1] == [node.id] else at
            children[at:end], counts[at:end] = [node.id], [node.count]
            digests[at * DIGEST_SIZE : end * DIGEST_SIZE] = node.digest
        name = (shape.name or "").encode()
        sizes = (len(name), len(shape.images), len(shape.bonds))
        numbers = np.array((cluster, shape.pinned, shape.cover, *sizes, *shape.images, *shape.bonds), "<i8")
        digest = sha256(numbers.tobytes() + name + digests).digest()[:DIGEST_SIZE]
        count = len(shape.images) + sum(counts)
        return Node(cluster, shape, tuple(children), count, digest, tuple(counts), bytes(digests))
