"""A copy of a collection that others may be using."""

import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from pibe_mcp import storage
from pibe_mcp.collection import folder as layout
from pibe_mcp.collection.collection import Collection


def copy_collection(collection: Collection, destination: Path) -> None:
    """The log is copied first, so the catalog covers all that it refers to."""
    source = collection.folder
    with storage.explained(destination):
        destination.mkdir(mode=0o700, parents=True)
        try:
            storage.copy_database(collection.store.path, destination / layout.LOG)
            # No vector changes unless the catalog has said so first, and the catalog can't change meanwhile.
            with collection.catalog.held_still() as catalog:
                storage.copy_database(catalog, destination / layout.CATALOG)
                if (source / layout.VECTORS).exists():
                    shutil.copytree(source / layout.VECTORS, destination / layout.VECTORS, copy_function=_copy_durably)
            with suppress(sqlite3.DatabaseError):
                storage.copy_database(source / layout.TRAIL, destination / layout.TRAIL)
            (destination / layout.MARKER).touch()
        except BaseException:
            shutil.rmtree(destination, ignore_errors=True)
            raise


def _copy_durably(source: str, destination: str) -> None:
    shutil.copyfile(source, destination)
    with open(destination, "r+b") as file:
        os.fsync(file.fileno())
