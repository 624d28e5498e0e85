"""Learning a ranking from marks: a linear support vector machine against a sample of the collection."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Ids
from pibe_mcp.ranking.features import Floats, at_most
from pibe_mcp.ranking.norm import Norm

Doubles: TypeAlias = NDArray[np.float64]

BACKGROUND = 256
"""How many unmarked images stand for "everything else"."""
DAMPING = 10
"""A direction that holds 1/DAMPING of the collection's variance counts half, so that fine differences get a say."""
WHITENING = 300
"""The same for `telling`, which has no unlikes to say that a common direction means little."""
MARK_COST = 30
BACKGROUND_COST = 0.6
"""The price of an error on a mark, and on a background image."""
TEXT_WEIGHT = 0.3
"""What one standard deviation of the text's score is worth, where marks are fitted to +1 and -1."""
DROP = -0.3
"""A background image that scores above this may be the subject, and is let go."""
STEPS = 8
STRONG = 48
"""How many of the strongest directions are damped."""
SMALL = 40
"""Up to this many rows, halving a matrix gains nothing."""


@dataclass(frozen=True)
class Query:
    """An image scores features @ direction + offset. If it was learnt, 0 divides the subject from the rest."""

    direction: Floats
    offset: float


class Learner:
    """Holds what a collection's images have in common, so that a query costs only its own marks."""

    def __init__(self, norm: Norm) -> None:
        self._norm = norm
        length = max(float(np.linalg.norm(norm.sample)), 1e-3)
        self._spread = length / max(len(norm.sample), 1) ** 0.5
        # Scaled so that the variances along all directions add up to 1.
        sample = norm.sample / length
        # Only the few strongest directions are damped to any degree, and a few power steps find them.
        basis = np.random.default_rng(0).standard_normal((sample.shape[1], STRONG), np.float32)
        for _ in range(3):
            basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
        reduced = sample @ basis
        variances, rotation = np.linalg.eigh(reduced.T @ reduced)
        self._axes = basis @ rotation
        self._variances = variances
        self._shrink = 1 - (1 + DAMPING * variances) ** -0.5
        chosen = at_most(BACKGROUND, np.arange(len(norm.ids)))
        self._background_ids, self._background = norm.ids[chosen], self._damped(norm.sample[chosen])

    def learn(self, text: Floats | None, liked: Floats, unliked: Floats, marked: Ids) -> Query:
        """`text` is a direction to start from, whose scores are in standard deviations.

        `liked` and `unliked` are features (m, D), and `marked` are the ids that must not serve as background.
        """
        prior = np.zeros_like(self._norm.mean) if text is None else TEXT_WEIGHT * text
        marks = np.vstack([liked, unliked]) - self._norm.mean
        points = np.vstack([self._damped(marks), self._background[~np.isin(self._background_ids, marked)]])
        signs = np.where(np.arange(len(points)) < len(liked), 1.0, -1.0)
        # An image is taken not to be the subject until the text or the marks say so.
        start = points @ self._undamped(prior * np.float32(self._spread)) - 1
        shares = _fit(points @ points.T + 1, signs, start, len(marks)).astype(np.float32)
        direction = self._damped(shares @ points) + prior
        return Query(direction, float(shares.sum()) - 1 - float(self._norm.mean @ direction))

    def telling(self, liked: Floats) -> Floats:
        """What sets the likes (m, D) apart from the collection, by Fisher's discriminant, in standard deviations."""
        centre = liked.mean(axis=0) - self._norm.mean
        shrink = 1 - 1 / (1 + WHITENING * self._variances)
        return self._norm.standard(centre - (centre @ self._axes * shrink) @ self._axes.T)

    def _damped(self, centred: Floats) -> Floats:
        return np.asarray((centred - (centred @ self._axes * self._shrink) @ self._axes.T) / self._spread, np.float32)

    def _undamped(self, direction: Floats) -> Floats:
        stretch = self._shrink / (1 - self._shrink)
        return np.asarray(direction + (direction @ self._axes * stretch) @ self._axes.T, np.float32)


def _fit(kernel: Floats, signs: Doubles, start: Floats, marks: int) -> Doubles:
    """Each point's share in the solution, under a squared hinge loss. The first `marks` points are the user's.

    Part of the background is the subject too. So a background image is let go when the rest, without it, would
    score it as the subject; for least squares, those leave-one-out scores come with the solution.
    """
    background = np.arange(len(signs)) >= marks
    system = kernel + np.diag(np.where(background, 1 / BACKGROUND_COST, 1 / MARK_COST))
    active, trusted = np.ones(len(signs), bool), np.ones(len(signs), bool)
    for _ in range(STEPS):
        rows = np.flatnonzero(active)
        shares = np.zeros(len(signs))
        shares[rows], diagonal = _solve(system[rows][:, rows], (signs - start)[rows])
        scores = start + kernel @ shares
        inside = signs * scores < 1
        scores[rows] = signs[rows] - shares[rows] / diagonal
        trusted = ~background | (scores < DROP)
        if ((inside & trusted) == active).all():
            break
        active = inside & trusted
    return shares


def _solve(system: Doubles, wanted: Doubles) -> tuple[Doubles, Doubles]:
    """The solution of a symmetric system, and the diagonal of its inverse."""
    try:
        root = _inverse_of_lower(np.asarray(np.linalg.cholesky(system), np.float64))
    except np.linalg.LinAlgError:
        # Among nearly identical images, the kernel's rounding can outweigh the costs that make it positive definite.
        inverse = np.asarray(np.linalg.inv(system), np.float64)
        return inverse @ wanted, inverse.diagonal()
    return root @ wanted @ root, np.einsum("ij,ij->j", root, root)


def _inverse_of_lower(lower: Doubles) -> Doubles:
    """By halves, since NumPy's own inverse can't know that a matrix is triangular, and takes three times as long."""
    if len(lower) <= SMALL:
        return np.asarray(np.linalg.inv(lower), np.float64)
    half, inverse = len(lower) // 2, np.zeros_like(lower)
    inverse[:half, :half] = first = _inverse_of_lower(lower[:half, :half])
    inverse[half:, half:] = second = _inverse_of_lower(lower[half:, half:])
    inverse[half:, :half] = -second @ (lower[half:, :half] @ first)
    return inverse
