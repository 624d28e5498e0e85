"""The result of `duplicates`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import Shown

DuplicateKind = Literal["exact", "resized", "burst"]
# A sheet's title uses these words too.
DUPLICATE_KINDS = {"exact": "exact copies", "resized": "resized or recompressed", "burst": "burst"}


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
