"""Whether a scan builds the tree anew, and on which model."""

from dataclasses import dataclass
from typing import NamedTuple

from pibe_mcp.catalog.analyses import COLOR

OUTGROWN_TIMES, OUTGROWN_BY = 10, 1_000


@dataclass(frozen=True)
class Situation:
    # The tree's model, or None before there is a tree; how many images there are; and how many it was built for.
    model: int | None
    images: int
    built_for: int
    # The first scan has not finished.
    first: bool = False
    # All below is known only once the analysers have run. The model that the user wants, if enough images have it:
    wanted: int | None = None
    # Whether the scan may move to that model unasked. It does not leave a tree that someone went back to.
    may_switch: bool = False
    # Someone asked for a rebuild, and with it for the wanted model.
    asked: bool = False
    model_asked: bool = False
    # Some images were placed by a preview, or with no vector at all, and have a true one now.
    misplaced: bool = False


class Build(NamedTuple):
    model: int
    asked: bool = False


def next_build(now: Situation) -> Build | None:
    """None leaves the tree as it is, and new images descend it."""
    if now.model is None:
        return Build(COLOR if now.wanted is None else now.wanted)
    if now.asked:
        # A switch that is due anyway comes after, as an event of the scan's own, so that an undo leaves it.
        return Build(now.wanted if now.model_asked and now.wanted is not None else now.model, asked=True)
    if now.may_switch and now.wanted is not None and now.wanted != now.model:
        return Build(now.wanted)
    # Descent can't widen the top of a tree, so one made for a trial folder would not do for a whole library.
    outgrown = now.images >= max(OUTGROWN_TIMES * now.built_for, now.built_for + OUTGROWN_BY)
    if now.misplaced or (now.first and now.images != now.built_for) or (outgrown and now.wanted == now.model):
        return Build(now.model)
    return None
