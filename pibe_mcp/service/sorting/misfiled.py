"""Which members of albums probably belong in another."""

from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Floats32, Ids
from pibe_mcp.collection.examples import by_album, in_parts, numbered, sample_of_each, unit_points
from pibe_mcp.log.lessons import Lessons
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

EXAMPLES = 8_000
# A member of a smaller album has too few others to be judged by.
SMALLEST = 3
# Scores are held for every example and album, so only the largest albums take part.
MOST_ALBUMS = 2_000


class Suspects(NamedTuple):
    images: Ids
    albums: Ids
    leads: Floats32


def suspects(tree: Tree, known: Ids) -> Suspects | None:
    """The likeliest first, among the `known` images, which are sorted. None if there are not two albums to compare."""
    # Imported here, since SciPy is slow to load and most searches are for something else.
    from pibe_mcp.learning.misfits import Misfits

    own = {album: some for album, some in by_album(tree, known).items() if album != ROOT and len(some) >= SMALLEST}
    albums = sorted(sorted(own, key=lambda album: -len(own[album]))[:MOST_ALBUMS])
    if len(albums) < 2:
        return None
    groups = [own[album] for album in albums]
    examples = np.concatenate(sample_of_each(groups, EXAMPLES))
    rest = np.setdiff1d(np.concatenate(groups), examples, assume_unique=True)

    def homes(images: Ids) -> Ids:
        return numbered(albums, tree.albums_of(images))

    misfits = Misfits(unit_points(tree, examples), homes(examples), len(albums))
    parts = [misfits.of_examples, *(misfits.judge(unit_points(tree, some), homes(some)) for some in in_parts(rest))]
    others, leads = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(-leads, kind="stable")[: np.count_nonzero(leads > 0)]
    return Suspects(np.concatenate([examples, rest])[order], np.array(albums)[others[order]], leads[order])


def still_open(found: Suspects, lessons: Lessons) -> Suspects:
    """Without what the user has decided: an image's place, or that it does not belong in the album suggested."""
    pairs = zip(found.images.tolist(), found.albums.tolist(), strict=True)
    is_open = [image not in lessons.settled and image not in lessons.taken_out.get(to, ()) for image, to in pairs]
    return Suspects(*(column[np.array(is_open, bool)] for column in found))
