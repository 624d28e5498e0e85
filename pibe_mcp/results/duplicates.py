"""The result of `duplicates`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import Shown

DuplicateKind = Literal["exact", "resized", "version", "burst"]
# A sheet's title uses these words too.
DUPLICATE_KINDS = {
    "exact": "exact copies",
    "resized": "resized or recompressed",
    "version": "edited",
    "burst": "burst",
}
# Only an extra can go. What is kept is a copy too, and may hold something that the best lacks.
DuplicateRole = Literal["best", "extra", "kept", "version", "burst", "first folder", "second folder"]


@dataclass(kw_only=True)
class DuplicateGroup:
    group: int
    kind: DuplicateKind
    best: str
    reason: str
    decision: Literal["settled", "dismissed"] | None = None
    # Each of these has one entry for each file, the best first.
    images: list[str]
    paths: list[str]
    sizes: list[tuple[int, int]]
    albums: list[Cluster | None]
    roles: list[DuplicateRole]
    kept_because: list[str]


@dataclass(kw_only=True)
class LeakedFiles:
    """How many files of one folder have a picture that is in the other too."""

    folder: str
    files: int


@dataclass(kw_only=True)
class DuplicatesFound(Shown, Result):
    kind: Literal["duplicates"] = "duplicates"
    groups: list[DuplicateGroup]
    # On all pages: the groups, and their extra files.
    total: int
    extras: int
    # The groups that were ruled on, which are listed only on request.
    settled: int
    dismissed: int
    # Images that look like others and are in no group yet: a further call compares more. And those that can't be read.
    unchecked: int
    unread: int
    leaks: list[LeakedFiles] | None = None
    page: int
    pages: int
