"""The parts of a result that has a sheet."""

from dataclasses import dataclass, field
from typing import Literal

from pibe_mcp.results.common import Cluster


@dataclass(kw_only=True)
class ShownTile:
    ref: str
    image: str | None
    count: int
    name: str | None
    # Left, top, width and height. All are 0 if a section lists it, and the sheet had no room for it.
    box: tuple[int, int, int, int]
    members: list[str] | None = None
    guess: str | None = None
    note: str | None = None
    mark: Literal["moved", "new", "out", "best"] | None = None
    section: str | None = None
    rank: int | None = None
    # For an image's tile. A video has its length, and `at` if a search matched that frame of it; both in seconds.
    kind: Literal["photo", "video", "screenshot"] | None = None
    duration: float | None = None
    at: float | None = None
    # The rest is for a legend, and each kind of sheet fills in some of it.
    parent: str | None = None
    file: str | None = None
    subject: str | None = None
    taken: str | None = None
    missing: bool | None = None
    # The album or cluster that an image is in or, in a change with several destinations, goes to.
    home: Cluster | None = None
    stays: bool | None = None
    # The album that it probably belongs in.
    to: str | None = None
    caption: str | None = None
    # The largest children of an unnamed cluster that is at the top or has no guess, and whether it has others.
    holds: list[Cluster] | None = None
    holds_more: bool | None = None

    @property
    def is_cluster(self) -> bool:
        return self.ref.startswith("c")


@dataclass(kw_only=True)
class Shown:
    sheet: str
    title: str
    size: tuple[int, int]
    tiles: list[ShownTile]
    jpeg: bytes | None = field(default=None, repr=False, metadata={"exclude": True})


@dataclass(kw_only=True)
class OnCanvas(Shown):
    """The page also gets the size of a page of tiles, and the thumbnails of its first screen."""

    limit: int | None = None
    pictures: dict[str, str] | None = None


@dataclass(kw_only=True)
class ComparedSection:
    """One part of a before-and-after. It is listed even if the sheet has no room for it."""

    title: str
    tiles: list[ShownTile]
    # The clusters that got no tile.
    others: list[Cluster]
