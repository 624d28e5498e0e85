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
