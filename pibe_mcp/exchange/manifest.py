"""What the export writers are given, and what they report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.video import Video

ItemProgress = Callable[[int, int], None]
"""Called with the items done so far and their total. It raises to stop the export."""

MISSING = "the file is missing"
CHANGED = "the file has changed"


class Original(NamedTuple):
    """A file as it was scanned. `mtime` is in nanoseconds."""

    path: str
    hash: str
    size: int
    mtime: int


@dataclass(slots=True)
class ExportedImage:
    """One image to export. Names and tags are raw user text: each writer makes them safe for its own format."""

    id: str
    files: tuple[Original, ...]  # copies of the picture, best first; none when it is missing
    folders: tuple[str, ...]  # cluster names from the exported cluster down
    albums: tuple[str, ...]  # named ancestors from the root down
    cluster: str
    tags: tuple[str, ...]
    width: int
    height: int
    metadata: Metadata
    missing: bool
    content_hash: str
    raws: tuple[Original, ...] = ()  # copies of the RAW of a JPEG, which is exported beside it
    position: int | None = None  # in the order of the exported tag, from 1
    caption: str | None = None  # the user's, else the file's
    place: str | None = None  # town, region and country
    kind: str = "photo"
    video: Video | None = None
    # For a folder of copies: by the path of each of its files, the paths that travel with it.
    companions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The other files that speak of it or have its name, each with the reason why it stays behind.
    strays: Mapping[str, str] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return int(self.id[1:])


@dataclass(frozen=True, slots=True)
class Written:
    """How many items were exported, and the id and reason for each that was left out, whole or in part."""

    count: int
    left_out: list[tuple[str, str]] = field(default_factory=list)
    # By path: why a file beside an exported picture did not go with it.
    stayed: dict[str, str] = field(default_factory=dict)
