"""Ranking a collection's images by text, examples and marks."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.ranking.correction import corrected
from pibe_mcp.ranking.cut import LOW, thinnest, valley
from pibe_mcp.ranking.features import Features, Floats, at_most
from pibe_mcp.ranking.feedback import Learner, Query
from pibe_mcp.ranking.frames import Frames, Matches
from pibe_mcp.ranking.norm import Norm
from pibe_mcp.ranking.orders import varied
from pibe_mcp.ranking.screen import Screen

MARKS = 192
"""The most likes, and the most unlikes, that are learnt from."""
MARGIN = 4096
"""The depth asked for, and this many images more, are scored exactly."""
ENOUGH = 5
"""With this many marks of one kind, what is learnt is steady enough to say where the subject ends."""
TOP = 1000
"""How many of the first ranks are corrected around the marks, or varied."""
STRIDE = 61
"""One score in so many is sampled, to guess how high the best are."""
WITHOUT, LIKES = 0.6, 0.4
"""The weights of what is not wanted, and of what the likes have in common, where the text has 1."""


@dataclass(frozen=True)
class Ranking:
    ids: Ids
    """Best first, and ties to the lowest id. Liked candidates lead, and unliked ones come last."""
    scores: Floats
    """Falling: the score at each rank, before marks corrected the order. They compare only within one ranking."""
    cut: int | None
    """How many leading candidates seem to be the subject, which can be 0 or more than `ids` holds; None if unclear."""
    moments: dict[int, int] = field(default_factory=dict)
    """For the videos that matched by another frame than their picture, that frame's time."""


