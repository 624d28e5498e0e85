"""Clusterers turn points into a hierarchy of row numbers. For one seed, the result never varies."""

from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.int64]
Points: TypeAlias = NDArray[np.float32]
Branch: TypeAlias = "Rows | list[Branch]"
"""A leaf's row numbers, or two or more children."""


class Clusterer(Protocol):
    """Points have shape (n, d) and any overall scale, and are already scaled by the cluster's weights."""

    leaf_size: int

    def grow(self, points: Points, seed: int) -> Branch:
        """The whole hierarchy over the rows: a leaf if there are at most `leaf_size`."""

    def split(self, points: Points, parts: int, seed: int) -> list[Rows]:
        """Exactly min(parts, n) parts, none of them empty."""
