"""Guessing names for sibling clusters from their members' vectors.

Each member spreads one vote over the vocabulary, and a vote for a word counts for the headings above it too.
A cluster takes the narrowest word that holds most of its votes.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pibe_mcp.arrays import Floats32
from pibe_mcp.descriptors.siglip.vocabulary import LOOKS, SETTINGS, Vocabulary, vocabulary

# SigLIP's own learned temperature.
_SHARPNESS = 117.3
# "None of these" competes as a word of this cosine, so that a subject outside the vocabulary gets no name.
_ABSTENTION = 0.06
_MAJORITY = 0.7
# The least share of either word in a pair, and of an example that follows a broad word.
_PART = 0.25
# Added to the number of members, so that a handful must agree more than a full sample.
_DOUBT = 0.5


def suggest(groups: Sequence[Floats32]) -> list[str | None]:
    """A different name for each group of unit vectors, shape (members, 768), or None where no name is safe."""
    words = vocabulary()
    names: list[str | None] = [None] * len(groups)
    filled = [number for number, group in enumerate(groups) if len(group)]
    if not filled:
        return names
    members = [groups[number] for number in filled]
    shares = _shares(members, words)
    looks = np.stack([_looks(group, words) for group in members])
    choices = [_choose(share, words) for share in shares]
    for row, choice in enumerate(choices):
        if not choice:
            continue
        name = ", ".join(words.names[word] for word in choice)
        rivals = _rivals(row, choices, shares)
        if not rivals:
            names[filled[row]] = name
        elif detail := _example(choice, shares[row], shares[rivals], words) or _look(row, rivals, looks):
            names[filled[row]] = f"{name} ({detail})"
    uses = Counter(names)
    return [name if uses[name] == 1 else None for name in names]


def subjects(vectors: Floats32) -> list[str | None]:
    """For each unit vector, the narrowest word that holds most of its vote, or None."""
    words = vocabulary()
    shares = _shares(np.split(vectors, len(vectors)), words) * (1 + _DOUBT)
    narrowest = np.where(shares >= _MAJORITY, words.breadth, np.inf).argmin(axis=1)
    return [
        words.names[word] if share[word] >= _MAJORITY else None for word, share in zip(narrowest, shares, strict=True)
    ]


def _shares(groups: list[Floats32], words: Vocabulary) -> Floats32:
    """The share of each group's votes that falls on or under each word: shape (groups, words)."""
    votes = np.concatenate(groups) @ words.vectors.T
    best = votes.max(axis=1, keepdims=True)
    # The floor keeps clear of subnormal numbers, which are slow.
    votes = np.exp(np.maximum(_SHARPNESS * (votes - best), -30))
    votes /= votes.sum(axis=1, keepdims=True) + np.exp(_SHARPNESS * (_ABSTENTION - best))
    ends = np.cumsum([len(group) for group in groups])
    word, depth = np.nonzero(words.lineage >= 0)
    credited = words.lineage[word, depth]
    totals = (own.sum(axis=0) / (len(own) + _DOUBT) for own in np.split(votes, ends[:-1]))
    shares = [np.bincount(credited, total[word]) for total in totals]
    return np.array(shares, np.float32)


def _choose(share: Floats32, words: Vocabulary) -> list[int]:
    """One word, two unrelated words, or none: whichever covers the majority most narrowly."""
    parts = sorted(np.flatnonzero(share >= _PART).tolist(), key=lambda word: -share[word])
    options = [[word] for word in parts]
    options += [
        [first, second]
        for first, second in combinations(parts, 2)
        if max(share[first], share[second]) < _MAJORITY
        and first not in words.lineage[second]
        and second not in words.lineage[first]
    ]
    enough = [option for option in options if share[option].sum() >= _MAJORITY]
    return min(enough, key=lambda option: words.breadth[option].sum(), default=[])


def _rivals(row: int, choices: list[list[int]], shares: Floats32) -> list[int]:
    """The siblings that a group's name does not set it apart from."""
    others = [other for other in range(len(choices)) if other != row]
    covered = [other for other in others if shares[other, choices[row]].sum() >= _MAJORITY]
    # "Fruit" beside one cluster of lemons is informative. Among clusters that are mostly fruit it is not.
    if len(covered) > len(others) / 2:
        return covered
    return [other for other in covered if set(choices[other]) == set(choices[row])]


def _example(choice: list[int], share: Floats32, rivals: Floats32, words: Vocabulary) -> str | None:
    """A narrower word that is common in this group and rare in its rivals."""
    candidates = np.flatnonzero((share >= _PART) & (share >= 3 * rivals.max(axis=0)))
    narrower = [word for word in candidates if word not in choice and set(choice) & set(words.lineage[word])]
    return f"{words.names[max(narrower, key=lambda word: share[word])]}…" if narrower else None


def _look(row: int, rivals: list[int], looks: Floats32) -> str | None:
    """A setting or colour that most of this group has and its rivals lack."""
    telling = (looks[row] >= _MAJORITY) & (looks[rivals].max(axis=0) <= _PART)
    return list(LOOKS)[telling.argmax()] if telling.any() else None


def _looks(group: Floats32, words: Vocabulary) -> Floats32:
    """The share of the group that each setting suits best, then the same for each colour."""
    scores = np.split(group @ words.looks.T, [len(SETTINGS)], axis=1)
    return np.hstack([np.mean(kind == kind.max(axis=1, keepdims=True), axis=0, dtype=np.float32) for kind in scores])
