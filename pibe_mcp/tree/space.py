"""The three replaceable ingredients of a Browsing Tree."""

from collections.abc import Callable
from dataclasses import dataclass

from pibe_mcp.arrays import Ids, Vectors
from pibe_mcp.tree.clusterers import Clusterer
from pibe_mcp.tree.distances import Distance


@dataclass(frozen=True)
class VectorSpace:
    """An image's vector in a space never changes, so a stored intent can always be run again."""

    vectors: Callable[[Ids], Vectors]
    distance: Distance
    clusterer: Clusterer
    floor: float
    pins: bool = True
