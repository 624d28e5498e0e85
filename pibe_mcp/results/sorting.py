"""Results that suggest an album for each of their images."""

from dataclasses import dataclass, field
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import OnCanvas


@dataclass(kw_only=True)
class SuggestedGroup:
    """The tiles of a sheet that are in one album, or in none, and are suggested for the same other."""

    ref: str
    home: Cluster | None
    to: Cluster
    images: list[str]
    # With those on other sheets.
    in_all: int


@dataclass(kw_only=True)
class Suggested(OnCanvas, Result):
    kind: Literal["suggestions"] = "suggestions"
    order: Literal["misfiled", "unsure"]
    groups: list[SuggestedGroup]
    # How many suggestions there are, and how many of those come after this sheet.
    ranked: int
    remaining: int
    # The preview whose doubts these are.
    preview: str | None = None


@dataclass(kw_only=True)
class SortedAlbum(Cluster):
    path: str
    filed: int
    unsure: int
    least_sure: list[str]


@dataclass(kw_only=True)
class SortReport:
    albums: list[SortedAlbum]
    # The albums above those, by path, each with all the images that it will hold.
    headings: dict[str, int]
    filed: int
    unsure: int
    nowhere: int
    # The commonest guesses at what those show, each with an example.
    nowhere_subjects: dict[str, str] = field(default_factory=dict)
    # The doubtful images that come after those on the sheet.
    remaining: int


@dataclass(kw_only=True)
class AlbumRule:
    album: Cluster
    learns: bool
    where: dict[str, object]


@dataclass(kw_only=True)
class Collected:
    event: str
    album: Cluster
    filed: int
    unsure: int
    # The first of those that it filed.
    images: list[str]


@dataclass(kw_only=True)
class Collecting:
    """The albums' rules, what they did with the latest scans' photos, and how many images wait for review in all."""

    rules: list[AlbumRule]
    collected: list[Collected]
    filed: int
    unsure: int
    waiting: int
