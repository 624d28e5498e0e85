"""Bringing a stored catalog up to the current format. The log is never rewritten: its events keep their bytes.

To change the format, raise `FORMAT` in catalog/schema.py and add one module here, named for the format that it gives.
A step must not import the schema or anything else that will change after it.
"""

import json
import sqlite3
from contextlib import closing
from importlib import import_module
from pathlib import Path

from pibe_mcp import storage
from pibe_mcp.catalog.documents import Settings
from pibe_mcp.catalog.schema import FORMAT

BACKUPS = "catalog.format-*.sqlite"


def format_of(catalog: Path) -> int:
    with closing(sqlite3.connect(**storage.options(catalog))) as db:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
    storage.check_format(catalog, version, FORMAT)
    return version


def settings_of(catalog: Path) -> Settings:
    """The folders and exclusions in a catalog of any format."""
    query = (
        "SELECT json FROM settings" if format_of(catalog) == 1 else "SELECT json FROM documents WHERE name = 'Settings'"
    )
    with closing(sqlite3.connect(**storage.options(catalog))) as db:
        stored: dict[str, list[str]] = next((json.loads(text) for (text,) in db.execute(query)), {})
    return Settings(stored.get("roots", []), stored.get("excludes", []))


def back_up(catalog: Path) -> None:
    copy = catalog.with_name(BACKUPS.replace("*", str(format_of(catalog))))
    partial = catalog.with_name(BACKUPS.replace("*", "partial"))
    for leftover in (partial, Path(f"{partial}-journal")):
        leftover.unlink(missing_ok=True)
    storage.copy_database(catalog, partial)
    partial.replace(copy)


def migrate(catalog: Path, vectors: Path) -> None:
    """All steps are one transaction, so a kill at any point leaves the old format or the new one."""
    with closing(sqlite3.connect(**storage.options(catalog))) as db:
        db.executescript(storage.DURABLE)
        db.execute("BEGIN EXCLUSIVE")
        with db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            for step in range(version + 1, FORMAT + 1):
                import_module(f"{__name__}.format_{step}").migrate(db, vectors)
                db.execute(f"PRAGMA user_version = {step}")
