"""Rough scores for every image, by int8 SIMD, to decide which few thousand are worth scoring exactly."""

import threading
from typing import Literal

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.cores import side_by_side
from pibe_mcp.ranking.features import Features, Floats, as_int8

DIRECT = 250_000
"""Up to this many images, reading all the full vectors is quick enough, and needs no preparation."""
WIDTH = 128
"""Above that, each image gets a sketch of this many bytes: its principal components."""
SAMPLE = 8192
CHUNK = 1024
PART_BYTES = 32_000_000
"""What one thread reads at a time. With smaller parts, threads would often wait for the interpreter's lock."""
SPARE = 8
"""There is room for 1/SPARE more sketches, so that a scan's new images seldom make them all move."""


class Screen:
    def __init__(self, features: Features) -> None:
        self._features = features
        self._lock = threading.Lock()
        self._sketches: Sketches | None = None

    def updated(self, features: Features, changed: Ids) -> "Screen":
        """For the same rows and more, of which those in `changed` have been written since."""
        screen = Screen(features)
        with self._lock:
            if self._sketches:
                self._sketches.update(features, changed)
                screen._sketches = self._sketches
        return screen

    def scores(self, ids: Ids, direction: Floats) -> Floats:
        """About the product of `direction` with the features of each of the sorted `ids`."""
        import simsimd

        metric: Literal["cosine", "dot"]
        rows, metric = self._features.vectors, "cosine"
        if len(rows) <= DIRECT and not self._features.histograms:
            query, length = as_int8(direction)[0], float(np.linalg.norm(direction))
            scale, offset = -length, length
        else:
            with self._lock:
                self._sketches = sketches = self._sketches or Sketches(self._features)
            rows, metric, offset = sketches.codes, "dot", float(sketches.mean @ direction)
            query, scale = as_int8(direction @ sketches.axes)
        scores, size = np.empty(len(ids), np.float32), PART_BYTES // rows.shape[1]

        def score(start: int) -> None:
            some, part = ids[start : start + size], scores[start : start + size]
            span = np.asarray(simsimd.cdist(query, rows[some[0] : some[-1] + 1], metric, out_dtype="float32"))[0]
            np.multiply(span if len(span) == len(some) else span.take(some - some[0]), scale, out=part)
            part += offset

        side_by_side(score, range(0, len(ids), size))
        return scores


class Sketches:
    """`mean` (D,), `axes` (D, w) and `codes` (N or more, w), such that the features are about mean + codes @ axes.T."""

    def __init__(self, features: Features) -> None:
        _, sample = features.sample(SAMPLE)
        self.mean: Floats = sample.sum(axis=0) / max(len(sample), 1)
        sample -= self.mean
        basis = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -WIDTH:]
        # Half the range is left for subjects too rare to be in the sample.
        steps = np.abs(sample @ basis).max(axis=0, initial=1e-3) / 64
        self.axes: Floats = basis * steps
        self._encoder = basis / steps
        self._centre = self.mean @ self._encoder
        self.codes = np.zeros((0, basis.shape[1]), np.int8)
        self.update(features, np.arange(len(features.vectors)))

    def update(self, features: Features, rows: Ids) -> None:
        """In place: a search that is under way sees a row's old sketch or its new one, as it does the row itself."""
        vectors = features.vectors
        if len(vectors) > len(self.codes):
            # The spare rows take no memory until they are written.
            codes = np.zeros((len(vectors) + len(vectors) // SPARE, self.codes.shape[1]), np.int8)
            codes[: len(self.codes)] = self.codes
            self.codes = codes
        for start in range(0, len(rows), CHUNK):
            some = rows[start : start + CHUNK]
            self.codes[some] = np.rint(features.of(vectors[some]) @ self._encoder - self._centre).clip(-127, 127)
