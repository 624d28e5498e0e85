"""What only the page asks for. None of it is worded."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.log.events import Kind
from pibe_mcp.results.auditing import HistoryEvent
from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.status import JobReport, ScanProgress


@dataclass(kw_only=True)
class OutlineRow(Cluster):
    image: str | None
    parent: str
    depth: int
    children: int


@dataclass(kw_only=True)
class Outline(Result):
    kind: Literal["outline"] = "outline"
    rows: list[OutlineRow]


@dataclass(kw_only=True)
class Jpegs(Result):
    kind: Literal["pictures"] = "pictures"
    # In base64, by ref.
    pictures: dict[str, str]


@dataclass(kw_only=True)
class Pulse(Result):
    kind: Literal["pulse"] = "pulse"
    scan: ScanProgress | None


@dataclass(kw_only=True)
class Readiness(Result):
    kind: Literal["readiness"] = "readiness"
    scanned_once: bool
    # Whether the tree waits for the semantic model. It goes by colour until there has been a first look.
    awaits_model: bool
    by_colour: bool


@dataclass(kw_only=True)
class ExportState(Result):
    kind: Literal["export_state"] = "export_state"
    report: JobReport


@dataclass(kw_only=True)
class ClustersFound(Result):
    kind: Literal["clusters"] = "clusters"
    # One that the tree lacks is left out.
    clusters: list[Cluster]


@dataclass(kw_only=True)
class Stretch(Result):
    kind: Literal["stretch"] = "stretch"
    # The first and last id of each run of images.
    runs: list[tuple[int, int]]
    # The last place that the runs cover, and the length of the whole list.
    last: int
    total: int


@dataclass(kw_only=True)
class TagOrder(Result):
    kind: Literal["tag_order"] = "tag_order"
    images: list[str]


@dataclass(kw_only=True)
class Gathered(Result):
    kind: Literal["gather"] = "gather"
    sheet: str
    count: int


@dataclass(kw_only=True)
class PhotoStory(Result):
    """All of it is true of the version of the tree that was asked for."""

    kind: Literal["story"] = "story"
    path: list[Cluster]
    tags: list[str]
    caption: str | None
    # The one of `events` that put it where it is. None if PIBE placed it by its looks.
    placed_by: str | None
    moved_by_preview: bool
    events: list[HistoryEvent]


@dataclass(kw_only=True)
class FileFacts:
    path: str
    size: int
    taken: str | None


@dataclass(kw_only=True)
class FilesListed(Result):
    kind: Literal["files"] = "files"
    files: list[FileFacts]


@dataclass(kw_only=True)
class Deed:
    event: str
    kind: Kind | Literal["revert", "return"]
    # What changed, with no ref in it. For an undo or a redo, what the change that it turns did.
    tally: str = ""
    # For a mark.
    name: str | None = None
    # How many more images the tree has after it.
    arrived: int = 0


@dataclass(kw_only=True)
class DeedsTold(Result):
    kind: Literal["deeds"] = "deeds"
    deeds: list[Deed]


@dataclass(kw_only=True)
class PreviewState(Result):
    kind: Literal["preview_state"] = "preview_state"
    state: Literal["open", "stale", "accepted", "taken back"]
    tally: str
    event: str | None = None
