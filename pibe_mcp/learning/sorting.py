"""Sorting images into albums, from what the albums' words say and from their members. docs/sorting.md has the method.

Two questions are kept apart: which album suits an image best (`choice`), and whether it belongs there at all (`fit`).
The rounds learn from their own answers, and would grow sure of a toss-up. So `sureness` also asks the words alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from pibe_mcp.arrays import Floats32, Ids, Mask
from pibe_mcp.learning.ridge import Ridge, one_hot, typical

ROUNDS = 4
PENALTY = 0.3
# The log-odds that a unit of each kind of evidence is worth: the words' own log-odds, and what has been learnt.
WORDS, LEARNT = 0.6, 9.0
# What has been learnt is the ridge's score, plus this much of the cosine to the album's centre.
CENTRE = 0.5
# With this much learnt, an image is as likely to belong as not.
LEARNT_ENOUGH = 0.6
# An album's words accept an image down to this far below their best matches, within these bounds of log-odds.
BELOW_BEST, LAXEST, STRICTEST = 4.0, -8.5, -3.0
# What an album without words is taken to say of every image.
NEUTRAL = -5.0
# Of two texts that both describe an image, one may always score a little higher. Up to this much of that is evened out.
BIAS = 2.0
# An album's words are ignored if they fail to describe this many members or more.
WITNESSES = 4
# An album whose words don't describe its members starts with the images that have this cosine to its centre.
SEED = 0.6
# As its members' own score goes from the first to the second, they come to cover their subject, and decide `fit` alone.
COVERING = 0.15, 0.45
# The share of the words alone in how sure a choice is.
SECOND_OPINION = 0.5


@dataclass(frozen=True)
class Examples:
    """n images and k albums."""

    # Unit rows (n, d).
    points: Floats32
    # (n, k): the log-odds that an album's words describe an image. `worded` (k,) says which albums have any.
    said: Floats32
    worded: Mask
    # (n,): the album that each is in now, or -1. The `fixed` are known to be right, and the `settled` count double.
    albums: Ids
    fixed: Mask
    settled: Mask
    # (n, k): where an image is known not to belong.
    barred: Mask


class Verdicts(NamedTuple):
    """For each image: its best album and the next best, and four probabilities about the best."""

    album: Ids
    second: Ids
    choice: Floats32
    fit: Floats32
    # Its fit by the most hopeful evidence. An image for which even this is low fits nowhere.
    hope: Floats32
    sureness: Floats32


class Sorter:
    """Learns from the examples, whose own verdicts are in `of_examples`, and can then judge any other image."""

    def __init__(self, examples: Examples) -> None:
        points, members = examples.points, one_hot(examples.albums, len(examples.worded))
        weights = (1 + examples.settled).astype(np.float32)
        ridge = Ridge(points, PENALTY, weights)
        by_members = ridge.left_out(members)
        self._typical = typical(by_members, members)
        self._trust = np.interp(self._typical, COVERING, (0, 1)).astype(np.float32)
        # Corrections are the cases that the words got wrong, so they can't speak against the words.
        ordinary = members * ~examples.settled[:, None]
        refuted = (ordinary.sum(axis=0) >= WITNESSES) & _miss(examples.said, ordinary)
        self._worded = examples.worded & ~refuted
        said = self._heard(examples.said)
        self._words_bias = _bias(said, said, BIAS / WORDS)
        shares = self._by_words(said)
        self._bar = np.where(self._worded, _bars(said, shares), NEUTRAL).astype(np.float32)

        nearness = _nearness(points, members)
        unexplained = ~self._worded | _miss(examples.said, members)
        seeds = unexplained & (nearness > SEED) & (nearness == nearness.max(axis=1, keepdims=True))
        shares = np.maximum(shares * (said > self._bar), seeds)
        shares[examples.albums >= 0] = members[examples.albums >= 0]
        for _ in range(ROUNDS):
            targets = np.where(examples.fixed[:, None], members, shares * ~examples.barred).astype(np.float32)
            learnt = ridge.left_out(targets) + CENTRE * _nearness(points, targets * weights[:, None])
            self._bias = _bias(WORDS * said + LEARNT * learnt, said, BIAS)
            choice, fit, hope = self._weighed(said, learnt, by_members)
            shares = choice * fit
        self.of_examples = self._verdicts(said, choice, fit, hope)
        self._scorer = ridge.scorer(np.hstack([targets, members]))
        sums = (targets * weights[:, None]).T @ points
        self._centres = sums / _lengths((sums * sums).sum(axis=1))[:, None]

    def judge(self, points: Floats32, said: Floats32) -> Verdicts:
        scores, by_members = np.hsplit(self._scorer(points), 2)
        learnt = np.asarray(scores + CENTRE * (points @ self._centres.T), np.float32)
        said = self._heard(said)
        return self._verdicts(said, *self._weighed(said, learnt, by_members))

    def _heard(self, said: Floats32) -> Floats32:
        return np.where(self._worded, said, np.float32(NEUTRAL))

    def _by_words(self, said: Floats32) -> Floats32:
        return np.asarray(softmax(said + self._words_bias * _matching(said), axis=1), np.float32)

    def _weighed(self, said: Floats32, learnt: Floats32, by_members: Floats32) -> tuple[Floats32, Floats32, Floats32]:
        choice = softmax(WORDS * said + LEARNT * learnt + self._bias * _matching(said), axis=1)
        by_all = WORDS * (said - self._bar) + LEARNT * (learnt - LEARNT_ENOUGH)
        # Members still to be filed count against their album, so a score is measured against the members' own.
        taught = LEARNT * (by_members / self._typical.clip(COVERING[0]) - 0.5)
        odds = (1 - self._trust) * by_all + self._trust * taught
        return choice, expit(odds), expit(np.maximum(odds, by_all))

    def _verdicts(self, said: Floats32, choice: Floats32, fit: Floats32, hope: Floats32) -> Verdicts:
        rows, best = np.arange(len(choice)), choice.argmax(axis=1)
        # An album's words count for less as its members come to speak for it.
        weight = (SECOND_OPINION * self._worded * (1 - self._trust))[best]
        agreed = (1 - weight[:, None]) * choice + weight[:, None] * self._by_words(said)
        sureness = agreed[rows, best] * fit[rows, best]
        agreed[rows, best] = -1
        return Verdicts(best, agreed.argmax(axis=1), choice[rows, best], fit[rows, best], hope[rows, best], sureness)


def _miss(said: Floats32, members: Floats32) -> Mask:
    """Whether each album's words fail to describe its members, as a name such as "Summer 2019" does."""
    return np.asarray(members.any(axis=0) & (typical(said, members) < LAXEST))


