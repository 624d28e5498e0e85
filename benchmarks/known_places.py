"""The well-known coordinates of known_places.tsv, with what is right for each."""

from pathlib import Path
from typing import NamedTuple


class Known(NamedTuple):
    kind: str
    what: str
    latitude: float
    longitude: float
    country: str
    # None if it is not judged.
    towns: list[str] | None

    def is_country(self, place):
        return (place.country.key if place.country else "-") == self.country

    def is_town(self, place):
        return (place.town.name if place.town else "-") in (self.towns or ())


def known_places():
    lines = Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [
        Known(kind, what, float(latitude), float(longitude), country, None if towns == "*" else towns.split("|"))
        for kind, what, latitude, longitude, country, towns in rows
    ]
