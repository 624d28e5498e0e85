"""Stored vectors as points on the unit sphere, where every query is a direction."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Ids

Floats: TypeAlias = NDArray[np.float32]

CHUNK = 256
"""Rows that fit the processor's cache as float32."""


def at_most(count: int, rows: NDArray[Any]) -> NDArray[Any]:
    """A sample that is the same every time, in the rows' order."""
    if len(rows) <= count:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))]


class Features:
    """Reads `vectors` (N, D): int8 directions, or int16 histograms. A row of zeros is an image with no vector yet."""

    def __init__(self, vectors: NDArray[np.integer[Any]]) -> None:
        # A memmap's own indexing is slow, and a plain view of it is not.
        self.vectors = np.asarray(vectors)
        self.histograms = vectors.dtype == np.int16

    def of(self, rows: NDArray[Any]) -> Floats:
        values, lengths = self._unscaled(rows)
        values /= lengths[:, None]
        return values

    def sample(self, count: int) -> tuple[Ids, Floats]:
        drawn = at_most(count, np.arange(len(self.vectors)))
        ids = drawn[self.vectors[drawn].any(axis=1)]
        if 2 * len(ids) < len(drawn):
            # A scan has so far filled rows here and there, and it takes a pass over them all to find enough.
            ids = at_most(count, np.flatnonzero(self.vectors.any(axis=1)))
        return ids, self.of(self.vectors[ids])

    def scores(self, ids: Ids, direction: Floats) -> Floats:
        scores = np.empty(len(ids), np.float32)
        for start in range(0, len(ids), CHUNK):
            values, lengths = self._unscaled(self.vectors[ids[start : start + CHUNK]])
            # Unlike a matrix product, this gives equal rows equal scores wherever they stand.
            scores[start : start + CHUNK] = np.einsum("ij,j->i", values, direction) / lengths
        return scores

    def _unscaled(self, rows: NDArray[Any]) -> tuple[Floats, Floats]:
        values = rows.astype(np.float32)
        if self.histograms:
            # Hellinger's distance: one dominant colour no longer drowns the others.
            np.sqrt(values, out=values)
        return values, np.sqrt(np.maximum(np.einsum("ij,ij->i", values, values), 1e-20))
