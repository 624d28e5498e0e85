"""The result of `status` and `scan`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Refusal, Result


@dataclass(kw_only=True)
class ScanProgress:
    stage: str
    done: int
    total: int
    rate: float


@dataclass(kw_only=True)
class ListedAlbum:
    ref: str
    name: str
    path: str
    count: int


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
class StatusReport(Result):
    kind: Literal["status"] = "status"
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
    # The first thousand of each.
    albums: list[ListedAlbum]
    album_count: int
    tags: dict[str, int]
    tag_count: int
    skipped: list[SkippedFile]
    unreadable: int
    videos: int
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
    jobs: list[JobReport]
    session: str
    undo: str | None
    redo: str | None
