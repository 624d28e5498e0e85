"""The small records that a collection has one of: what the user chose, what scans owe, and what the last one saw."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Generic, TypeVar

from pibe_mcp.catalog.database import Database


@dataclass(frozen=True)
class Settings:
    roots: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)
    descriptor: str = "semantic"
    preset: str = "default"
    distance: str = "euclidean"
    model_folder: str | None = None
    exports: str | None = None
    # The model that the descriptor "imported" stands for.
    imported: int = 0


@dataclass(frozen=True)
class ScanState:
    # Whether the first scan has finished its tree.
    settled: bool = False
    # Who asked for a rebuild that is still owed, as an event's author.
    asked_by: dict[str, str] | None = None
    # Whether they asked for another descriptor too.
    model_asked: bool = False
    # Whether the wanted model was out of reach when its rebuild was asked for.
    switch_due: bool = False
    # Whether points of a vector space were lost, and a scan has yet to make them again.
    points_lost: bool = False
    # The provisional spaces among those. Estimates can't be made again, so they have other points now.
    estimates_lost: list[int] = field(default_factory=list)
    # How many true vectors the provisional ones were last estimated from.
    estimated_from: int = 0
    # A digest of the folders and exclusions that the catalog has been brought in line with.
    rules_applied: str = ""
    erasures: int = 0
    # Where the collection's own exclusions have followed a rename, so that this travels with it: path, pattern, rule.
    followed: list[list[str]] = field(default_factory=list)
    # Files in excluded folders that are older than this, in nanoseconds, are no copy of a missing picture.
    compared_until: int = 0
    # The last scan event that the catalog is known to agree with.
    log_seq: int = 0
    log_hash: str = ""
    # Albums' rules have judged the images up to this id, but for some that were not ready, as of this event.
    collected_up_to: int = 0
    not_collected: list[int] = field(default_factory=list)
    collected_seq: int = 0
    # Images that were parted from another and are not in the tree yet, each with that other.
    parted: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True)
class ScanReport:
    # What was never opened: how many for each reason, and the first paths with their reasons.
    passed: dict[str, int] = field(default_factory=dict)
    passed_examples: list[list[str]] = field(default_factory=list)
    excluded: int = 0
    # Exclusion rules that match nothing, each with its ignore file, if it is from one.
    unmatched: list[list[str]] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    problem: str | None = None


D = TypeVar("D", Settings, ScanState, ScanReport)


class Document(Generic[D]):
    def __init__(self, db: Database, kind: type[D]) -> None:
        self._db = db
        self._kind: type[D] = kind

    def load(self) -> D:
        stored = json.loads(self._db.value("SELECT json FROM documents WHERE name = ?", self._kind.__name__) or "{}")
        return self._kind(**{each.name: stored[each.name] for each in fields(self._kind) if each.name in stored})

    def update(self, **changes: Any) -> D:
        """Writes only if something differs, since every write makes other processes drop what they remember."""
        if (document := self.load()) != replace(document, **changes):
            with self._db.transaction():
                document = replace(self.load(), **changes)
                text = json.dumps(asdict(document))
                self._db.execute("REPLACE INTO documents VALUES (?, ?)", self._kind.__name__, text)
        return document
