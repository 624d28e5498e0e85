"""The results of `browse`, `search`, `look` and `duplicates`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import Shown

DuplicateKind = Literal["exact", "resized", "burst"]
# A sheet's title uses these words too.
DUPLICATE_KINDS = {"exact": "exact copies", "resized": "resized or recompressed", "burst": "burst"}


@dataclass(kw_only=True)
class OnCanvas(Shown):
    """The page also gets the size of a page of tiles, and the thumbnails of its first screen."""

    limit: int | None = None
    pictures: dict[str, str] | None = None


@dataclass(kw_only=True)
class Browsed(OnCanvas, Result):
    kind: Literal["browse"] = "browse"
    # A horizontal step has none.
    cluster: str | None = None
    path: list[Cluster]
    total: int
    page: int
    pages: int
    # The sheet whose images are the only ones shown.
    pruned_to: str | None = None
    # For the page, while the collection is empty.
    scan_command: str | None = None


@dataclass(kw_only=True)
class ClusterOfHits(Cluster):
    hits: int


@dataclass(kw_only=True)
class Coverage:
    embedded: int
    images: int


@dataclass(kw_only=True)
class Searched(OnCanvas, Result):
    kind: Literal["search"] = "search"
    order: Literal["best", "spread", "outliers"]
    cut: int | None
    ranked: int
    # How many of the first ranks count as hits, the clusters that they fill, and those that the cut runs through.
    hits: int
    clusters: list[ClusterOfHits]
    partly_filled: list[ClusterOfHits]
    by_colour: bool
    # Only if some images have no vector yet, and were not searched.
    coverage: Coverage | None = None


@dataclass(kw_only=True)
class ImageDetails:
    ref: str
    paths: list[str]
    guess: str | None
    width: int
    height: int
    format: str
    taken: str | None
    offset: str | None
    camera: str | None
    rating: int | None
    keywords: list[str]
    tags: list[str]
    missing: bool
    cluster: str
    path: list[Cluster]
    has_location: bool
    location: list[float] | None = None


@dataclass(kw_only=True)
class Looked(Shown, Result):
    kind: Literal["look"] = "look"
    details: list[ImageDetails]


@dataclass(kw_only=True)
class DuplicateGroup:
    group: int
    kind: DuplicateKind
    best: str
    reason: str
    # Each of these has one entry for each file, the best first.
    images: list[str]
    paths: list[str]
    sizes: list[tuple[int, int]]
    albums: list[Cluster | None]


@dataclass(kw_only=True)
class DuplicatesFound(Shown, Result):
    kind: Literal["duplicates"] = "duplicates"
    groups: list[DuplicateGroup]
    total: int
    page: int
    pages: int
