"""What the user chose for a collection, and where its scans have got to. Kept in the catalog."""

import json
import sqlite3
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from pibe_mcp.pictures.catalog import Catalog


@dataclass(frozen=True)
class Settings:
    roots: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)
    descriptor: str = "semantic"
    preset: str = "default"
    distance: str = "euclidean"
    model_folder: str | None = None
    exports: str | None = None
    # The row in `models` of the full vectors in use; 0 for none.
    model: int = 0
    # Whether the first scan has finished its colour tree.
    settled: bool = False
    # A rebuild that is owed: one that was "asked" for, or the "switch" to a model once every image is embedded.
    rebuild_due: Literal["", "asked", "switch"] = ""
    # Who asked for it, as an event's author. The scan that does it may be another process's.
    asked_by: dict[str, str] | None = None
    # What the last scan passed over, and why it stopped short, if it did.
    passed: dict[str, int] = field(default_factory=dict)
    passed_examples: list[list[str]] = field(default_factory=list)
    excluded: int = 0
    absent: list[str] = field(default_factory=list)
    problem: str | None = None


def load(catalog: Catalog) -> Settings:
    return Settings(**json.loads(catalog.value("SELECT json FROM settings")))


def save(db: sqlite3.Connection, settings: Settings) -> None:
    db.execute("UPDATE settings SET json = ?", (json.dumps(asdict(settings)),))


def update(catalog: Catalog, **changes: Any) -> Settings:
    if (settings := load(catalog)) != replace(settings, **changes):
        with catalog.transaction() as db:
            settings = replace(load(catalog), **changes)
            save(db, settings)
    return settings
