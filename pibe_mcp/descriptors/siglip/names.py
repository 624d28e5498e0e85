"""Guessing names for sibling clusters, and for single images, from their vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Floats32
from pibe_mcp.descriptors.siglip import wording
from pibe_mcp.descriptors.siglip.vocabulary import FACETS, LOOKS, vocabulary

_BLENDS = 16
_FEW = 2
# The mean cosine with their centroid above which images count as one.
_SAME = 0.98
# A detail is true of this share of a group, and at least twice as common there as among its rivals.
_MOSTLY = 0.6
# Its least cosine with the group, and the least lead of that over the rivals'.
_PRESENT, _LEAD = 0.045, 0.012
# The least fit of a second subject. It is seldom what a picture is mainly of.
_GLIMPSED = 0.15


class _Name(NamedTuple):
    words: tuple[int, ...]
    look: str = "{}"

    @property
    def meaning(self) -> tuple[frozenset[int], str]:
        return frozenset(self.words), self.look

    def __str__(self) -> str:
        return self.look.format(", ".join(vocabulary().words[word].plural for word in self.words))


class _Profile(NamedTuple):
    """Means over a group, for each word or each look."""

    votes: Floats32
    scores: Floats32
    looks: Floats32
    look_scores: Floats32


def suggest(groups: Sequence[Floats32]) -> list[str | None]:
    """A name for each group of unit vectors, shape (members, 768), or None where no name is safe.

    Groups that nothing tells apart get the same name.
    """
    blends = [_blended(group) for group in groups]
    if not any(map(len, blends)):
        return [None] * len(groups)
    ends = np.cumsum([len(rows) for rows in blends])[:-1]
    all_scores = np.concatenate(blends) @ vocabulary().vectors.T
    scores, fits = np.split(all_scores, ends), np.split(wording.fits(all_scores), ends)
    # Near misses cancel out over many pictures. One picture's don't, so it is judged by the stricter votes.
    names = [
        _Name(wording.choose(wording.votes(own) if _is_one_picture(group) else fit))
        for group, own, fit in zip(groups, scores, fits, strict=True)
    ]
    for alike in _namesakes(names):
        profiles = [_profile(blends[row], scores[row]) for row in alike]
        totals = [np.sum(field, axis=0) for field in zip(*profiles, strict=True)]
        for row, own in zip(alike, profiles, strict=True):
            rivals = _Profile(*((total - mine) / (len(alike) - 1) for total, mine in zip(totals, own, strict=True)))
            words = names[row].words
            names[row] = (
                _narrower(words, scores[row], own, rivals)
                or _with_look(words, own, rivals)
                or _with_second_subject(words, fits[row], own, rivals)
                or names[row]
            )
    # "Cats, dogs" is no other name than "dogs, cats".
    spelt = {name.meaning: str(name) for name in reversed(names)}
    return [spelt[name.meaning] or None for name in names]


def subjects(vectors: Floats32) -> list[str | None]:
    """For each unit vector, the narrowest word that holds most of its vote, or None."""
    words = vocabulary()
    held = (wording.votes(vectors @ words.vectors.T) >= wording.MAJORITY) & (words.breadth > 0)
    narrowest = np.where(held, words.breadth, np.inf).argmin(axis=1)
    return [words.words[word].singular if row[word] else None for word, row in zip(narrowest, held, strict=True)]


def _is_one_picture(group: Floats32) -> bool:
    """Whether there are very few images, or a burst of nearly the same one."""
    return len(group) <= _FEW or bool(np.linalg.norm(group.mean(axis=0)) > _SAME)


def _blended(group: Floats32) -> Floats32:
    """The directions of runs of neighbours. What they have in common stays, and what one image adds by chance fades."""
    if len(group) <= _BLENDS:
        return group
    runs = np.arange(len(group)) * _BLENDS // len(group)
    sums = (runs == np.arange(_BLENDS)[:, None]).astype(np.float32) @ group
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9))


def _namesakes(names: list[_Name]) -> Iterator[list[int]]:
    rows = defaultdict(list)
    for row, name in enumerate(names):
        if name.words:
            rows[name.meaning].append(row)
    return (alike for alike in rows.values() if len(alike) > 1)


def _profile(blends: Floats32, scores: Floats32) -> _Profile:
    look_scores = blends @ vocabulary().looks.T
    facets = np.split(look_scores, np.cumsum([len(facet) for facet in FACETS])[:-1], axis=1)
    looks = np.hstack([facet == facet.max(axis=1, keepdims=True) for facet in facets])
    return _Profile(
        wording.share(wording.votes(scores)), scores.mean(axis=0), wording.share(looks), look_scores.mean(axis=0)
    )


def _narrower(words: tuple[int, ...], scores: Floats32, own: _Profile, rivals: _Profile) -> _Name | None:
    """Words under the shared ones that are common in this group and rare in its rivals."""
    lineage = vocabulary().lineage
    telling = np.flatnonzero(own.votes > np.maximum(2 * rivals.votes, 0.1)).tolist()
    if not (below := [word for word in telling if set(words) & set(lineage[word][:-1])]):
        return None
    # By votes, since near misses would let each kind of a subject stand for the others.
    votes = np.zeros_like(scores)
    votes[:, below] = wording.votes(scores)[:, below]
    chosen = wording.choose(votes, _MOSTLY)
    return _Name(chosen) if chosen else None


def _with_look(words: tuple[int, ...], own: _Profile, rivals: _Profile) -> _Name | None:
    """A setting or colour that most of this group has and its rivals lack."""
    lead = own.look_scores - rivals.look_scores
    telling = (own.looks >= np.maximum(_MOSTLY, 2 * rivals.looks)) & (own.look_scores >= _PRESENT) & (lead >= _LEAD)
    looks = [look for look in np.flatnonzero(telling) if LOOKS[look]]
    return _Name(words, LOOKS[max(looks, key=lambda look: lead[look])]) if looks and len(words) == 1 else None


def _with_second_subject(words: tuple[int, ...], fit: Floats32, own: _Profile, rivals: _Profile) -> _Name | None:
    """Something of another kind that shows in this group more than in its rivals."""
    known = vocabulary()
    telling = (wording.share(fit) >= _GLIMPSED) & (own.scores >= _PRESENT) & (own.scores - rivals.scores >= _LEAD)
    kinds = {known.lineage[word][0] for word in words}
    others = [
        word
        for word in np.flatnonzero(telling & (known.breadth > 0)).tolist()
        if known.lineage[word][0] not in kinds and not known.words[word].vague
    ]
    if not others or len(words) == wording.MOST_WORDS:
        return None
    return _Name((*words, max(others, key=lambda word: own.scores[word])))
