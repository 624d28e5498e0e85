"""Which words suit one image, or one group of images.

Each image spreads one vote over the vocabulary, and a vote for a word counts for the headings above it too.
Scores are cosines with the words' vectors, and have shape (images, words).
"""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Floats32
from pibe_mcp.descriptors.siglip.vocabulary import vocabulary

MOST_WORDS = 3
MAJORITY = 0.7
# SigLIP's own learned temperature.
_SHARPNESS = 117.3
# "None of these" competes as a word of this cosine, so that a subject outside the vocabulary gets no name.
_ABSTENTION = 0.06
# No word fits fully below this cosine, even if it is the best.
_CONVINCING = 0.0725
# Several words can be true of one image. A word's fit falls to 0 when it is this far behind the best.
_REACH = 0.025
# The least fit of a name, as a mean over the group.
_ENOUGH = 0.5
# What a second or third word must add. One image alone never pays for it.
_WORD_COST = 0.09
# A heading is worth this much less than a single word, times the log of its breadth.
_BREADTH_COST = 0.08
# A vague heading keeps this share of that worth.
_VAGUE_WORTH = 0.5
_CANDIDATES = 12
# Added to the number of images, so that a handful must agree more than a full sample.
_DOUBT = 0.5


def votes(scores: Floats32) -> Floats32:
    """The share of each image's vote that falls on or under each word."""
    best = scores.max(axis=1, keepdims=True)
    odds = _odds(scores, best)
    odds /= odds.sum(axis=1, keepdims=True) + np.exp(_SHARPNESS * (_ABSTENTION - best))
    return _with_headings(odds)


def fits(scores: Floats32) -> Floats32:
    """How true each word is of each image, from 0 to 1. Unlike votes, words do not take it from each other."""
    odds = _with_headings(_odds(scores, scores.max(axis=1, keepdims=True).clip(_CONVINCING)))
    return np.asarray((1 + np.log(odds) / (_SHARPNESS * _REACH)).clip(0, 1), np.float32)


def share(table: Floats32) -> Floats32:
    """The cautious mean of each column, over a group's images."""
    return np.asarray(table.sum(axis=0) / (len(table) + _DOUBT), np.float32)


def choose(fit: Floats32, enough: float = _ENOUGH) -> tuple[int, ...]:
    """The few unrelated words that fit a group most fully and narrowly, the commonest first. Empty if none do."""
    if not len(fit):
        return ()
    shares, worth, lineage = share(fit), _worth(), vocabulary().lineage
    words = np.argpartition(-shares * worth, _CANDIDATES)[:_CANDIDATES]
    options, lengths = _options()
    above = np.array([[one != other and one in lineage[other] for other in words.tolist()] for one in words.tolist()])
    related = above[options[:, None], options[None]].any(axis=(0, 1))
    # A word that is never a name has no worth, and must not count as a fit either.
    own = fit[:, words] * (worth[words] > 0)
    covered = share(own[:, options].max(axis=1))
    cost = max(_WORD_COST, 1 / len(fit))
    values = share((own * worth[words])[:, options].max(axis=1)) - cost * lengths
    allowed = np.flatnonzero((covered >= enough) & ~related)
    if not len(allowed):
        return ()
    best = allowed[values[allowed].argmax()]
    return tuple(sorted(set(words[options[:, best]].tolist()), key=lambda word: -shares[word]))


def _odds(scores: Floats32, against: Floats32) -> Floats32:
    # The floor keeps clear of subnormal numbers, which are slow.
    return np.asarray(np.exp(np.maximum(_SHARPNESS * (scores - against), -30)))


def _with_headings(odds: Floats32) -> Floats32:
    words = vocabulary()
    odds[:, words.headings] = odds @ words.covers
    return odds


@cache
def _worth() -> Floats32:
    """How much each word says, from 1 for the narrowest to 0 for one that is never a name."""
    words = vocabulary()
    worth = 1 - _BREADTH_COST * np.log(words.breadth.clip(1), dtype=np.float32)
    worth[[word.vague for word in words.words]] *= _VAGUE_WORTH
    worth[words.breadth == 0] = 0
    return np.asarray(worth)


@cache
def _options() -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Every choice among the candidates, as a column in which a short one repeats a word; and how long each is."""
    options = list(combinations_with_replacement(range(_CANDIDATES), MOST_WORDS))
    return np.array(options).T, np.array([len(set(option)) for option in options])
