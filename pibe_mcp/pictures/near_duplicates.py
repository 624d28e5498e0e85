"""Finds, from fingerprints alone, the pictures that may be copies or edits of each other, and bursts.

Pictures are sorted in several orders, each by a different random hash of their fingerprints, and each is compared only
with the few that follow it. The work is therefore n log n however many pictures look alike.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Floats32
from pibe_mcp.pictures.fingerprint import PRINT, SIDE, brightness, is_blank

Rows = NDArray[np.intp]
Prints = NDArray[np.void]
Mask = NDArray[np.bool]

BURST_GAP = 5.0  # seconds between one frame and the next

_ORDERS, _TURNED_ORDERS = 16, 10
_NEIGHBOURS = 3
_CHUNK = 2048
_SHAPE_TOLERANCE = 0.04
# More pictures than this in one second mean a clock that stood still.
_MOST_IN_A_SECOND = 40


class Candidates(NamedTuple):
    """Lists of two or more rows in ascending order. A row is in at most one list of each kind, and a blank in none."""

    # Those that look the same at a glance, in any direction and tone. Only their pixels can tell more.
    families: list[list[int]]
    bursts: list[list[int]]
    # Photos that one camera took in one second. One may be cropped from another.
    moments: list[list[int]]


def candidates(
    prints: NDArray[np.uint8], aspect: NDArray[Any], seconds: NDArray[Any], camera: NDArray[Any]
) -> Candidates:
    """`prints` is [n, SIZE], and the others are [n].

    They are width over height, the capture time (NaN when unknown), and a number for each camera (0 when unknown).
    """
    if len(prints) < 2:
        return Candidates([], [], [])
    records = np.ascontiguousarray(prints).view(PRINT).ravel()
    rows = np.flatnonzero(~is_blank(records))
    shape = np.log(aspect)

    def one_exposure(pairs: Rows) -> Rows:
        a, b = pairs
        gap = np.abs(seconds[a] - seconds[b])
        return pairs[:, ~((camera[a] == camera[b]) & (camera[a] > 0) & (gap > 0) & (gap <= BURST_GAP))]

    def of_one_shape(pairs: Rows, sign: int = 1) -> Rows:
        return pairs[:, np.abs(shape[pairs[0]] - sign * shape[pairs[1]]) <= _SHAPE_TOLERANCE]

    upright, turned = map(one_exposure, _hashed_neighbours(records, rows))
    alike = [
        _passing(records, of_one_shape(upright), _look_the_same),
        _passing(records, of_one_shape(turned), lambda a, b: _look_the_same_turned(a, b, sideways=False)),
        _passing(records, of_one_shape(turned, -1), lambda a, b: _look_the_same_turned(a, b, sideways=True)),
    ]

    # A screenshot has a time too, but no camera.
    timed = rows[np.isfinite(seconds[rows]) & (camera[rows] > 0)]
    pairs = np.hstack(list(_following(timed[np.lexsort((seconds[timed], camera[timed]))])))
    pairs = pairs[:, (camera[pairs[0]] == camera[pairs[1]]) & (seconds[pairs[1]] - seconds[pairs[0]] <= BURST_GAP)]
    pairs = _passing(records, pairs, lambda a, b: ~(_is_page(a) & _is_page(b)))
    at_once = pairs[:, seconds[pairs[0]] == seconds[pairs[1]]]
    return Candidates(
        components(len(records), np.hstack(alike)),
        components(len(records), _passing(records, of_one_shape(pairs), _are_one_scene)),
        [moment for moment in components(len(records), at_once) if len(moment) <= _MOST_IN_A_SECOND],
    )


def components(count: int, pairs: Rows) -> list[list[int]]:
    """The lists of numbers below `count` that some pairs, [2, pairs], join."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(count, count))
    labels = connected_components(graph, directed=False)[1]
    members: dict[int, list[int]] = {}
    shared = np.flatnonzero(np.bincount(labels)[labels] > 1)
    for row, label in zip(shared.tolist(), labels[shared].tolist(), strict=True):
        members.setdefault(label, []).append(row)
    return list(members.values())


