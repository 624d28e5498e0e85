"""Members that the rest of the library would put in another album."""

from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Floats32, Ids
from pibe_mcp.learning.ridge import Ridge, one_hot, typical

# Albums hold mistakes, so each example is trusted less than in a sort.
PENALTY = 1.0
# An album whose members score less than this for it is not about how its pictures look. It neither loses nor gains.
COHERENT = 0.15
# The least score for the other album, as a share of what its members get.
RESEMBLES = 0.3
# The least lead over its own album. Below it, a person would most often leave the image where it is.
LEAD = 0.2


class Suspicions(NamedTuple):
    """For each image, the best other album, and from 0 to 1 how much better that is than its own."""

    album: Ids
    lead: Floats32


class Misfits:
    """Learns from unit `points` (n, d) in `albums` (n,), numbered from 0 to `count` - 1."""

    def __init__(self, points: Floats32, albums: Ids, count: int) -> None:
        ridge, members = Ridge(points, PENALTY), one_hot(albums, count)
        scores = ridge.left_out(members)
        self._typical, self._scorer = typical(scores, members), ridge.scorer(members)
        self.of_examples = self._suspicions(scores, albums)

    def judge(self, points: Floats32, albums: Ids) -> Suspicions:
        return self._suspicions(self._scorer(points), albums)

    def _suspicions(self, scores: Floats32, albums: Ids) -> Suspicions:
        rows, coherent = np.arange(len(scores)), self._typical >= COHERENT
        own = scores[rows, albums].clip(0)
        others = np.where(coherent, scores, 0)
        others[rows, albums] = 0
        best = others.argmax(axis=1)
        other = others[rows, best]
        lead = (other - own) / (other + own + 0.05)
        suspect = coherent[albums] & (lead > LEAD) & (other > RESEMBLES * self._typical[best])
        return Suspicions(best, np.where(suspect, lead, 0).astype(np.float32))
