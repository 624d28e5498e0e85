"""Carrying images from one model's space into another's, by the examples that both models have seen."""

import numpy as np

from pibe_mcp.arrays import Floats32, Ids, evenly
from pibe_mcp.learning.ridge import Ridge

PENALTY = 0.1
# A sample is chosen among this many times as many points.
CANDIDATES = 16
# For each place in it, so many are drawn, the uncovered ones likeliest. The one that covers most is taken.
TRIALS = 8
_SMALLEST_GAP = 1e-6


def spanning(points: Floats32, count: int) -> Ids:
    """`count` different rows of unit `points` that cover them, small subjects too.

    This is the greedy seeding of k-means++. scikit-learn's gives copies of one picture the same row again and again.
    """
    random, chosen = np.random.default_rng(0), np.zeros(min(count, len(points)), np.int64)
    # Each row's distance to the nearest chosen one.
    gaps = np.full(len(points), 2, np.float32)
    for turn in range(len(chosen)):
        odds = np.cumsum(gaps, dtype=np.float64)
        trials = odds.searchsorted(random.random(TRIALS) * odds[-1], side="right")
        left = np.minimum(gaps, (1 - points[trials] @ points.T).clip(_SMALLEST_GAP))
        best = left.sum(axis=1).argmin()
        chosen[turn], gaps = trials[best], left[best]
        gaps[chosen[turn]] = 0
    return np.sort(chosen)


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
