"""A video is as good a match as its best frame. Its picture is among the photos, and its other frames are here."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Ids
from pibe_mcp.ranking.features import Features, Floats


class Matches(NamedTuple):
    """For some videos: their places among the ids that were asked about, and their best frames' rows and scores."""

    places: Ids
    rows: Ids
    scores: Floats


class Frames:
    """One row for each frame: its video, its time and its vector."""

    def __init__(self, videos: Ids, times: Ids, vectors: NDArray[np.integer[Any]]) -> None:
        self._videos, self.times, self.features = videos, times, Features(vectors)

    def tally(self) -> tuple[int, int, int]:
        """How many frames there are, and the sums of their videos' ids and of their times."""
        return len(self.times), int(self._videos.sum()), int(self.times.sum())

    def replaced(self, videos: Ids, theirs: "Frames") -> "Frames":
        """With `theirs` in place of the frames that these videos had."""
        kept = np.isin(self._videos, videos, invert=True)
        if kept.all() and not len(theirs.times):
            return self
        return Frames(
            np.concatenate([self._videos[kept], theirs._videos]),
            np.concatenate([self.times[kept], theirs.times]),
            np.concatenate([self.features.vectors[kept], theirs.features.vectors]),
        )

    def better(self, pictures: Features, ids: Ids, direction: Floats) -> Matches:
        """Those of `ids` that have a frame which scores higher than their picture."""
        rows = np.flatnonzero(np.isin(self._videos, ids)) if len(self._videos) else self._videos
        scores = self.features.scores(rows, direction)
        order = np.lexsort((-scores, self._videos[rows]))
        videos, firsts = np.unique(self._videos[rows[order]], return_index=True)
        best = order[firsts]
        wins = scores[best] > pictures.scores(videos, direction)
        if not wins.any():
            return Matches(rows[:0], rows[:0], scores[:0])
        by_id = np.argsort(ids, kind="stable")
        return Matches(by_id[ids.searchsorted(videos[wins], sorter=by_id)], rows[best[wins]], scores[best[wins]])
