"""The results of work that leaves a collection or enters it."""

from dataclasses import dataclass, field
from typing import Literal

from pibe_mcp.results.common import Result


@dataclass(kw_only=True)
class Exported(Result):
    kind: Literal["export"] = "export"
    # An export to a stream has none.
    path: str | None = None
    at: str
    count: int
    unit: Literal["image", "event", "file"]
    # The tag whose order it keeps.
    in_order_of: str | None = None
    # For a list of removable files: the bytes that they take.
    size: int | None = None
    left_out: list[str]
    left_out_reasons: list[str]
    # Files that changed since the last scan. A remote caller gets only the first of them.
    changed: list[str]
    changed_count: int
    # Files beside the exported pictures that did not go with them, likewise.
    stayed_behind: list[str]
    stayed_behind_reasons: list[str]
    stayed_behind_count: int
    # For a download: the files that it wrote, each with what tells whether it is still the same.
    stamps: dict[str, tuple[int, int, int]] | None = field(default=None, repr=False, metadata={"exclude": True})


@dataclass(kw_only=True)
class ExportSize(Result):
    """An estimate of what an export would write."""

    kind: Literal["export_size"] = "export_size"
    # The event that it was worked out at, and the tag whose order the export would keep.
    at: str
    in_order_of: str | None = None
    images: int
    files: int
    # None for a history or a list of removable files, whose length only writing them shows.
    bytes: int | None = None


@dataclass(kw_only=True)
class VectorsImported(Result):
    kind: Literal["vectors"] = "vectors"
    event: str
    count: int
    dimensions: int


@dataclass(kw_only=True)
class BackedUp(Result):
    kind: Literal["backup"] = "backup"
    path: str


@dataclass(kw_only=True)
class Storyboard(Result):
    kind: Literal["storyboard"] = "storyboard"
    path: str
    calls: int
    clicks: int
    tiles_seen: int = field(metadata={"alias": "tiles seen"})
    events: int
    errors: int
    duration: str

    @property
    def totals(self) -> dict[str, int | str]:
        """The page itself shows them too."""
        names = "calls", "clicks", "tiles_seen", "events", "errors", "duration"
        return {name.replace("_", " "): getattr(self, name) for name in names}
