"""The results of `preview`, `commit`, `undo`, `redo` and `mark`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.auditing import AlbumChange, ImageGroup, TextChange
from pibe_mcp.results.common import Result
from pibe_mcp.results.sheets import ComparedSection, Shown
from pibe_mcp.results.sorting import SortReport


@dataclass(kw_only=True)
class Previewed(Shown, Result):
    kind: Literal["preview"] = "preview"
    preview: str
    summary: str
    notes: list[str]
    digest: str
    moved: int
    tagged: int
    untagged: int
    changed_album: int
    # Images that only re-clustering moves, and images that `take` would add.
    regrouped: int
    left_in_other_albums: int
    clusters_touched: int
    clusters_added: int
    clusters_removed: int
    # The new albums, and the images that a revert leaves where a later change put them.
    created: list[str]
    left: list[str]
    sections: list[ComparedSection]
    sort: SortReport | None = None
    # How many actions it has, for `drop`.
    actions: int
    # All that it changes. Albums, texts and groups of images are paged, and the first page has no groups.
    albums: list[AlbumChange]
    texts: list[TextChange]
    tags_added: dict[str, int]
    tags_removed: dict[str, int]
    groups: list[ImageGroup]
    page: int
    pages: int


@dataclass(kw_only=True)
class Appended(Result):
    event: str
    digest: str
    summary: str


@dataclass(kw_only=True)
class Committed(Appended):
    kind: Literal["commit"] = "commit"
    preview: str
    # An earlier call made the event, and this one changed nothing.
    repeated: bool
    # Otherwise later changes stand in the way, and it takes a revert.
    next_to_undo: bool


@dataclass(kw_only=True)
class Turned(Appended):
    kind: Literal["turn"] = "turn"
    direction: Literal["undo", "redo"]
    target: str
    repeated: bool
    notes: list[str]
    # The author of the target, if that is someone else.
    made_by: str | None = None
    moved: int | None = None
    tagged: int | None = None
    untagged: int | None = None


@dataclass(kw_only=True)
class Marked(Appended):
    kind: Literal["mark"] = "mark"
