"""Where a ranking's subject ends, and whether it is there at all."""

from statistics import NormalDist

import numpy as np

from pibe_mcp.ranking.features import Floats

FEWEST = 4
WINDOW = 0.15
"""A drop is measured from this share of a rank above it to as much below."""
CLEAR = 3.0
"""How many times steeper than the ranking below it a drop must be."""
LOW, HIGH = -0.2, 0.45
BLUR = 0.12
CHANCE = -9.7
"""The log of the mean odds that a text describes an image, below which the images hold no more of it than chance."""
CLEAR_ODDS = -2.0
"""One image with log-odds above this shows that the subject is there, among however many others."""


def valley(scores: Floats, total: int) -> float | None:
    """The score at which the ranking thins out most, or None if it nowhere clearly does.

    `scores` are the best of `total`, in falling order. The drop across a stretch of ranks is measured against the
    drop that normally distributed scores would have there, since any ranking is sparse at its top.
    """
    last = int(0.8 * len(scores))
    if last < 2 * FEWEST:
        return None
    ranks = np.unique(np.geomspace(FEWEST, last, 96).astype(int))
    reach = np.maximum(2, (WINDOW * ranks).astype(int))
    above, below = ranks - 1 - reach, np.minimum(ranks + reach, len(scores) - 1)
    quantile = np.vectorize(NormalDist().inv_cdf)
    drops = (scores[above] - scores[below]) / (quantile((below + 0.5) / total) - quantile((above + 0.5) / total))
    best = int(drops.argmax())
    if drops[best] <= CLEAR * np.median(drops[best:]):
        return None
    stretch = scores[above[best] : below[best] + 1]
    gap = int(np.diff(stretch).argmin())
    return float(stretch[gap] + stretch[gap + 1]) / 2


def thinnest(*scores: Floats) -> float:
    """Where scores that were fitted to marks are least crowded, between the subject at +1 and the rest at -1."""
    counts, edges = np.histogram(np.concatenate([np.compress(some > -0.6, some) for some in scores]), 160, (-0.6, 1))
    middles = (edges[:-1] + edges[1:]) / 2
    options = middles[(middles > LOW) & (middles < HIGH)]
    crowding = np.exp(-0.5 * np.square((options[:, None] - middles) / BLUR)) @ counts
    return float(options[crowding.argmin()])


def is_absent(odds: Floats, total: int) -> bool:
    """Whether a text describes none of `total` images, given the model's log-odds for the best of them.

    The best of many images is a better match than the best of few, by chance alone. The mean of the odds does not
    grow so, which lets one bar serve an album and a library.
    """
    return bool(odds.max() < CLEAR_ODDS and np.logaddexp.reduce(odds) - np.log(total) < CHANCE)
