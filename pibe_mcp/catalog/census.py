"""A count of the catalog's files at one moment. Two of them say what scans found that no event records."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import pairwise
from zlib import crc32

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.database import Database, numbers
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
        places = [as_ids(()), *_places(db)]
        missing = db.ids("SELECT id FROM images WHERE excluded = 0 AND missing = 1")
        pictures = db.column("SELECT path FROM files WHERE kind = 'unreadable'")
        unreadable = frozenset(map(crc32, [*pictures, *map(os.fsencode, faults(db))]))
    return Census(event, np.sort(np.concatenate(places)), missing, unreadable, state)


def _places(db: Database) -> Iterator[Ids]:
    """A page's paths come as one text. A row for each would hold the interpreter while a server starts."""
    query = (
        "SELECT max(path), group_concat(image), group_concat(length(path)), CAST(group_concat(path, '') AS BLOB) "
        "FROM (SELECT path, image FROM files WHERE path > ? AND +image ORDER BY path LIMIT ?)"
    )
    last = b""
    while True:
        ((last, images, lengths, paths),) = db.rows(query, last, PAGE)
        if last is None:
            return
        ends = numbers(lengths).cumsum().tolist()
        yield numbers(images) << 32 | as_ids([crc32(paths[start:end]) for start, end in pairwise([0, *ends])])
