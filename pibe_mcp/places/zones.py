"""The time zone at a place: that of the nearest town. `python -m benchmarks.gazetteer` writes the file.

It is a small file of its own, so that a scan's workers need not load the gazetteer.
"""

from datetime import timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from pibe_mcp.arrays import Floats, Ids
from pibe_mcp.places.sphere import DEGREE_KM, in_space, squared_km

FILE = Path(__file__).with_name("zones.npz")
STEPS_A_DEGREE = 100
# Further than this from any town, the time is that of ships.
REACH_KM = 500


def zone_at(latitude: float, longitude: float) -> tzinfo | None:
    """None if this machine's list of zones is too old to have it. The first call reads a file."""
    latitudes, points, zones, names = _towns()
    south, north = latitudes.searchsorted(latitude + np.array([-REACH_KM, REACH_KM]) / DEGREE_KM)
    (squares,) = squared_km(in_space(np.array([[latitude, longitude]])), points[south:north])
    if squares.min(initial=np.inf) > REACH_KM**2:
        return timezone(timedelta(hours=round(longitude / 15)))
    try:
        return ZoneInfo(names[zones[south + squares.argmin()]])
    except ZoneInfoNotFoundError:
        return None


@cache
def _towns() -> tuple[Floats, Floats, Ids, list[str]]:
    """From south to north: their latitudes, their points in space and their zones' numbers. Then the zones' names."""
    with np.load(FILE) as file:
        coordinates = file["spots"].T / STEPS_A_DEGREE
        return coordinates[:, 0].copy(), in_space(coordinates), file["zones"], file["names"].tolist()
