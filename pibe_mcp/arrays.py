"""Names for the array types that pass between packages."""

from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[np.int64]
Images: TypeAlias = Iterable[int] | Ids
Floats: TypeAlias = NDArray[np.floating[Any]]
Floats32: TypeAlias = NDArray[np.float32]
Vectors: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Scalar = TypeVar("Scalar", bound=np.generic)


def as_ids(values: Iterable[int]) -> Ids:
    return np.fromiter(values, np.int64)


def in_chunks(rows: NDArray[Scalar], size: int) -> list[NDArray[Scalar]]:
    """Views, of which only the last can be shorter than `size`."""
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def evenly(total: int, wanted: int) -> Ids:
    """At most `wanted` positions, spaced evenly over `range(total)`."""
    wanted = min(wanted, total)
    return (np.arange(wanted) * 2 + 1) * total // max(2 * wanted, 1)
