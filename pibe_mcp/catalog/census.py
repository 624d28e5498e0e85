"""A count of the catalog's files at one moment. Two of them say what scans found that no event records."""

import os
from contextlib import closing
from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.database import Database
from pibe_mcp.catalog.details import faults
from pibe_mcp.catalog.files import PAGE


@dataclass(frozen=True, eq=False)
class Census:
    """It counts private files too, and so holds checksums in place of paths."""

    # The last event of that moment.
    event: int
    # One number for each picture's file, sorted: its image in the upper 32 bits, and its path's checksum in the lower.
    places: Ids
    missing: Ids
    unreadable: frozenset[int]
    catalog_state: object = field(repr=False)

    def moved_since(self, earlier: "Census") -> Ids:
        """The images that have both lost a path and gained one, and are there."""
        gained = np.setdiff1d(self.places, earlier.places, assume_unique=True) >> 32
        lost = np.setdiff1d(earlier.places, self.places, assume_unique=True) >> 32
        return np.setdiff1d(np.intersect1d(gained, lost), self.missing)

    def knew_unreadable(self, path: str) -> bool:
        return crc32(os.fsencode(path)) in self.unreadable


def count_files(catalog: Catalog, event: int, earlier: Census | None = None) -> Census:
    """An `earlier` census spares the work if nothing has been written since."""
    catalog.check_format()
    state = catalog.state()
    if earlier and earlier.catalog_state == state:
        return replace(earlier, event=event)
    # A connection of its own and a page at a time, so that neither answers nor scans wait for this.
    with closing(Database(catalog._db.path, writable=False)) as db:
        query = "SELECT image, path FROM files WHERE path > ? AND +image ORDER BY path LIMIT ?"
        places, (images, paths) = [as_ids(())], db.paths(query, b"", PAGE)
        while paths:
            places.append(images << 32 | as_ids(map(crc32, paths)))
            images, paths = db.paths(query, paths[-1], PAGE)
        missing = db.ids("SELECT id FROM images WHERE excluded = 0 AND missing = 1")
        pictures = db.column("SELECT path FROM files WHERE kind = 'unreadable'")
        unreadable = frozenset(map(crc32, [*pictures, *map(os.fsencode, faults(db))]))
    return Census(event, np.sort(np.concatenate(places)), missing, unreadable, state)
