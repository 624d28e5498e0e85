"""Points whose least distinct subjects end up in one cluster, unless the top is balanced."""

import numpy as np


def lopsided(seed=0):
    """Ten distinct subjects of 24 points, and forty of 6 that have something in common."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(50), [24] * 10 + [6] * 40))
    centres = np.eye(50, 64)
    centres[10:, -1] = 0.7
    return (centres[labels] + 0.03 * rng.standard_normal((len(labels), 64))).astype(np.float32), labels
