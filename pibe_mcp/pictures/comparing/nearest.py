"""Among many pictures that look the same at a glance, which are worth comparing in full."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.pictures.near_duplicates import turns

Sketch = NDArray[np.uint8]

_FEW, _CELLS = 6, 4_096


def nearest_earlier(sketches: Sequence[Sketch | None]) -> list[list[int] | None]:
    """For each sketch, the places of the few before it that it is most like, the nearest first."""
    nearest: list[list[int] | None] = [None] * len(sketches)
    present = {place: sketch for place, sketch in enumerate(sketches) if sketch is not None}
    if not present:
        return nearest
    places, first = list(present), next(iter(present.values()))
    cells = np.stack([_facing(first, sketch).ravel() for sketch in present.values()])
    # Forms differ much in a few cells, and resizing changes many a little. So the largest difference counts.
    values = cells[:, np.argsort(np.ptp(cells, axis=0), kind="stable")[-_CELLS:]].astype(np.int16)
    for row, place in enumerate(places):
        distances = np.abs(values[:row] - values[row]).max(1)
        nearest[place] = [places[other] for other in np.argsort(distances, kind="stable")[:_FEW]]
    return nearest


def _facing(model: Sketch, sketch: Sketch) -> Sketch:
    ways: list[Sketch] = [way[0] for sideways in (False, True) for way in turns(sketch[None], sideways=sideways)]
    return min(ways, key=lambda way: float((way[::6, ::6].astype(np.float32) - model[::6, ::6]).std()))
