"""The results of `status` and `scan`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Refusal, Result
from pibe_mcp.results.sorting import Collecting

# How many albums, tags or files are named at a time. A summary's text names its first page of albums and of tags.
PAGE = 100
Outcome = Literal["finished", "running", "stopped"]


@dataclass(kw_only=True)
class ScanProgress:
    stage: str
    done: int
    total: int
    rate: float

    @property
    def seconds_left(self) -> float | None:
        return (self.total - self.done) / self.rate if self.rate else None


@dataclass(kw_only=True)
class ListedAlbum:
    ref: str
    name: str
    path: str
    count: int
    # The album that it is in.
    heading: str | None


@dataclass(kw_only=True)
class SkippedFile:
    path: str
    reason: str


@dataclass(kw_only=True)
class Unanalysed:
    analyser: str
    reason: str
    images: int


@dataclass(kw_only=True)
class JobReport:
    """One that has ended has a result or an error, unless exclusions have changed since."""

    job: str
    tool: str
    state: Literal["running", "cancelled", "failed", "done"]
    done: int
    total: int
    result: Result | None = None
    error: Refusal | None = None


@dataclass(kw_only=True)
class PrivateNames:
    """Only for the user's own programs: folders in doubt with their remedies, and rules with their ignore files."""

    doubts: list[tuple[str, str]]
    unmatched_rules: list[tuple[str, str]]


@dataclass(kw_only=True)
class Lists:
    """The start of each list or, for `show`, a page of one, with how long each is in all."""

    albums: list[ListedAlbum]
    album_count: int
    tags: dict[str, int]
    tag_count: int
    # Those of `tags` that have an order.
    ordered_tags: list[str]
    skipped: list[SkippedFile]
    unreadable: int


@dataclass(kw_only=True)
class State(Lists):
    """How things stand. `scan` gives programs all of it too, and words only what concerns a scan."""

    head: str
    images: int
    missing: int
    waiting: int
    digest: str
    descriptor: str
    # `model` is `vectors`, unless they are colour's.
    vectors: str
    model: str | None
    k: int | None
    outgrown: bool
    folders: list[str]
    absent_folders: list[str]
    scanning: bool
    scan: ScanProgress | None
    scan_stopped: bool
    # The event before the latest scans.
    added_after: str | None
    problem: str | None
    unanalysed: list[Unanalysed]
    read_only: bool
    in_no_album: int
    # How many albums of Takeout and iCloud exports have images that are in no album here.
    albums_to_import: int
    # How many of the images are videos, and how many videos are part of a picture instead.
    videos: int
    live_photos: int
    other_files: int
    passed: dict[str, int]
    has_exclusions: bool
    excluded: int
    hidden: int
    doubts: int
    doubt_causes: list[str]
    unmatched_rules: int
    private: PrivateNames | None = None
    # What the user can run to add a first folder, and to see the private names.
    scan_command: str | None = None
    status_command: str | None = None
    collecting: Collecting | None = None
    jobs: list[JobReport]
    session: str
    undo: str | None
    redo: str | None


@dataclass(kw_only=True)
class DateSpan:
    earliest: str
    latest: str
    undated: int


@dataclass(kw_only=True)
class StatusReport(State, Result):
    kind: Literal["status"] = "status"
    # None if no image has a date.
    dates: DateSpan | None = None
    standing_note: str | None = None


@dataclass(kw_only=True)
class ListPage(Lists, Result):
    kind: Literal["listing"] = "listing"
    show: Literal["albums", "tags", "skipped"]
    page: int
    pages: int


@dataclass(kw_only=True)
class Findings:
    """What scans have found since an event. `skipped` counts files, and the others images."""

    since: str
    new: int
    edited: int
    moved: int
    missing: int
    # Those that were missing or excluded, and are where they were again.
    back: int
    excluded: int
    skipped: int
    # The first twenty.
    skipped_files: list[SkippedFile]
    rebuilt: bool


@dataclass(kw_only=True)
class Scanned(State, Result):
    kind: Literal["scan"] = "scan"
    outcome: Outcome
    found: Findings
