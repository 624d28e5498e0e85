"""Stored vectors as points on the unit sphere, where every query is a direction."""

from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Ids, in_chunks
from pibe_mcp.cores import side_by_side

Floats: TypeAlias = NDArray[np.float32]

CHUNK = 2560
"""How many rows one thread scores at a time."""
DIGITS = 3
"""So many int8 rows hold a direction as exactly as float32 does."""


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
        """Unlike a matrix product, this gives equal rows equal scores wherever they stand."""
        if not len(ids):
            return np.zeros(0, np.float32)
        score = partial(self._by_floats, direction) if self.histograms else partial(_by_integers, *_digits(direction))
        scores = side_by_side(lambda some: score(self.vectors.take(some, axis=0)), in_chunks(ids, CHUNK))
        return np.concatenate(scores, dtype=np.float32)

    def _by_floats(self, direction: Floats, rows: NDArray[Any]) -> Floats:
        values, lengths = self._unscaled(rows)
        return np.asarray(np.einsum("ij,j->i", values, direction) / lengths)

    def _unscaled(self, rows: NDArray[Any]) -> tuple[Floats, Floats]:
        values = rows.astype(np.float32)
        if self.histograms:
            # Hellinger's distance: one dominant colour no longer drowns the others.
            np.sqrt(values, out=values)
        return values, np.sqrt(np.maximum(np.einsum("ij,ij->i", values, values), 1e-20))


def as_int8(direction: NDArray[np.floating[Any]]) -> tuple[NDArray[np.int8], float]:
    """As one int8 row, and the value of one step."""
    step = float(np.abs(direction).max()) / 127 or 1.0
    return np.rint(direction[None] / step).astype(np.int8), step


def _digits(direction: Floats) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
    """Int8 rows (DIGITS, D) and their steps (DIGITS, 1). Each row holds what those before it have left."""
    rows, steps, rest = [], [], direction.astype(np.float64)
    for _ in range(DIGITS):
        row, step = as_int8(rest)
        rest -= row[0] * step
        rows.append(row)
        steps.append([step])
    return np.concatenate(rows), np.array(steps)


def _by_integers(digits: NDArray[np.int8], steps: NDArray[np.float64], rows: NDArray[np.int8]) -> NDArray[np.float64]:
    """Several times as fast as converting the rows to floats."""
    import simsimd

    products = np.asarray(simsimd.cdist(digits, rows, "dot")) * steps
    return np.asarray(products.sum(axis=0) / np.sqrt(np.maximum(np.asarray(simsimd.dot(rows, rows)), 1)))
