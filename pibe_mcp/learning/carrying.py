"""Carrying images from one model's space into another's, by the examples that both models have seen."""

import numpy as np

from pibe_mcp.arrays import Floats32, Ids, evenly
from pibe_mcp.learning.ridge import Ridge

PENALTY = 0.1
# A sample is chosen among this many times as many points.
CANDIDATES = 16


def spanning(points: Floats32, count: int) -> Ids:
    """Rows of unit `points` that cover them, small subjects too: each is likelier the further it is from the others.

    This is the seeding of k-means++. scikit-learn's takes longer to import than this takes to run.
    """
    random = np.random.default_rng(0)
    chosen: list[int] = []
    gaps = np.full(len(points), 2.0)
    while len(chosen) < count and gaps.any():
        chosen.append(int(random.choice(len(points), p=gaps / gaps.sum())))
        gaps = np.minimum(gaps, (1 - points @ points[chosen[-1]]).clip(0))
        gaps[chosen[-1]] = 0
    return np.sort(np.array(chosen, np.int64))


def candidates(images: Ids, count: int) -> Ids:
    """Enough of the images to choose a sample of `count` from."""
    return images[evenly(len(images), CANDIDATES * count)]


class Carrier:
    """Fitted to examples' unit `points` (n, d) and their unit `vectors` (n, D) in the other space."""

    def __init__(self, points: Floats32, vectors: Floats32) -> None:
        # What is like no example comes out as the usual picture.
        self._mean = vectors.mean(axis=0)
        self._scorer = Ridge(points, PENALTY).scorer(vectors - self._mean)

    def __call__(self, points: Floats32) -> Floats32:
        return np.asarray(self._scorer(points) + self._mean, np.float32)
