"""Which country a point is in. The nearest town would not tell: at a border it is often on the other side."""

import numpy as np

from pibe_mcp.arrays import Floats, Ids, Mask
from pibe_mcp.places.sphere import batches

NOWHERE = -1


class Borders:
    """Outlines, which are close on land and reach far out to sea. None crosses the date line."""

    def __init__(self, edges: Floats, outlines: Ids) -> None:
        """An edge is its southern and its northern end, [n, 4]. `outlines` numbers each one's outline, in order."""
        self._edges, self._outlines = edges, outlines
        self._south, self._north = edges[:, 0].copy(), edges[:, 2].copy()
        starts, longitudes = np.flatnonzero(np.diff(outlines, prepend=NOWHERE)), edges[:, 1::2]
        self._west = np.minimum.reduceat(longitudes, starts).min(axis=1)
        self._east = np.maximum.reduceat(longitudes, starts).max(axis=1)

    def outlines_at(self, coordinates: Floats) -> Ids:
        """A point is inside an outline if a line due east from it crosses an odd number of its edges."""
        found = np.full(len(coordinates), NOWHERE)
        for rows in batches(coordinates, 1):
            latitude, longitude = coordinates[rows, :1], coordinates[rows, 1:]
            near = np.flatnonzero((self._south <= latitude.max()) & (self._north > latitude.min()))
            is_around = (self._west <= longitude.max()) & (self._east >= longitude.min())
            near = near[is_around[self._outlines[near]]]
            if not len(near):
                continue
            y1, x1, y2, x2 = self._edges[near].T
            crosses = (y1 <= latitude) & (latitude < y2) & (longitude < x1 + (latitude - y1) * (x2 - x1) / (y2 - y1))
            outlines, starts = np.unique(self._outlines[near], return_index=True)
            inside = np.logical_xor.reduceat(crosses, starts, axis=1)
            found[rows] = np.where(inside.any(axis=1), outlines[inside.argmax(axis=1)], NOWHERE)
        return found


def near_land(land: np.ndarray[tuple[int, ...], np.dtype[np.uint8]], coordinates: Floats) -> Mask:
    """`land` is a map of the world from the south-west, with a bit for each cell."""
    rows, columns = ((coordinates + np.array([90, 180])) * len(land) / 180).astype(np.int64).T
    is_set: Mask = (land[rows, columns // 8] >> (7 - columns % 8) & 1).astype(bool)
    return is_set
