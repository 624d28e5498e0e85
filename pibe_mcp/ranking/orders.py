"""Orders that go by how images resemble each other, and need no query."""

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.ranking.features import CHUNK, Floats, at_most

REFERENCES = 1024
NEIGHBOURS = 12
VARIETY = 4.0
"""An image that is half as far from those before it must rank 2 ** VARIETY times as high, to be taken as soon."""
APART = 0.4
"""Images that are nearer than this (1 less their cosine) resemble each other, however narrow the subject."""
SHEET = 48
"""Without a cut, this many ranks stand for the subject."""
COPY = 0.1
"""Nearer than this, an image is all but a copy."""
TIER = 100.0
"""More than rank and distance can make up for."""


def outliers(vectors: Floats) -> Ids:
    """All rows of `vectors` (n, d), the most out of place first.

    A row is judged by its 7th to 12th nearest neighbours: a natural sub-group has that many, while a few intruders
    that resemble each other do not. Its mean distance from all rows counts as much, which exposes a larger burst.
    """
    if len(vectors) < 3:
        return np.arange(len(vectors))
    references = at_most(REFERENCES, vectors)
    far = min(NEIGHBOURS, len(references) // 2)
    scores = np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), CHUNK):
        distances = _distances(vectors[start : start + CHUNK], references)
        # Column 0 is the row itself, or in a large cluster one more neighbour.
        nearest = np.sort(np.partition(distances, far, axis=1)[:, : far + 1], axis=1)
        scores[start : start + CHUNK] = nearest[:, far // 2 + 1 :].mean(axis=1) + distances.mean(axis=1)
    return np.argsort(-scores, kind="stable")


def spread(vectors: Floats, count: int) -> Ids:
    """min(count, n) rows of `vectors` (n, d) that cover the cluster, the most typical first.

    Each is the row that most shortens the distances from all rows to their nearest chosen one, so a lone freak,
    which stands only for itself, comes late. Asking for more only adds to the end, up to REFERENCES rows.
    """
    if not len(vectors):
        return np.arange(0)
    rows = at_most(REFERENCES, np.arange(len(vectors)))
    distances = _distances(vectors[rows], vectors[rows])
    # Otherwise a row would earn its place by being far from everything, which is what a freak is.
    np.fill_diagonal(distances, np.inf)
    np.fill_diagonal(distances, distances.min(axis=1, initial=np.finfo(np.float32).max))
    chosen = [int(distances.sum(axis=1).argmin())]
    nearest = distances[chosen[0]].copy()
    gains = np.maximum(nearest - distances, 0).sum(axis=1)
    while len(chosen) < min(count, len(rows)):
        gains[chosen[-1]] = -np.inf
        chosen.append(int(gains.argmax()))
        served = np.flatnonzero(distances[chosen[-1]] < nearest)
        now = distances[chosen[-1], served]
        gains -= (nearest[served] - distances[:, served].clip(now, nearest[served])).sum(axis=1)
        nearest[served] = now
    order = rows[chosen]
    if count > len(rows):
        order = np.concatenate([order, np.delete(np.arange(len(vectors)), rows)])
    return order[:count]


def varied(points: Floats, hits: int) -> Ids:
    """All rows of `points` (n, d), unit rows in rank order: each time the best that resembles none before it.

    The first `hits` rows are the subject. The others come after them, but before their near copies.
    """
    worth = -np.log(np.arange(1, len(points) + 1, dtype=np.float32))
    worth[hits:] -= TIER
    distances, subject = 1 - points @ points.T, hits or SHEET
    # To lie further off than is usual within the subject earns nothing, or its misfits would lead.
    enough = max(APART, float(np.median(distances[:subject, :subject])))
    # What each row is worth once each other row is taken. Its worth is the least of these so far.
    worth_after = worth + VARIETY * np.log(distances.clip(1e-6, enough) / enough)
    worth_after[distances < COPY] -= 2 * TIER
    order = np.empty(len(points), np.int64)
    for place in range(len(points)):
        order[place] = taken = worth.argmax()
        np.minimum(worth, worth_after[taken], out=worth)
        worth[taken] = -np.inf
    return order


def _distances(rows: Floats, columns: Floats) -> Floats:
    centre = columns.mean(axis=0)
    rows, columns = rows - centre, columns - centre
    squares = rows @ (-2 * columns.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", columns, columns)
    return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares), np.float32)
