"""The result of `look`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import Shown


@dataclass(kw_only=True)
class VideoDetails:
    """Times are in seconds."""

    duration: float
    codec: str
    # The frames that were taken from it, and whether damage or a limit kept others out of reach.
    frames: list[float]
    partial: bool


@dataclass(kw_only=True)
class PlaceDetails:
    """Far from any town there is only a country, and on the open sea not even that."""

    label: str
    town: str | None
    region: str | None
    country: str | None


@dataclass(kw_only=True)
class ImageDetails:
    ref: str
    kind: Literal["photo", "video", "screenshot"]
    video: VideoDetails | None = None
    paths: list[str]
    guess: str | None
    width: int
    height: int
    format: str
    taken: str | None
    offset: str | None
    # Where the date came from: a value of `pictures.dates.Source`.
    dated_by: str | None
    camera: str | None
    rating: int | None
    keywords: list[str]
    caption: str | None
    people: list[str]
    favourite: bool
    # What a Takeout or iCloud export says: its albums, and whether it has the picture as deleted or hidden.
    source_albums: list[str]
    left_out: str | None
    tags: list[str]
    missing: bool
    cluster: str
    path: list[Cluster]
    has_location: bool
    place: PlaceDetails | None = None
    location: list[float] | None = None


@dataclass(kw_only=True)
class Looked(Shown, Result):
    kind: Literal["look"] = "look"
    details: list[ImageDetails]
