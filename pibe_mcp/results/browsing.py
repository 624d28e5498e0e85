"""The result of `browse`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import OnCanvas


@dataclass(kw_only=True)
class Period:
    """The first and the last date in a group."""

    ref: str
    first: str
    last: str


@dataclass(kw_only=True)
class PlaceMeant:
    """What `where.place` was taken for. Without a label, the collection has no such place."""

    label: str | None = None
    # The region of the same name, if it has more images.
    region: str | None = None


@dataclass(kw_only=True)
class Browsed(OnCanvas, Result):
    kind: Literal["browse"] = "browse"
    # A horizontal step has none. It may be a group's ref, and `path` is then the root.
    cluster: str | None = None
    path: list[Cluster]
    total: int
    page: int
    pages: int
    # Without one, the tiles are placed by likeness.
    order: Literal["date", "given"] | None = None
    # With it, the tiles are groups, and each one's `section` is its kind.
    by: Literal["date", "place", "person"] | None = None
    periods: list[Period] | None = None
    # On a year's sheet: how many occasions are found only under their months.
    lesser_occasions: int | None = None
    # How many images are shown from outside the period, to keep its occasions whole.
    beyond_period: int | None = None
    place: PlaceMeant | None = None
    # An album's description, on its first page. For the root: the standing note of this version, if today's is another.
    about: str | None = None
    # Today's, in a plain `browse` of the root.
    standing_note: str | None = None
    # The sheet whose images are the only ones shown.
    pruned_to: str | None = None
    # For the page, while the collection is empty.
    scan_command: str | None = None
