"""When and where each image was taken, and what follows from that."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Floats, Ids
from pibe_mcp.grouping import occasions
from pibe_mcp.grouping.occasions import NONE, Occasions
from pibe_mcp.pictures.dates import DAY
from pibe_mcp.places.gazetteer import Place, places_at


class Places(NamedTuple):
    occurring: list[Place]
    # By image id: the number of its place among those, or NONE.
    numbers: Ids

    @staticmethod
    def at(coordinates: Floats) -> "Places":
        numbers, located = np.full(len(coordinates), NONE), np.flatnonzero(~np.isnan(coordinates[:, 0]))
        occurring, numbers[located] = places_at(coordinates[located])
        return Places(occurring, numbers)


@dataclass(frozen=True)
class Circumstances:
    """Each array is indexed by image id."""

    # The start of its date by the camera's clock, from 1970.
    seconds: Ids
    # The length of its date's ISO form: YEAR, MONTH, DAY or SECOND. It is 0 without a date.
    precision: Ids
    # Latitude and longitude, or NaN.
    coordinates: Floats

    def located(self, images: Ids) -> Ids:
        return images.compress(~np.isnan(self.coordinates[images, 0]))

    def in_time_order(self, images: Ids) -> Ids:
        """Those that have a day at least."""
        images = np.sort(images[self.precision[images] >= DAY])
        return images[self.moments(images).argsort(kind="stable")]

    def moments(self, images: Ids) -> Ids:
        """A day alone counts as its noon."""
        seconds: Ids = self.seconds[images] + np.where(self.precision[images] == DAY, occasions.DAY // 2, 0)
        return seconds

    def iso(self, image: int) -> str:
        return str(np.datetime64(int(self.seconds[image]), "s"))[: self.precision[image]]

    @cached_property
    def newest_first(self) -> Ids:
        """Every id. Of dates that start together, the more exact comes first."""
        return np.lexsort((self.precision, self.seconds, self.precision > 0))[::-1]

    @cached_property
    def occasions(self) -> Occasions:
        """Of the whole collection, so that no filter changes what is a trip. Without a day, an image has NONE."""
        numbers = np.full(len(self.seconds), NONE)
        images = self.in_time_order(np.arange(len(numbers)))
        found = occasions.occasions_of(self.moments(images), self.coordinates[images])
        numbers[images] = found.numbers
        return found._replace(numbers=numbers)
