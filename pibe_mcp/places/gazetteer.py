"""The world's towns, regions and countries. `python -m benchmarks.gazetteer` writes the file.

It is unpacked a country at a time, and only once a coordinate lies there.
"""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from pibe_mcp.arrays import Floats, Ids
from pibe_mcp.places.borders import NOWHERE, Borders, near_land
from pibe_mcp.places.sphere import DEGREE_KM, batches, in_space, squared_km

FILE = Path(__file__).with_name("gazetteer.npz")
# Further than this from any town or district, a place is only its country.
REACH_KM = 25
# Coordinates are rounded to about 100 metres, and each such spot is looked up once. The borders are no finer.
STEPS_A_DEGREE = 1_000
# The spots in such a cell are looked up together.
CELL_DEGREES = 0.25
FAR_FROM_TOWNS, NO_COUNTRY = "Far from any town", "At sea or in no country"

Level: TypeAlias = Literal["country", "region", "town"]


@dataclass(frozen=True)
class Area:
    """A town, a region or a country. `key` tells namesakes apart."""

    level: Level
    key: str
    name: str = field(compare=False)
    # In other languages and spellings, with | between them.
    other_names: str = field(compare=False, repr=False)
    # The names of a city's districts, likewise.
    districts: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Place:
    """Far from any town it has only a country, and on the open sea nothing. A few small countries have no regions."""

    country: Area | None = None
    region: Area | None = None
    town: Area | None = None

    @property
    def areas(self) -> list[Area]:
        """The smallest first."""
        return [area for area in (self.town, self.region, self.country) if area]

    @property
    def label(self) -> str:
        """Such as "Sintra, Lisbon, Portugal". A name is not said twice."""
        if not self.country:
            return NO_COUNTRY
        names = [area.name for area in self.areas]
        return ", ".join(dict.fromkeys(names if self.town else [FAR_FROM_TOWNS, *names]))


def place_at(latitude: float | None, longitude: float | None) -> Place | None:
    """One image's place, if it has coordinates. The first call reads a file."""
    if latitude is None or longitude is None:
        return None
    places, _ = places_at(np.array([[latitude, longitude]], np.float64))
    return places[0]


def places_at(coordinates: Floats) -> tuple[list[Place], Ids]:
    """The places that occur, and for each row the number of its own among them."""
    # The very edges of the map belong to no outline and no cell.
    steps = np.rint(coordinates.clip((-89.999, -179.999), (89.999, 179.999)) * STEPS_A_DEGREE)
    distinct, spot_of_row = np.unique(steps @ (360 * STEPS_A_DEGREE, 1), return_inverse=True)
    spots = np.empty((len(distinct), 2))
    spots[spot_of_row] = steps / STEPS_A_DEGREE
    numbers: dict[Place, int] = {}
    found = np.zeros(len(spots), np.int64)
    codes, country_of_spot = _world().countries_at(spots)
    for country in np.unique(country_of_spot).tolist():
        rows, code = np.flatnonzero(country_of_spot == country), codes[country]
        if not code:
            found[rows] = numbers.setdefault(Place(), len(numbers))
            continue
        towns = _towns(code)
        nearest, which = np.unique(towns.nearest(spots[rows]), return_inverse=True)
        places = [towns.place(town) for town in nearest.tolist()]
        found[rows] = np.array([numbers.setdefault(place, len(numbers)) for place in places])[which]
    return list(numbers), found[spot_of_row]


@cache
def _file() -> Any:
    """Read into memory still packed, so that no file stays open while PIBE is upgraded."""
    return np.load(io.BytesIO(FILE.read_bytes()))


def _read(*names: str) -> list[Any]:
    return [_file()[name] for name in names]


class _World:
    def __init__(self) -> None:
        edges, outlines, self._land, names = _read("edges", "outlines", "land", "names")
        self._borders = Borders(edges / 1e5, outlines)
        self._names = json.loads(names.tobytes())

    def countries_at(self, coordinates: Floats) -> tuple[Sequence[str], Ids]:
        """Codes, of which the last is empty, and the number of each row's."""
        outlines = np.where(near_land(self._land, coordinates), self._borders.outlines_at(coordinates), NOWHERE)
        return [*self._names["outlines"], ""], outlines

    def area(self, level: Level, key: str) -> Area | None:
        names = self._names[level].get(key)
        return Area(level, key, *names) if names else None


class _Towns:
    """A country's towns and their districts, from south to north. A district stands for its town."""

    def __init__(self, code: str) -> None:
        spots, lines = _read(f"{code} spots", f"{code} towns")
        latitude, longitude, metres, self._town_of = spots
        # Where each town's line begins, and where one after the last would.
        self._starts = np.concatenate([[0], np.flatnonzero(lines == ord("\n")) + 1, [len(lines) + 1]])
        self._code, self._lines = code, lines
        self._latitudes = latitude / 1e4
        self._points = in_space(np.column_stack([latitude, longitude]) / 1e4)
        # A large town reaches further than a village, though not in proportion: its suburbs keep their own names.
        self._radii = metres

    def nearest(self, coordinates: Floats) -> Ids:
        found, points = np.full(len(coordinates), NOWHERE), in_space(coordinates)
        for rows in batches(coordinates, CELL_DEGREES):
            if len(near := self._in_reach(coordinates[rows], points[rows])):
                squares = squared_km(points[rows], self._points[near])
                squares[squares > REACH_KM**2] = np.inf
                squares /= self._radii[near]
                best = squares.argmin(axis=1)
                has_one = np.isfinite(squares[np.arange(len(rows)), best])
                found[rows] = np.where(has_one, self._town_of[near[best]], NOWHERE)
        return found

    def _in_reach(self, coordinates: Floats, points: Floats) -> Ids:
        """The towns that may be within reach of some spots that lie close together."""
        # The spare kilometre is for rounding, and for the curve of the Earth.
        reach, latitudes = REACH_KM + 1, coordinates[:, 0]
        south, north = self._latitudes.searchsorted(
            [latitudes.min() - reach / DEGREE_KM, latitudes.max() + reach / DEGREE_KM]
        )
        middle = in_space((coordinates.min(axis=0) + coordinates.max(axis=0)) / 2)[None]
        reach += np.sqrt(squared_km(middle, points).max(initial=0))
        near: Ids = south + np.flatnonzero(squared_km(middle, self._points[south:north]) <= reach**2)
        return near

    def place(self, town: int) -> Place:
        world = _world()
        if town == NOWHERE:
            return Place(world.area("country", self._code))
        line = self._lines[self._starts[town] : self._starts[town + 1] - 1]
        key, region, *names = line.tobytes().decode().split("\t")
        country = world.area("country", region.partition(".")[0])
        return Place(country, world.area("region", region), Area("town", key, *names))


_world = cache(_World)
_towns = cache(_Towns)
