"""Learning some albums from a sample of the tree, and judging a selection by them."""

from collections.abc import Sequence

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.collection.examples import by_album, in_parts, numbered, sample_of, sample_of_each, unit_points
from pibe_mcp.learning.sorting import Examples, Sorter, Verdicts
from pibe_mcp.log.lessons import Lessons
from pibe_mcp.service.sorting.words import Words
from pibe_mcp.tree.tree import Tree

# How many images of each kind are learnt from. The others are those in neither the albums nor the selection.
MEMBERS, SELECTED, OTHERS, CORRECTIONS = 3_000, 5_000, 1_000, 2_000
# A sample could miss a rare subject, so each album's best few among so many images are added to it.
LEADS, SCOUTED = 8, 32_768


def judged(tree: Tree, albums: Sequence[int], words: Words, images: Ids, known: Ids, lessons: Lessons) -> Verdicts:
    """Verdicts on the sorted `images`, in their order. `known` are all images that have a vector, sorted."""
    examples = _examples(tree, albums, words, images, known, lessons)
    homes = numbered(albums, tree.albums_of(examples))
    settled = np.isin(examples, as_ids(lessons.settled))
    barred = np.stack([np.isin(examples, as_ids(lessons.taken_out.get(album, ()))) for album in albums], axis=1)
    # An image that the user put in some other album may still look like one of these, and is no example against them.
    settled &= (homes >= 0) | (tree.albums_of(examples) == 0)
    selected = np.isin(examples, images)
    fixed = ~selected & ((homes >= 0) | settled)
    # Where words can do so, an earlier sort's guesses are made afresh. They would only vouch for themselves.
    homes[selected & np.isin(examples, as_ids(lessons.guessed)) & words.worded[homes]] = -1
    sorter = Sorter(
        Examples(unit_points(tree, examples), words.said(examples), words.worded, homes, fixed, settled, barred)
    )
    rest = np.setdiff1d(images, examples, assume_unique=True)
    parts = [sorter.of_examples, *(sorter.judge(unit_points(tree, some), words.said(some)) for some in in_parts(rest))]
    all_judged = np.concatenate([examples, rest])
    order = np.argsort(all_judged)
    places = order[all_judged[order].searchsorted(images)]
    return Verdicts(*(np.concatenate(column)[places] for column in zip(*parts, strict=True)))


def _examples(tree: Tree, albums: Sequence[int], words: Words, images: Ids, known: Ids, lessons: Lessons) -> Ids:
    own = by_album(tree, known)
    members = sample_of_each([own.get(album, known[:0]) for album in albums], MEMBERS)
    others = np.setdiff1d(known, np.concatenate([images, *(own[a] for a in albums if a in own)]))
    corrections = np.intersect1d(known, as_ids(lessons.settled.union(*lessons.taken_out.values())))
    samples = [*members, sample_of(images, SELECTED), sample_of(others, OTHERS), sample_of(corrections, CORRECTIONS)]
    if len(images) > SELECTED:
        samples.append(_leads(tree, words, members, sample_of(images, SCOUTED)))
    return np.unique(np.concatenate(samples))


def _leads(tree: Tree, words: Words, members: Sequence[Ids], images: Ids) -> Ids:
    """For each album, the images nearest to its members or, if it has none, to its words."""
    centres = np.array([unit_points(tree, some).sum(axis=0) for some in members])
    has_members = np.array([len(some) > 0 for some in members])
    scores = unit_points(tree, images) @ centres.T
    if not has_members.all():
        scores = np.where(has_members, scores, np.concatenate(list(map(words.said, in_parts(images)))))
    return images[np.argpartition(-scores, LEADS, axis=0)[:LEADS].ravel()]
