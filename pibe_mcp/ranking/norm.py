"""What is usual in a collection, from a sample of it: scores and likeness are measured against that."""

import numpy as np

from pibe_mcp.ranking.features import Features, Floats

SAMPLE = 1024


class Norm:
    def __init__(self, features: Features) -> None:
        self.ids, sample = features.sample(SAMPLE)
        # As if one more image lay at the origin, so that identical images still differ from their mean.
        self.mean: Floats = sample.sum(axis=0) / np.float32(len(sample) + 1)
        self.sample: Floats = sample - self.mean

    def deviation(self, direction: Floats) -> float:
        """The standard deviation of the collection's scores. It is never 0."""
        return max(float(np.linalg.norm(self.sample @ direction)) / max(len(self.sample), 1) ** 0.5, 1e-6)

    def standard(self, direction: Floats) -> Floats:
        """Scaled so that the collection's scores have a standard deviation of 1."""
        return np.asarray(direction / self.deviation(direction), np.float32)

    def scores(self, rows: Floats, direction: Floats) -> Floats:
        """How far features (n, D) lie above the mean."""
        return np.asarray(rows @ direction - self.mean @ direction, np.float32)

    def centred(self, rows: Floats) -> Floats:
        """Features (n, D) as unit directions from the mean. Two unrelated images then have a cosine near 0."""
        rows = rows - self.mean
        rows /= np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows), 1e-12))[:, None]
        return rows
