"""Which country a point is in. The nearest town would not tell: at a border it is often on the other side."""

from dataclasses import dataclass

import numpy as np

from pibe_mcp.arrays import Floats, Ids, Mask
from pibe_mcp.places.sphere import batches

NOWHERE = -1


@dataclass(frozen=True)
class Borders:
    """Outlines, which are close on land and reach far out to sea. None crosses the date line."""

    # Latitude and longitude of each edge's southern end, and of its northern end, [n, 4].
    edges: Floats
    # The outline that each edge belongs to.
    outlines: Ids

    def outlines_at(self, coordinates: Floats) -> Ids:
        """A point is inside an outline if a line due east from it crosses an odd number of its edges."""
        found = np.full(len(coordinates), NOWHERE)
        south, north = self.edges[:, 0].copy(), self.edges[:, 2].copy()
        for rows in batches(coordinates, 1):
            latitude, longitude = coordinates[rows, :1], coordinates[rows, 1:]
            near = np.flatnonzero((south <= latitude.max()) & (north > latitude.min()))
            if not len(near):
                continue
            y1, x1, y2, x2 = self.edges[near].T
            crosses = (y1 <= latitude) & (latitude < y2) & (longitude < x1 + (latitude - y1) * (x2 - x1) / (y2 - y1))
            outlines, starts = np.unique(self.outlines[near], return_index=True)
            inside = np.logical_xor.reduceat(crosses, starts, axis=1)
            found[rows] = np.where(inside.any(axis=1), outlines[inside.argmax(axis=1)], NOWHERE)
        return found


def near_land(land: np.ndarray[tuple[int, ...], np.dtype[np.uint8]], coordinates: Floats) -> Mask:
    """`land` is a map of the world from the south-west, with a bit for each cell."""
    rows, columns = ((coordinates + np.array([90, 180])) * len(land) / 180).astype(np.int64).T
    is_set: Mask = (land[rows, columns // 8] >> (7 - columns % 8) & 1).astype(bool)
    return is_set
