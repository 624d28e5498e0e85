"""A search index that follows its vector file while another process writes to it.

The rows' checksums tell which have changed, so a scan's batch costs the index only that batch.
"""

import threading

import numpy as np

from pibe_mcp.arrays import Ids, Mask, as_ids
from pibe_mcp.catalog.vectors import BEING_WRITTEN, Sums, VectorFile
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.ranking import Index
from pibe_mcp.ranking.frames import Frames

DRIFT = 0.1
"""Once this share of the vectors has changed, the index learns anew what is usual among them."""


class Follower:
    def __init__(self, visible: Visible, model: int, file: VectorFile) -> None:
        self._visible, self.model, self._file = visible, model, file
        self._lock = threading.Lock()
        self._state: object = None
        self._index: Index | None = None
        self._frames = self._read_frames(as_ids(()))
        self._lacking = as_ids(())
        # By id: the checksum that the index is true to, and whether that is of a vector.
        self._sums: Sums = np.zeros(0, np.uint32)
        self._filled: Mask = np.zeros(0, bool)
        # How many more rows may change before the index is made anew.
        self._allowance = 0.0

    def current(self) -> tuple[Index, Ids]:
        """The index, and the sorted ids that have no vector in it."""
        with self._lock:
            state = self._visible.state()
            if self._index is None or state != self._state:
                # Should this fail halfway, the next search starts afresh.
                index, self._index = self._index, None
                self._index, self._state = self._caught_up(index), state
            return self._index, self._lacking

    def has_vectors(self) -> bool:
        self.current()
        return bool(self._filled.any())

    def _caught_up(self, index: Index | None) -> Index:
        changed = self._changed_rows() if index else self._all_rows()
        # After the checksums: a row that has one is in the file by now.
        vectors = self._file.all()
        self._lacking = np.flatnonzero(~self._filled[1 : self._visible.last_id() + 1]) + 1
        self._allowance -= len(changed)
        if index is None or self._allowance < 0:
            self._allowance, self._frames = DRIFT * np.count_nonzero(self._filled), self._read_frames()
            return Index(vectors, self._frames)
        self._frames = self._frames.replaced(changed, self._read_frames(changed))
        # A video may be hidden, or be cut so that its picture stays the same.
        if self._frames.tally() != self._visible.frames_tally(self.model):
            self._frames = self._read_frames()
        return index.updated(vectors, self._frames, changed[changed < len(vectors)])

    def _all_rows(self) -> Ids:
        """A row that is being written has a vector unless this is its first."""
        self._sums = self._read_sums()
        self._filled = self._sums % 2 == 1
        if len(busy := np.flatnonzero(self._sums[: len(self._file.all())] == BEING_WRITTEN)):
            self._filled[np.setdiff1d(busy, self._visible.lacking(self.model), assume_unique=True)] = True
        return np.flatnonzero(self._filled)

    def _changed_rows(self) -> Ids:
        """A row that is being written counts as it was, until it has its new checksum."""
        sums = self._read_sums()
        if more := len(sums) - len(self._sums):
            self._sums, self._filled = np.pad(self._sums, (0, more)), np.pad(self._filled, (0, more))
        changed = np.flatnonzero(sums != self._sums)
        changed = np.compress(sums[changed] != BEING_WRITTEN, changed)
        self._sums[changed], self._filled[changed] = sums[changed], sums[changed] % 2 == 1
        return changed

    def _read_sums(self) -> Sums:
        """One for each id, at least."""
        return self._file.sums(max(len(self._sums), self._visible.last_id() + 1))

    def _read_frames(self, videos: Ids | None = None) -> Frames:
        rows, file = self._visible.frames(self.model, videos), self._file
        vectors = np.frombuffer(b"".join(vector for _, _, vector in rows), file.dtype).reshape(-1, file.width)
        return Frames(as_ids(video for video, _, _ in rows), as_ids(time for _, time, _ in rows), vectors)
