"""Groups resized or recompressed copies, and bursts, without comparing all pairs.

Pictures are sorted in several orders, each by a different random hash of their fingerprints, and each is compared only
with the few that follow it. The work is therefore n log n however many pictures look alike.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Floats32
from pibe_mcp.pictures.fingerprint import PRINT, SIDE, brightness, is_blank

Rows = NDArray[np.intp]
Prints = NDArray[np.void]

BURST_GAP = 5.0  # seconds between one frame and the next

_ORDERS = 16
_NEIGHBOURS = 3
_CHUNK = 2048


@dataclass(frozen=True)
class Alike:
    """Rows in ascending order. A picture is in at most one group of each kind."""

    kind: Literal["resized", "burst"]
    rows: tuple[int, ...]


def groups(prints: NDArray[np.uint8], aspect: NDArray[Any], seconds: NDArray[Any], camera: NDArray[Any]) -> list[Alike]:
    """The groups of two or more, copies first. Blank pictures are in none.

    `prints` is [n, SIZE]. The others are [n]: width over height, the capture time (NaN when unknown), and a number for
    each camera.
    """
    if len(prints) < 2:
        return []
    records = np.ascontiguousarray(prints).view(PRINT).ravel()
    rows = np.flatnonzero(~is_blank(records))
    shape = np.log(aspect)

    a, b = _hashed_neighbours(records, rows)
    gap = np.abs(seconds[a] - seconds[b])
    two_exposures = (camera[a] == camera[b]) & (gap > 0) & (gap <= BURST_GAP)
    keep = ~two_exposures & (np.abs(shape[a] - shape[b]) <= 0.04)
    copies = _components(records, a[keep], b[keep], _are_copies)

    timed = rows[np.isfinite(seconds[rows])]
    a, b = np.hstack(list(_following(timed[np.lexsort((seconds[timed], camera[timed]))])))
    keep = (camera[a] == camera[b]) & (seconds[b] - seconds[a] <= BURST_GAP) & (np.abs(shape[a] - shape[b]) <= 0.04)
    bursts = _components(records, a[keep], b[keep], _are_one_scene)

    return [Alike("resized", members) for members in _members(copies)] + [
        Alike("burst", members) for members in _members(bursts) if np.ptp(copies[list(members)])
    ]


def _following(order: Rows) -> Iterator[Rows]:
    """Each row with the next, with the one after that, and so on, as [2, pairs]."""
    for distance in range(1, _NEIGHBOURS + 1):
        yield np.stack([order[:-distance], order[distance:]])


def _hashed_neighbours(records: Prints, rows: Rows) -> tuple[Rows, Rows]:
    """The distinct pairs that are close in some order and whose hashes mostly agree."""
    # Slopes are hashed, not brightness: too many pictures are light above and dark below.
    to_slopes = _slopes(np.eye(SIDE * SIDE, dtype=np.float32).reshape(-1, SIDE, SIDE))
    planes = to_slopes @ np.random.default_rng(0).standard_normal((to_slopes.shape[1], 256), np.float32)
    bits = np.empty((len(records), 32), np.uint8)
    for start in range(0, len(records), _CHUNK):
        grids = records["grid"][start : start + _CHUNK].reshape(-1, SIDE * SIDE)
        bits[start : start + _CHUNK] = np.packbits(grids.astype(np.float32) @ planes > 0, axis=1)
    words = bits.view(np.uint64).T.copy()
    # Pages of one layout have much the same grid, so some orders go by the fine detail.
    keys = [np.roll(bits[rows], -2 * turn, 1)[:, :8] for turn in range(_ORDERS)]
    keys += [records["detail"][rows, at : at + 8] for at in range(0, 35, 3)]
    found = []
    for key in keys:
        for a, b in _following(rows[np.argsort(np.ascontiguousarray(key).view(">u8").ravel(), kind="stable")]):
            for word in words:
                close = np.bitwise_count(word[a] ^ word[b]) <= 14
                a, b = a[close], b[close]
            found.append(np.minimum(a, b) * len(records) + np.maximum(a, b))
    pairs = np.sort(np.concatenate(found))
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(records))


def _slopes(grids: Floats32) -> Floats32:
    """[n, height, width] to [n, differences between neighbouring cells]."""
    return np.hstack([np.diff(grids, axis=axis).reshape(len(grids), -1) for axis in (1, 2)])


def _rms(values: Floats32) -> Floats32:
    flat = values.reshape(len(values), -1)
    result: Floats32 = np.sqrt(np.einsum("ij,ij->i", flat, flat) / flat.shape[1])
    return result


def _colour_gap(a: Prints, b: Prints) -> Floats32:
    return _rms(a["chroma"].astype(np.float32) - b["chroma"])


def _is_document(prints: Prints) -> NDArray[np.bool]:
    """A little detail on an even background: a form, a note or a screenshot. Different ones share nearly everything."""
    return (prints["plain"] >= 40) & (prints["busy"] > 0) & (prints["busy"] <= 25)


def _are_copies(a: Prints, b: Prints) -> NDArray[np.bool]:
    """Whether the pairs differ by no more than resampling and compression explain."""
    # Unrelated pictures differ in half of these bits. So do copies with no detail, where the bits are noise.
    differing = np.bitwise_count(a["detail"] ^ b["detail"]).mean(1) / 8
    # A picture that is out of focus but rich in contrast has a few corners, and no even background.
    smooth = np.minimum(a["busy"], b["busy"]) < np.where(np.maximum(a["plain"], b["plain"]) < 10, 12, 4)
    same = differing <= np.select([_is_document(a) & _is_document(b), smooth], [0.12, 1], 0.35)
    if same.any():
        a, b = a[same], b[same]
        first, second = brightness(a), brightness(b)
        difference = first - second
        # Limits are in grey levels, and grow with contrast as the errors of resampling do.
        contrast = _rms(_slopes(first + second)) / 2
        # With no detail to go by, colour and brightness must agree more closely.
        tone = np.where(smooth[same], np.minimum(6, 1 + 0.3 * contrast), 6)
        same[same] = (
            (np.maximum(_colour_gap(a, b), _rms(difference)) <= tone)
            & (_rms(_slopes(difference)) <= 0.5 + 0.15 * contrast)
            # One small thing that moved or changed makes another picture.
            & (np.abs(difference - difference.mean((1, 2), keepdims=True)).max((1, 2)) <= 2 + 0.5 * contrast)
        )
    result: NDArray[np.bool] = same
    return result


def _are_one_scene(a: Prints, b: Prints) -> NDArray[np.bool]:
    """Whether the pairs show the same thing, allowing for a hand that moved by up to a cell and a half."""
    # Pages that are scanned or captured one after another look alike, but each is wanted.
    pages = [_is_document(each) | ((each["low"] >= 160) & (each["busy"] > 25)) for each in (a, b)]
    same: NDArray[np.bool] = (_colour_gap(a, b) <= 8) & ~(pages[0] & pages[1])
    if same.any():
        first, second = (_smooth(each["grid"][same].astype(np.float32)) for each in (a, b))
        inner = _slopes(first[:, 1:-1, 1:-1])
        size = SIDE - 3
        best = np.zeros(len(inner), np.float32)
        for top, left in np.ndindex(3, 3):
            moved = _slopes(second[:, top : top + size, left : left + size])
            best = np.maximum(best, np.einsum("ij,ij->i", inner, moved) / (_rms(moved) + 1e-6))
        same[same] = best > 0.75 * _rms(inner) * inner.shape[1]
    return same


def _smooth(grids: Floats32) -> Floats32:
    return grids[:, 1:, 1:] + grids[:, 1:, :-1] + grids[:, :-1, 1:] + grids[:, :-1, :-1]


def _components(records: Prints, a: Rows, b: Rows, test: Callable[[Prints, Prints], NDArray[np.bool]]) -> Rows:
    """For each row, a label that it shares with all rows joined to it by pairs that pass the test."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    passed = np.empty(len(a), bool)
    for start in range(0, len(a), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        passed[chunk] = test(records.take(a[chunk]), records.take(b[chunk]))
    graph = coo_array((passed[passed], (a[passed], b[passed])), shape=(len(records),) * 2)
    labels: Rows = connected_components(graph, directed=False)[1]
    return labels


def _members(labels: Rows) -> list[tuple[int, ...]]:
    members: dict[int, list[int]] = {}
    shared = np.flatnonzero(np.bincount(labels)[labels] > 1)
    for row, label in zip(shared.tolist(), labels[shared].tolist(), strict=True):
        members.setdefault(label, []).append(row)
    return [tuple(rows) for rows in members.values()]
