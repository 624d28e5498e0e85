"""Kernel ridge regression from images' points to albums, which can also score each example as if it were left out."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from pibe_mcp.arrays import Floats32, evenly

# The kernel is exp(SHARPNESS × (cosine − 1)).
SHARPNESS = 1.5
# It is approximated through so many of the examples (Nyström), which makes the cost linear in the rest.
LANDMARKS = 1_024
CHUNK = 2_048
# Copies of a picture would make the landmarks' kernel matrix singular.
_JITTER = 1e-3


def _kernel(points: Floats32, landmarks: Floats32) -> Floats32:
    values = points @ (SHARPNESS * landmarks.T)
    values -= SHARPNESS
    return np.exp(values, out=values)


@dataclass(frozen=True)
class Scorer:
    landmarks: Floats32
    coefficients: Floats32

    def __call__(self, points: Floats32) -> Floats32:
        """From unit rows (n, d) to scores (n, albums): near 1 among an album's members, and near 0 away from them."""
        chunks = np.split(points, range(CHUNK, len(points), CHUNK))
        return np.concatenate([_kernel(chunk, self.landmarks) @ self.coefficients for chunk in chunks])


class Ridge:
    """Over unit `points` (n, d), for any targets (n, albums). A larger `penalty` trusts each example less."""

    def __init__(self, points: Floats32, penalty: float, weights: Floats32 | None = None) -> None:
        self._weights = np.ones((len(points), 1), np.float32) if weights is None else weights[:, None]
        self._landmarks = points[evenly(len(points), LANDMARKS)]
        among = _kernel(self._landmarks, self._landmarks).astype(np.float64)
        # In these axes the landmarks are orthonormal, so that float32 is exact enough for the large products.
        axes = _inverse_root(among + _JITTER * np.eye(len(among)))
        features, scatter = Scorer(self._landmarks, axes)(points), penalty * np.eye(len(among))
        chunks = [slice(start, start + CHUNK) for start in range(0, len(points), CHUNK)]
        for rows in chunks:
            scaled = features[rows] * np.sqrt(self._weights[rows])
            scatter += scaled.T @ scaled
        root = _inverse_root(scatter)
        # In place, since this is the largest array of a sort.
        for rows in chunks:
            features[rows] = features[rows] @ root
        self._basis, self._axes = features, axes @ root
        self._leverage = np.einsum("ij,ij->i", self._basis, self._basis)[:, None] * self._weights

    def left_out(self, targets: Floats32) -> Floats32:
        """Each example's scores by a fit to all the others."""
        fitted = self._basis @ (self._basis.T @ (self._weights * targets))
        return np.asarray((fitted - self._leverage * targets) / (1 - self._leverage), np.float32)

    def scorer(self, targets: Floats32) -> Scorer:
        return Scorer(self._landmarks, self._axes @ (self._basis.T @ (self._weights * targets)))


def _inverse_root(matrix: np.ndarray[tuple[int, ...], np.dtype[np.float64]]) -> Floats32:
    """R such that R Rᵀ is the inverse of a positive definite matrix."""
    return np.asarray(solve_triangular(cholesky(matrix), np.eye(len(matrix))), np.float32)


def one_hot(albums: np.ndarray[tuple[int, ...], np.dtype[np.int64]], count: int) -> Floats32:
    """Targets for examples whose albums are numbered from 0. A negative number stands for none."""
    return np.asarray(albums[:, None] == np.arange(count), np.float32)


def typical(scores: Floats32, targets: Floats32) -> Floats32:
    """For each album, the mean score of its members."""
    return np.asarray((scores * targets).sum(axis=0) / targets.sum(axis=0).clip(1), np.float32)
