"""A file of vectors in which the row is the image id, with a checksum for each row in the catalog.

A file only ever grows, so that other processes can map it. A write has three steps, and a kill between any two leaves
nothing that looks like damage: the catalog notes which rows will change, they are written, and their checksums follow.
"""

import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from pibe_mcp.arrays import Ids, Vectors, in_chunks
from pibe_mcp.catalog.database import Database
from pibe_mcp.errors import PibeError

CHUNK = BLOCK = 1_024
# In place of a checksum. Those are odd.
UNWRITTEN, BEING_WRITTEN, LOST = 0, 2, 4
Sums = np.ndarray[tuple[int], np.dtype[np.uint32]]


def checksums(rows: Vectors) -> Sums:
    return np.fromiter((zlib.crc32(row) | 1 for row in np.ascontiguousarray(rows)), np.uint32, len(rows))


class VectorFile:
    def __init__(self, db: Database, path: Path, dtype: str, width: int) -> None:
        self._db, self.path, self.width = db, path, width
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self._mapped: Vectors = np.zeros((0, width), self.dtype)
        self._inode = 0
        self._checked: tuple[object, Ids] | None = None

    def _map(self) -> Vectors:
        rows = self._stamp()[0] // (self.width * self.dtype.itemsize)
        if not rows:
            return np.zeros((0, self.width), self.dtype)
        return np.asarray(np.memmap(self.path, self.dtype, "r", shape=(rows, self.width)))

    def _stamp(self) -> tuple[int, int, int]:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return 0, 0, 0
        return status.st_size, status.st_mtime_ns, status.st_ino

    def all(self) -> Vectors:
        size, _, inode = self._stamp()
        if size != self._mapped.nbytes or inode != self._inode:
            self._mapped, self._inode = self._map(), inode
        return self._mapped

    def take(self, ids: Ids) -> Vectors:
        try:
            return self._mapped.take(ids, axis=0)
        except IndexError:
            return self._padded(self.all(), ids)

    def _padded(self, rows: Vectors, ids: Ids) -> Vectors:
        """An image that has no vector yet may lie past the end, and reads as zeros."""
        taken = np.zeros((len(ids), self.width), self.dtype)
        taken[ids < len(rows)] = rows[ids[ids < len(rows)]]
        return taken

    def read_once(self, ids: Ids) -> Vectors:
        """`take`, for a pass over the whole file: it maps the file for a moment, so the pages do not stay resident."""
        return np.concatenate(
            [self._padded(self._map(), chunk) for chunk in np.split(ids, range(CHUNK, len(ids), CHUNK))]
        )

    def unwritten(self, ids: Ids) -> Ids:
        return np.compress(self._sums_of(ids) % 2 == 0, ids)

    def write(self, ids: Ids, vectors: Vectors) -> None:
        self.announce(ids)
        self.put(ids, vectors)
        self.seal(ids, vectors)

    def announce(self, ids: Ids) -> None:
        if not len(ids):
            return
        if not self._as_left() and len(self.damaged()):
            raise PibeError(
                f"{self.path} was changed by another program.", "Run `pibe scan` again, to mend it.", "damaged"
            )
        with self._db.transaction():
            self._set_sums(ids, BEING_WRITTEN)
            self._note(writing=True)

    def put(self, ids: Ids, vectors: Vectors) -> None:
        """Durable once it returns."""
        if not len(ids):
            return
        self.path.parent.mkdir(exist_ok=True)
        self.path.touch()
        runs = np.flatnonzero(np.diff(ids) != 1) + 1
        with open(self.path, "r+b") as file:
            for run, rows in zip(np.split(ids, runs), np.split(vectors, runs), strict=True):
                file.seek(int(run[0]) * self.width * self.dtype.itemsize)
                file.write(rows.astype(self.dtype).tobytes())
            file.flush()
            os.fsync(file.fileno())

    def seal(self, ids: Ids, vectors: Vectors) -> None:
        if len(ids):
            with self._db.transaction():
                self._set_sums(ids, checksums(vectors.astype(self.dtype)))
                self._note(writing=False)

    def clear(self, ids: Ids) -> None:
        """Zero rows that are marked as being written, and make them unwritten."""
        inside = ids[ids < len(self.all())]
        for chunk in in_chunks(inside, 16 * CHUNK):
            self.put(chunk, np.zeros((len(chunk), self.width), self.dtype))
        with self._db.transaction():
            self._set_sums(ids, UNWRITTEN)
            self._note(writing=False)

    def mark(self, ids: Ids, state: int) -> None:
        self._set_sums(ids, state)

    def equal_to(self, vector: Vectors) -> Ids:
        ids = self.marked(int(checksums(vector.astype(self.dtype)[None])[0]))
        return np.compress((self.take(ids) == vector).all(axis=1), ids)

    def marked(self, state: int) -> Ids:
        return np.flatnonzero(self.sums() == state)

    def accept(self) -> None:
        """Note that the file, as it is now, has been checked."""
        if self._noted() != (*self._stamp()[:2], False):
            self._note(writing=False)

    def damaged(self, *, thoroughly: bool = False) -> Ids:
        """The rows that are not as they were written. Unless thorough, it trusts a file that nothing else touched."""
        stamp = self._stamp()
        if stamp[2] != self._inode or stamp[0] < self._mapped.nbytes:
            self.all()
        if not thoroughly and self._as_left():
            return np.zeros(0, np.int64)
        if thoroughly or self._checked is None or self._checked[0] != (stamp, self._noted()):
            key, sums = (stamp, self._noted()), self.sums()
            ids = np.flatnonzero(sums % 2)
            chunks = np.split(ids, range(16 * CHUNK, len(ids), 16 * CHUNK))
            wrong = np.concatenate([chunk[checksums(self.read_once(chunk)) != sums[chunk]] for chunk in chunks])
            # A scan may have written some of them meanwhile.
            self._checked = key, wrong[self._sums_of(wrong) == sums[wrong]]
        return self._checked[1]

    def _noted(self) -> tuple[int, int, bool] | None:
        rows = self._db.rows("SELECT size, mtime, writing FROM vector_files WHERE name = ?", self.path.name)
        return rows[0] if rows else None

    def _as_left(self) -> bool:
        if (noted := self._noted()) is None:
            return True
        (size, mtime, _), (noted_size, noted_mtime, writing) = self._stamp(), noted
        return size >= noted_size if writing else (size, mtime) == (noted_size, noted_mtime)

    def _note(self, *, writing: bool) -> None:
        self._db.execute("REPLACE INTO vector_files VALUES (?, ?, ?, ?)", self.path.name, *self._stamp()[:2], writing)

    def sums(self, least: int = 0) -> Sums:
        """By row: to the end of the last block, and for `least` rows if that is more."""
        blocks = self._db.rows("SELECT block, sums FROM checksums WHERE name = ? ORDER BY block", self.path.name)
        sums = np.zeros(max((blocks[-1][0] + 1) * BLOCK if blocks else 0, least), np.uint32)
        for block, stored in blocks:
            sums[block * BLOCK : (block + 1) * BLOCK] = np.frombuffer(stored, "<u4")
        return sums

    def _sums_of(self, ids: Ids) -> Sums:
        sums = np.append(self.sums(), np.uint32(UNWRITTEN))
        return sums.take(ids, mode="clip")

    def _set_sums(self, ids: Ids, sums: Sums | int) -> None:
        order = np.argsort(ids)
        ids, values = ids[order], np.broadcast_to(sums, len(ids))[order]
        cuts = np.flatnonzero(np.diff(ids // BLOCK)) + 1
        for some, their in zip(np.split(ids, cuts), np.split(values, cuts), strict=True):
            if len(some):
                key = self.path.name, int(some[0]) // BLOCK
                stored = self._db.value("SELECT sums FROM checksums WHERE name = ? AND block = ?", *key)
                block = np.frombuffer(stored, "<u4").copy() if stored else np.zeros(BLOCK, "<u4")
                block[some % BLOCK] = their
                self._db.execute("REPLACE INTO checksums VALUES (?, ?, ?)", *key, block.tobytes())
