"""Reads the JSON that Google Takeout writes for each picture and for each album."""

import json
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from pibe_mcp.pictures.dates import Source, date_at
from pibe_mcp.pictures.metadata import MAX_TEXT, Metadata, caption_among, people_of, place_of, plain_text
from pibe_mcp.pictures.opening import Malformed, content_of
from pibe_mcp.pictures.sidecars.beside import DELETED, HIDDEN

MAX_BYTES = 4 * 2**20
# Other programs write JSON beside pictures too. It has none of these.
_TELLING = ("photoTakenTime", "creationTime", "geoData", "imageViews", "googlePhotosOrigin", "trashed", "favorited")


class _Object(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value not in (None, "")} if type(given) is dict else given


class _Time(_Object):
    # Seconds. A number past this range is in some other unit.
    timestamp: float = Field(default=0, gt=-1e10, lt=1e10)


class _Place(_Object):
    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)


class _Person(_Object):
    name: str = ""


class Photo(_Object):
    """`creationTime` is left aside: it is the time of the upload."""

    title: str = ""
    description: str = ""
    photo_taken_time: _Time = _Time()
    geo_data: _Place = _Place()
    geo_data_exif: _Place = _Place()
    people: list[_Person] = []
    favorited: bool = False
    trashed: bool = False
    in_locked_folder: bool = False

    def metadata(self) -> Metadata:
        places = (place_of(place.latitude, place.longitude) for place in (self.geo_data, self.geo_data_exif))
        latitude, longitude = next((place for place in places if place[0] is not None), (None, None))
        return Metadata(
            latitude=latitude,
            longitude=longitude,
            caption=caption_among(self.description),
            people=people_of(person.name for person in self.people),
            favourite=self.favorited,
            left_out=DELETED if self.trashed else HIDDEN if self.in_locked_folder else None,
        ).dated(date_at(self.photo_taken_time.timestamp, Source.TAKEOUT))


class Album(NamedTuple):
    # It may be empty.
    title: str
    # Whether it is in the form of 2020 and before, when the folder of each day had such a file too.
    is_old: bool


def read_photo(path: str) -> Photo | None:
    """None if it is some other program's JSON. Raises `Malformed`."""
    found = _load(path)
    if not isinstance(found, dict) or found.keys().isdisjoint(_TELLING):
        if ".supplemental-" in path[-40:]:
            raise Malformed("has none of the fields that Google Takeout writes")
        return None
    try:
        return Photo.model_validate(found)
    except ValidationError as error:
        raise Malformed(f"has a wrong value in {'.'.join(map(str, error.errors()[0]['loc']))}") from error


def read_album(path: str) -> Album | None:
    """None if it is not an album's JSON. Raises `Malformed`."""
    whole = _load(path)
    found = whole.get("albumData", whole) if isinstance(whole, dict) else None
    if isinstance(found, dict) and isinstance(found.get("title"), str) and "photoTakenTime" not in found:
        return Album(plain_text(found["title"])[:MAX_TEXT], is_old=found is not whole)
    return None


def _load(path: str) -> object:
    try:
        return json.loads(content_of(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise Malformed("is not valid JSON") from error