class Index:
    """Ranks the rows of `vectors` (N, D), int8 directions or int16 histograms. Threads may share one."""

    def __init__(self, vectors: NDArray[np.integer[Any]], frames: Frames | None = None) -> None:
        self._frames = frames or Frames(as_ids(()), as_ids(()), vectors[:0])
        self._features = Features(vectors)
        self._screen = Screen(self._features)
        self._known_norm: Norm | None = None
        self._known_learner: Learner | None = None

    def updated(self, vectors: NDArray[np.integer[Any]], frames: Frames, changed: Ids) -> "Index":
        """For the same rows and more, of which those in `changed` have been written since.

        It keeps what this one has learnt from its samples, so it costs only the changed rows.
        """
        index = Index(vectors, frames)
        index._screen = self._screen.updated(index._features, changed)
        # The norm holds its sample's vectors, and one that was erased must have no more say.
        erased = changed[~vectors[changed].any(axis=1)]
        if self._known_norm and not np.isin(erased, self._known_norm.ids).any():
            index._known_norm, index._known_learner = self._known_norm, self._known_learner
        return index

    @property
    def _norm(self) -> Norm:
        self._known_norm = self._known_norm or Norm(self._features)
        return self._known_norm

    @property
    def _learner(self) -> Learner:
        self._known_learner = self._known_learner or Learner(self._norm)
        return self._known_learner

    def rank(
        self,
        candidates: Ids,
        *,
        text: Floats | None = None,
        without: Floats | None = None,
        like: ArrayLike = (),
        unlike: ArrayLike = (),
        examples: Floats | None = None,
        depth: int,
    ) -> Ranking:
        """The best `depth` of the sorted `candidates`.

        `examples` (m, D) count as liked. An id that is marked both ways is unliked.
        """
        unlike = np.unique(np.asarray(unlike, np.int64))
        like = np.setdiff1d(np.asarray(like, np.int64), unlike)
        words = self._words(text, without)
        # A video that is marked in a search by text was judged by the frame that matched the words.
        liked, unliked = (self._rows(at_most(MARKS, ids), None if text is None else words) for ids in (like, unlike))
        if examples is not None:
            liked = np.vstack([liked, self._features.of(at_most(MARKS, examples))])
        marks = len(liked) + len(unliked)
        enough = max(len(liked), len(unliked)) >= ENOUGH
        # The words know more than a few marks do. Those change the order below, and leave the cut alone.
        learnt = enough if text is not None else len(liked) > 1 or len(unliked) > 0
        if learnt:
            query = self._learner.learn(None if text is None else words, liked, unliked, np.concatenate([like, unlike]))
        elif text is None and len(liked):
            # There is nothing to learn from one example, and its own copies should come first.
            query = Query(liked[0], 0)
        else:
            query = Query(words, 0)
        if text is None and without is not None:
            query = self._steered(query, words, liked)

        first, last = _places(candidates, like), _places(candidates, unlike)
        matches = self._frames.better(self._features, candidates, query.direction)
        scores, shortlist = self._score(candidates, query, depth + MARGIN + len(last), matches)
        threshold, steady = None, enough and len(liked) > 0
        if steady:
            # The liked images show where the subject lies, even when they are not candidates.
            threshold = thinnest(scores, liked @ query.direction + query.offset)
        elif text is not None or len(liked):
            # What was learnt fits the likes themselves far better than the rest of the subject. That drop is no cut.
            unmarked = np.setdiff1d(shortlist, first, assume_unique=True) if learnt else shortlist
            threshold = valley(-np.sort(-scores[unmarked]), len(scores))
        # The user's word outranks the model's.
        lift = 2 * max(scores.max(initial=0), -scores.min(initial=0)) + 1
        scores[first] += lift
        scores[last] -= lift
        shortlist = np.sort(np.concatenate([np.delete(shortlist, _places(shortlist, first)), first]), kind="stable")
        order = shortlist[np.argsort(-scores[shortlist], kind="stable")]
        cut = None if threshold is None else int(np.count_nonzero(scores > threshold))
        if cut == 0 and scores.max(initial=LOW) > LOW:
            # The best candidate lies between the subject and the rest, so more of the subject may be there.
            cut = None
        ids = candidates[order]
        if text is not None and marks:
            stretch = ids[len(first) : len(ids) - np.isin(last, shortlist).sum()][:TOP]
            hits = cut - len(first) if cut and steady else 0
            stretch[:] = self._corrected(stretch, hits, words, liked, unliked)
        videos, times = candidates[matches.places], self._frames.times[matches.rows]
        ranked = np.isin(videos, ids[:depth]) if len(videos) else videos
        moments = dict(zip(videos[ranked].tolist(), times[ranked].tolist(), strict=True))
        return Ranking(ids[:depth], scores[order[:depth]], cut, moments)

    def cosines(self, ids: Ids, text: Floats) -> Floats:
        cosines, matches = self._features.scores(ids, text), self._frames.better(self._features, ids, text)
        cosines[matches.places] = matches.scores
        return cosines

    def vary(self, ranking: Ids, cut: int | None) -> tuple[Ids, int | None]:
        """The ranking with the best that don't resemble each other first, and how many lead it that were hits."""
        top = ranking[:TOP]
        order = varied(self._norm.centred(self._rows(top)), cut or 0)
        if cut and cut < len(top):
            cut = int(np.argmax(order >= cut))
        return np.concatenate([top[order], ranking[TOP:]]), cut

    def _rows(self, ids: Ids, direction: Floats | None = None) -> Floats:
        """With a direction, each video has the frame that lies furthest along it."""
        rows = self._features.vectors[ids]
        if direction is not None:
            matches = self._frames.better(self._features, ids, direction)
            rows[matches.places] = self._frames.features.vectors[matches.rows]
        return self._features.of(rows)

    def _words(self, text: Floats | None, without: Floats | None) -> Floats:
        """One direction for both, whose scores are in standard deviations. It is all zeros if there is neither."""
        words = np.zeros_like(self._norm.mean) if text is None else self._norm.standard(text)
        if without is not None:
            if text is not None:
                # What the two share must stay, or "bears" without "polar bears" would lose all bears.
                without = without - text * (text @ without / (text @ text))
            words = words - WITHOUT * self._norm.standard(without)
        return words

    def _steered(self, query: Query, words: Floats, liked: Floats) -> Query:
        """Learning would undo `without` wherever an example shows it, so it is added afterwards."""
        step = words * np.float32(self._norm.deviation(query.direction))
        # The likes keep their mean score, and with it their side of the cut.
        return Query(query.direction + step, query.offset - float(np.sum(liked @ step)) / max(len(liked), 1))

    def _corrected(self, ids: Ids, hits: int, words: Floats, liked: Floats, unliked: Floats) -> Ids:
        """`ids` in the order of the words, corrected around the marks. The first `hits` stay ahead of the others."""
        norm, rows, marks = self._norm, self._rows(ids, words), np.vstack([liked, unliked])
        if len(liked) >= ENOUGH:
            words = norm.standard(words + LIKES * self._learner.telling(liked))
        odds = corrected(
            norm.scores(rows, words), norm.centred(rows), norm.scores(marks, words), norm.centred(marks), len(liked)
        )
        return ids[np.lexsort((-odds, np.arange(len(ids)) >= hits))]

    def _score(self, candidates: Ids, query: Query, count: int, matches: Matches) -> tuple[Floats, Ids]:
        """Every candidate's score, and the places of about the best `count`, whose scores are exact."""
        features = self._features
        if len(candidates) <= max(count, len(features.vectors) // 64):
            scores, shortlist = np.empty(len(candidates), np.float32), np.arange(len(candidates))
        else:
            scores = self._screen.scores(candidates, query.direction)
            scores[matches.places] = matches.scores
            shortlist = _best(scores, count)
        scores[shortlist] = features.scores(candidates[shortlist], query.direction)
        scores[matches.places] = matches.scores
        scores += query.offset
        return scores, shortlist


def _best(scores: Floats, count: int) -> Ids:
    """The places of the `count` highest scores, and of those that tie with the last."""
    sample, spare = scores[::STRIDE], 2 * count // STRIDE + 1
    # A sample gives a bar that about twice as many reach, so that only those need ordering.
    low = np.partition(sample, -spare)[-spare] if spare < len(sample) else -np.inf
    places = np.flatnonzero(scores >= low)
    if len(places) < count:
        places = np.arange(len(scores))
    theirs = scores[places]
    return np.compress(theirs >= np.partition(theirs, -count)[-count], places)


def _places(candidates: Ids, ids: Ids) -> Ids:
    """Where those of the sorted `ids` that are candidates stand among them."""
    places = candidates.searchsorted(ids)
    places = places[places < len(candidates)]
    return np.compress(candidates[places] == ids[: len(places)], places)