def turns(grids: NDArray[Any], *, sideways: bool) -> list[NDArray[Any]]:
    """The four mirror images of grids, [n, rows, columns, ...], with rows and columns swapped or not."""
    grids = grids.swapaxes(1, 2) if sideways else grids
    return [grids[:, ::down, ::across] for down in (1, -1) for across in (1, -1)]


def _following(order: Rows) -> Iterator[Rows]:
    """Each row with the next, with the one after that, and so on, as [2, pairs]."""
    for distance in range(1, _NEIGHBOURS + 1):
        yield np.stack([order[:-distance], order[distance:]])


def _hashed_neighbours(records: Prints, rows: Rows) -> tuple[Rows, Rows]:
    """The pairs whose hashes mostly agree: as they are, and whichever way they are turned."""
    # Slopes are hashed, not brightness: too many pictures are light above and dark below.
    to_slopes = _slopes(np.eye(SIDE * SIDE, dtype=np.float32).reshape(-1, SIDE, SIDE))
    planes = to_slopes @ np.random.default_rng(0).standard_normal((to_slopes.shape[1], 256), np.float32)
    upright, turned = np.empty((2, len(records), 32), np.uint8)
    for start in range(0, len(records), _CHUNK):
        grids = records["grid"][start : start + _CHUNK].astype(np.float32)
        upright[start : start + _CHUNK] = np.packbits(grids.reshape(len(grids), -1) @ planes > 0, axis=1)
        turned[start : start + _CHUNK] = np.packbits(_bits_of_any_turn(grids), axis=1)
    # Pages of one layout have much the same grid, so some orders go by the fine detail.
    by_detail = [records["detail"][rows, at : at + 8] for at in range(0, 35, 3)]
    return _close(upright, rows, _ORDERS, by_detail), _close(turned, rows, _TURNED_ORDERS, [])


def _bits_of_any_turn(grids: Floats32) -> Mask:
    """[n, 256]. Mirroring changes only the signs of cosine terms, and a quarter turn also swaps them in pairs."""
    waves = np.arange(12)
    cosines = np.cos(np.outer(waves, np.arange(SIDE) + 0.5) * np.pi / SIDE).astype(np.float32)
    terms = np.abs(cosines @ grids @ cosines.T)
    down, across = np.triu_indices(len(waves))
    order = np.argsort(down**2 + across**2, kind="stable")[1:]
    one, other = terms[:, down[order], across[order]], terms[:, across[order], down[order]]
    # Terms of about one frequency are equally likely to be the larger.
    larger, smaller = np.maximum(one, other), np.minimum(one, other)
    bits = np.hstack([each[:, gap:] > each[:, :-gap] for gap in (1, 2) for each in (larger, smaller)])
    return bits[:, np.random.default_rng(0).permutation(bits.shape[1])[:256]]


