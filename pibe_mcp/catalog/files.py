"""The table of files, as scans use it. It includes files that are private and not yet erased."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pibe_mcp.arrays import Images
from pibe_mcp.catalog.database import Database, next_try
from pibe_mcp.storage import AMONG, as_json

PAGE = 20_000
# The kind of a picture that its export marks as deleted or hidden.
LEFT_OUT = "left out"
# The kind of a video that is part of a picture.
LIVE = "live"
# The reason of such a video whose picture has become private. It stays out of sight, wherever that picture goes.
OF_A_PRIVATE_PICTURE = "the file is the video of a Live Photo that is kept out"


class File(NamedTuple):
    path: str
    size: int
    mtime: int
    sidecar: int
    image: int | None = None
    hash: str | None = None
    raw: bool = False
    missing: bool = False
    kind: str | None = None
    reason: str | None = None
    due: int | None = None
    tries: int = 0

    def to_be_tried_again(self, *, costly: bool) -> "File":
        """A try that costs minutes, as a timeout does, is made less and less often."""
        tries = self.tries + 1 if costly else 0
        return self._replace(due=next_try(tries), tries=tries)


_COLUMNS = ", ".join(File._fields)
_SAVE = (
    f"INSERT INTO files ({_COLUMNS}) VALUES ({', '.join('?' * len(File._fields))}) ON CONFLICT (path) DO UPDATE SET "
    + ", ".join(f"{column} = excluded.{column}" for column in File._fields[1:])
)


def _each(paths: Iterable[str]) -> list[tuple[bytes]]:
    return [(os.fsencode(path),) for path in paths]


def select_files(db: Database, condition: str, *values: object) -> list[File]:
    rows = db.rows(f"SELECT {_COLUMNS} FROM files WHERE {condition}", *values)
    return [File(os.fsdecode(path), *rest) for path, *rest in rows]


class Files:
    def __init__(self, db: Database) -> None:
        self._db = db

    def stamps(self) -> Iterator[tuple[list[str], list[Any]]]:
        """All files, a page at a time: their paths, and rows that end in size, time and whether it is gone."""
        query = "SELECT path, size, mtime, missing AND kind IS NULL FROM files WHERE path > ? ORDER BY 1 LIMIT ?"
        rows: list[Any] = [(b"",)]
        while rows := self._db.rows(query, rows[-1][0], PAGE):
            # One decoding for the whole page: this loop is the cost of a rescan.
            yield os.fsdecode(b"\0".join([row[0] for row in rows])).split("\0"), rows

    def at(self, path: str) -> File | None:
        return next(iter(select_files(self._db, "path = ?", os.fsencode(path))), None)

    def of(self, images: Images) -> list[File]:
        """By image, and a JPEG before its RAW."""
        return select_files(self._db, f"image {AMONG} ORDER BY image, raw, path", as_json(images))

    def in_folder(self, folder: str) -> list[File]:
        """The files directly in a folder, missing ones too."""
        start = os.fsencode(os.path.join(folder, ""))
        end = start[:-1] + bytes([start[-1] + 1])
        condition = "path > ? AND path < ? AND NOT instr(substr(path, ?), ?)"
        return select_files(self._db, condition, start, end, len(start) + 1, start[-1:])

    def due(self) -> list[str]:
        return list(map(os.fsdecode, self._db.column("SELECT path FROM files WHERE due <= ?", time.time())))

    def picture_sizes(self) -> set[int]:
        return set(self._db.column("SELECT DISTINCT size FROM files WHERE image IS NOT NULL"))

    def with_sidecars(self) -> list[File]:
        return select_files(self._db, "sidecar")

    def shared_images(self, paths: Iterable[str]) -> set[int]:
        """Of the images at these paths, those that have another file that is there."""
        query = (
            "SELECT other.image FROM files JOIN files AS other USING (image) "
            "WHERE files.path = ?1 AND other.path != ?1 AND other.missing = 0 LIMIT 1"
        )
        return {image for path in paths for image in self._db.column(query, os.fsencode(path))}

    def has_other(self, image: int, path: str) -> bool:
        query = "SELECT 1 FROM files WHERE image = ? AND missing = 0 AND path != ? LIMIT 1"
        return bool(self._db.value(query, image, os.fsencode(path)))

    def present(self, image: int) -> list[File]:
        return select_files(self._db, "image = ? AND missing = 0", image)

    def displaced(self) -> dict[int, str]:
        return {image: os.fsdecode(path) for image, path in self._db.rows("SELECT image, path FROM displaced")}

    def save(self, file: File) -> None:
        self._db.execute(_SAVE, os.fsencode(file.path), *file[1:])

    def mark_gone(self, paths: Iterable[str]) -> None:
        """One that was unreadable is read again if it comes back."""
        rows = _each(paths)
        self._db.execute_each("DELETE FROM files WHERE path = ? AND image IS NULL", rows)
        self._db.execute_each(
            "UPDATE files SET missing = 1, due = iif(kind IS NULL, due, 0), kind = NULL, reason = NULL WHERE path = ?",
            rows,
        )

    def mark_back(self, path: str) -> bool:
        """False if its image was edited elsewhere meanwhile: the file must then be read, as a copy that diverged."""
        query = (
            "UPDATE files SET missing = 0 WHERE path = ? AND (raw OR hash = (SELECT hash FROM images WHERE id = image))"
        )
        return bool(self._db.execute(query, os.fsencode(path)).rowcount)

    def drop_if_found_elsewhere(self, paths: Iterable[str]) -> None:
        query = "DELETE FROM files WHERE path = ? AND missing AND NOT (SELECT missing FROM images WHERE id = image)"
        self._db.execute_each(query, _each(paths))

    def move_if_free(self, path: str, to: str) -> None:
        self._db.execute("UPDATE OR IGNORE files SET path = ? WHERE path = ?", os.fsencode(to), os.fsencode(path))

    def erase(self, paths: Iterable[str], images: Images) -> None:
        """These paths, and every path of these images."""
        rows, among = _each(paths), as_json(images)
        self._db.execute_each("DELETE FROM files WHERE path = ?", rows)
        self._db.execute(f"DELETE FROM files WHERE image {AMONG}", among)
        self._db.execute(f"DELETE FROM displaced WHERE image {AMONG}", among)

    def erase_displaced(self, images: Images) -> None:
        self._db.execute(f"DELETE FROM displaced WHERE image {AMONG}", as_json(images))

    def surveyed(self) -> dict[str, int]:
        return {os.fsdecode(path): stamp for path, stamp in self._db.rows("SELECT path, stamp FROM surveyed")}

    def note_surveyed(self, stamps: Mapping[str, int]) -> None:
        if (old := self.surveyed()) != stamps:
            with self._db.transaction():
                self._db.execute_each("DELETE FROM surveyed WHERE path = ?", _each(old.keys() - stamps.keys()))
                changed = [(os.fsencode(path), stamp) for path, stamp in stamps.items() if old.get(path) != stamp]
                self._db.execute_each("REPLACE INTO surveyed VALUES (?, ?)", changed)