def _matching(said: Floats32) -> Floats32:
    """Near 1 where words plainly describe an image."""
    return np.asarray(expit(said - STRICTEST), np.float32)


def _bias(odds: Floats32, said: Floats32, most: float) -> Floats32:
    """A lift for each album that loses images which its words describe.

    It counts and moves only such images, so an album whose subject is rare or absent is not filled up with others.
    """
    matching, bias = _matching(said), np.zeros(odds.shape[1], np.float32)
    for _ in range(8):
        won = (softmax(odds + bias * matching, axis=1) * matching).sum(axis=0) + 0.5
        bias = (0.9 * (bias - np.log(won / np.median(won)))).clip(-most, most)
    return bias


def _bars(said: Floats32, shares: Floats32) -> Floats32:
    """A broad word such as "wildlife" scores lower on its images than a narrow one does, so each has its own bar."""
    won = (column[share > 0.5] for column, share in zip(said.T, shares.T, strict=True))
    best = np.array([np.quantile(scores, 0.9) if len(scores) else 0 for scores in won], np.float32)
    return (best - BELOW_BEST).clip(LAXEST, STRICTEST)


def _nearness(points: Floats32, shares: Floats32) -> Floats32:
    """Each point's cosine to each album's centre, with the point itself left out of that centre."""
    sums = shares.T @ points
    products = points @ sums.T
    squares = (sums * sums).sum(axis=1) - 2 * shares * products + shares * shares
    return np.asarray((products - shares) / _lengths(squares), np.float32)


def _lengths(squares: Floats32) -> Floats32:
    """A centre that is made of next to nothing is near to nothing."""
    return np.asarray(np.sqrt(squares.clip(0) + 0.2), np.float32)