def _close(bits: NDArray[np.uint8], rows: Rows, orders: int, more_keys: list[NDArray[np.uint8]]) -> Rows:
    """The distinct pairs, [2, pairs], that follow each other in some order and whose bits mostly agree."""
    words = bits.view(np.uint64).T.copy()
    keys = [np.roll(bits[rows], -(32 // orders) * turn, 1)[:, :8] for turn in range(orders)]
    found = []
    for key in keys + more_keys:
        for a, b in _following(rows[np.argsort(np.ascontiguousarray(key).view(">u8").ravel(), kind="stable")]):
            for word in words:
                close = np.bitwise_count(word[a] ^ word[b]) <= 14
                a, b = a[close], b[close]
            found.append(np.minimum(a, b) * len(bits) + np.maximum(a, b))
    pairs = np.sort(np.concatenate(found))
    return np.stack(np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(bits)))


def _slopes(grids: Floats32) -> Floats32:
    """[n, height, width] to [n, differences between neighbouring cells]."""
    return np.hstack([np.diff(grids, axis=axis).reshape(len(grids), -1) for axis in (1, 2)])


def _rms(values: Floats32) -> Floats32:
    flat = values.reshape(len(values), -1)
    result: Floats32 = np.sqrt(np.einsum("ij,ij->i", flat, flat) / flat.shape[1])
    return result


def _colour_gap(a: Prints, b: Prints) -> Floats32:
    return _rms(a["chroma"].astype(np.float32) - b["chroma"])


def _is_page(prints: Prints) -> Mask:
    """A form, a note or a screen: mostly one even background, white paper under uneven light, or print all over."""
    middle, light = np.percentile(brightness(prints).reshape(len(prints), -1), [40, 90], axis=1)
    colourless = np.median(np.abs(prints["chroma"].astype(np.float32) - 128), axis=1) <= 6
    paper = colourless & (middle >= 150) & (light - middle <= 35)
    printed = (prints["busy"] > 25) & ((prints["low"] >= 160) | (colourless & (prints["high"] - prints["low"] <= 90)))
    page: Mask = (prints["plain"] >= 40) | paper | printed
    return page


def _look_the_same(a: Prints, b: Prints) -> Mask:
    """Whether the pairs differ by no more than resampling and compression explain, or else only in tone."""
    # Unrelated pictures differ in half of these bits. So do copies with no detail, where the bits are noise.
    differing = np.bitwise_count(a["detail"] ^ b["detail"]).mean(1) / 8
    smooth = _is_smooth(a, b)
    first, second = (_slopes(each["grid"].astype(np.float32)) for each in (a, b))
    same_shapes = np.einsum("ij,ij->i", first, second) > 0.93 * _rms(first) * _rms(second) * first.shape[1]
    toned = same_shapes & (differing <= 0.25) & (a["busy"] > 0) & (b["busy"] > 0)
    alike: Mask = toned | ((smooth | (differing <= 0.35)) & _have_one_grid(a, b))
    return alike


def _look_the_same_turned(a: Prints, b: Prints, *, sideways: bool) -> Mask:
    """The hash of fine detail can't be turned, so this goes by the grid and the colours."""
    best, least = b.copy(), np.full(len(b), np.inf)
    colours = b["chroma"].reshape(-1, 3, 3, 2)
    for grid, chroma in zip(turns(b["grid"], sideways=sideways), turns(colours, sideways=sideways), strict=True):
        gap = _rms(a["grid"].astype(np.float32) - grid)
        nearer, least = gap < least, np.minimum(gap, least)
        best["grid"][nearer], best["chroma"][nearer] = grid[nearer], chroma[nearer].reshape(-1, 18)
    # Pages of text look much the same upside down. Unless turning helps, the upright test has the say.
    alike: Mask = (least < _rms(a["grid"].astype(np.float32) - b["grid"]) / 2) & _have_one_grid(a, best)
    return alike


def _is_smooth(a: Prints, b: Prints) -> Mask:
    # A picture that is out of focus but rich in contrast has a few corners, and no even background.
    smooth: Mask = np.minimum(a["busy"], b["busy"]) < np.where(np.maximum(a["plain"], b["plain"]) < 10, 12, 4)
    return smooth


def _have_one_grid(a: Prints, b: Prints) -> Mask:
    first, second = brightness(a), brightness(b)
    difference = first - second
    # Limits are in grey levels, and grow with contrast as the errors of resampling do.
    contrast = _rms(_slopes(first + second)) / 2
    # With no detail to go by, colour and brightness must agree more closely.
    tone = np.where(_is_smooth(a, b), np.minimum(6, 1 + 0.3 * contrast), 6)
    same: Mask = (
        (np.maximum(_colour_gap(a, b), _rms(difference)) <= tone)
        & (_rms(_slopes(difference)) <= 0.5 + 0.15 * contrast)
        # One small thing that moved or changed makes another picture.
        & (np.abs(difference - difference.mean((1, 2), keepdims=True)).max((1, 2)) <= 2 + 0.5 * contrast)
    )
    return same


def _are_one_scene(a: Prints, b: Prints) -> Mask:
    """Whether the pairs show the same thing, allowing for a hand that moved by up to a cell and a half."""
    same: Mask = _colour_gap(a, b) <= 8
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


def _passing(records: Prints, pairs: Rows, test: Callable[[Prints, Prints], Mask]) -> Rows:
    passed = np.empty(pairs.shape[1], bool)
    for start in range(0, len(passed), _CHUNK):
        a, b = pairs[:, start : start + _CHUNK]
        passed[start : start + _CHUNK] = test(records.take(a), records.take(b))
    return pairs[:, passed]
