"""Correcting a text's ranking around each mark, by kernel logistic regression.

A mark moves only the images that resemble it, and only by as much as it was a surprise. So a right mark that agrees
with the text changes little, whereas one direction that is fitted to it brings in all that shares its background.
"""

import numpy as np

from pibe_mcp.ranking.features import Floats

SLOPE, EVEN = 0.75, 5.0
"""Before the marks, log-odds gain SLOPE for each standard deviation of a score, and are even at EVEN of them."""
PULL, SHARPNESS = 2.5, 1.5
"""Two images at a cosine c about the collection's mean are tied by PULL × exp(SHARPNESS × (c - 1))."""
STEPS = 5


def corrected(scores: Floats, points: Floats, mark_scores: Floats, marks: Floats, likes: int) -> Floats:
    """The log-odds of `points` (n, D), given `marks` (m, D), of which the first `likes` are liked.

    Both are unit rows about the collection's mean, and their scores are in standard deviations above it.
    """
    shares = _fit(_ties(marks, marks), SLOPE * (mark_scores - EVEN), likes)
    return np.asarray(SLOPE * (scores - EVEN) + _ties(points, marks) @ shares, np.float32)


def _ties(points: Floats, marks: Floats) -> Floats:
    return np.asarray(PULL * np.exp(SHARPNESS * (points @ marks.T - 1)), np.float32)


def _fit(ties: Floats, odds: Floats, likes: int) -> Floats:
    """Each mark's share, by Newton's method.

    At the solution a share is the mark, 1 or 0, less the probability that the fit gives it. So no mark weighs more
    than 1, however wrong it is.
    """
    wanted, shares = np.arange(len(odds)) < likes, np.zeros(len(odds))
    for _ in range(STEPS):
        chances = (1 + np.tanh((odds + ties @ shares) / 2)) / 2
        # Far from even odds the curve is flat, and a full step would overshoot.
        slopes = np.maximum(chances * (1 - chances), 0.1)
        shares += np.linalg.solve(np.eye(len(shares)) + slopes[:, None] * ties, wanted - chances - shares)
    return shares.astype(np.float32)
