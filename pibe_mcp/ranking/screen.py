"""Rough scores for every image, by int8 SIMD, to decide which few thousand are worth scoring exactly."""

import threading

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Ids
from pibe_mcp.ranking.features import Features, Floats

DIRECT = 250_000
"""Up to this many images, reading all the full vectors is quick enough, and needs no preparation."""
WIDTH = 128
"""Above that, each image gets a sketch of this many bytes: its principal components."""
SAMPLE = 8192
CHUNK = 1024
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

    def scores(self, direction: Floats) -> Floats:
        """About the product of `direction` with each image's features."""
        import simsimd

        vectors = self._features.vectors
        if len(vectors) <= DIRECT and not self._features.histograms:
            distances = simsimd.cdist(_as_int8(direction)[0], vectors, "cosine", out_dtype="float32")
            return np.asarray((1 - np.asarray(distances)[0]) * np.linalg.norm(direction), np.float32)
        with self._lock:
            self._sketches = sketches = self._sketches or Sketches(self._features)
        query, step = _as_int8(direction @ sketches.axes)
        scores = np.asarray(simsimd.cdist(query, sketches.codes[: len(vectors)], "dot", out_dtype="float32"))[0] * step
        scores += sketches.mean @ direction
        return np.asarray(scores, np.float32)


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


def _as_int8(query: Floats) -> tuple[NDArray[np.int8], float]:
    """The query as one int8 row, and the value of one step."""
    step = float(np.abs(query).max()) / 127 or 1.0
    return np.rint(query[None] / step).astype(np.int8), step
