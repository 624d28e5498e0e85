"""Whether a new photo belongs in an album, by the album's members and by all the older photos that are not in it."""

import math

from pibe_mcp.arrays import Floats32, Ids
from pibe_mcp.learning.ridge import Ridge, one_hot, typical

PENALTY = 0.03
# A score is about the share of a photo's look-alikes that are in the album.
SURE, UNSURE = 0.57, 0.25
# An album that holds few of its look-alikes is never sure. It asks about photos that score nearly as its members do.
LIKE_MEMBERS, LEAST = 0.7, 0.05


class Newcomers:
    """Learns from unit `points` (n, d) in `albums` (n,), numbered from 0 to `count` - 1, or -1 for any other place."""

    def __init__(self, points: Floats32, albums: Ids, count: int) -> None:
        ridge, members = Ridge(points, PENALTY), one_hot(albums, count)
        self.scores = ridge.scorer(members)
        # For each album, the least score at which a photo is worth asking about.
        self.worth_asking = (LIKE_MEMBERS * typical(ridge.left_out(members), members)).clip(LEAST, UNSURE)


def percent(score: float) -> int:
    """A score as a rough probability. One that is just `SURE` gives 80, as the least that a sort files."""
    return math.floor(100 / (1 + math.exp(10 * (SURE - score)) / 4))
