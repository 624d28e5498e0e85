"""Finds one picture inside another, whichever way it was turned, mirrored, cropped or straightened."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import Image

from pibe_mcp.arrays import Floats32

Crop = tuple[float, ...]  # left, right, top and bottom as shares of the whole picture, and an angle in radians

_WHOLE: Crop = (0, 1, 0, 1, 0)
_COARSE, _SOURCE = 12, 48
_STEP = 0.05
_HOPELESS = 0.55
_TURNS = (None, *Image.Transpose)


def alike(a: Image.Image, b: Image.Image, side: int, smallest: float, enough: float) -> bool:
    """Whether the edges of one grey picture have a correlation of `enough` with those of some frame of the other.

    They are compared on a grid of `side` cells a side, in frames down to `smallest` of each side.
    """
    return any(score >= enough for score in _scores(a, b, side, smallest))


def _scores(a: Image.Image, b: Image.Image, side: int, smallest: float) -> Iterator[float]:
    yield _Fit(a, b, side).score(_WHOLE)
    # Either may be the crop: an edit can also undo one.
    guesses = [*_guesses(a, b, smallest), *_guesses(b, a, smallest)]
    for _, whole, part, frame in sorted(guesses, key=lambda guess: -guess[0])[:3]:
        rough = _Fit(whole, part, min(side, 24))
        frame = rough.improve(frame, _STEP / 2, smallest)
        if rough.score(frame) >= _HOPELESS:
            fit = _Fit(whole, part, side)
            yield fit.score(fit.improve(frame, _STEP / 8, smallest))


def _guesses(
    whole: Image.Image, part: Image.Image, smallest: float
) -> Iterator[tuple[float, Image.Image, Image.Image, Crop]]:
    """For each way of turning the part, the upright frame of the whole that suits it best."""
    spans, samplers = _spans(smallest)
    rows = samplers @ np.asarray(_square(whole, _SOURCE))  # [spans, coarse, source]
    crops = _edges(rows[:, None] @ samplers.transpose(0, 2, 1)[None])
    crops = crops.reshape(len(spans) ** 2, 2, -1)
    for turn in _TURNS:
        turned = part if turn is None else part.transpose(turn)
        scores = np.einsum("ijk,jk->ij", crops, _edges(np.asarray(_square(turned, _COARSE)))).min(1)
        down, across = divmod(int(scores.argmax()), len(spans))
        yield float(scores.max()), whole, turned, (*spans[across], *spans[down], 0)


@cache
def _spans(smallest: float) -> tuple[list[tuple[float, float]], Floats32]:
    """The stretches of one axis that are tried, and for each the matrix that samples it, [spans, coarse, source]."""
    steps = round(1 / _STEP)
    lengths = range(steps, round(smallest * steps) - 1, -2)
    spans = [(at * _STEP, (at + length) * _STEP) for length in lengths for at in range(steps - length + 1)]
    start, end = np.array(spans).T[:, :, None, None]
    cell = (end - start) / _COARSE
    centres = start + cell * (np.arange(_COARSE)[:, None] + 0.5)
    weights = np.maximum(0, 1 - np.abs((np.arange(_SOURCE) + 0.5) / _SOURCE - centres) / cell)
    return spans, (weights / weights.sum(-1, keepdims=True)).astype(np.float32)


class _Fit:
    """Scores frames of the whole against the part."""

    def __init__(self, whole: Image.Image, part: Image.Image, side: int) -> None:
        self._side = side
        self._aspect = whole.width / whole.height
        self._whole = _square(whole, 2 * side)
        self._part = _edges(np.asarray(_square(part, 2 * side).reduce(2)))

    def score(self, frame: Crop) -> float:
        # The worse direction counts, since any two horizons or pages of text agree in one.
        return float(self._agreement(frame).min())

    def _agreement(self, frame: Crop) -> Floats32:
        left, right, top, bottom, angle = frame
        size, width, height = 2 * self._side, right - left, bottom - top
        cos, sin = math.cos(angle), math.sin(angle)
        a, b, d, e = width * cos, -height * sin / self._aspect, width * sin * self._aspect, height * cos
        matrix = (a, b, (left + right - a - b) * size / 2, d, e, (top + bottom - d - e) * size / 2)
        crop = self._whole.transform((size, size), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
        across_and_down: Floats32 = (_edges(np.asarray(crop.reduce(2))) * self._part).sum(-1)
        return across_and_down

    def improve(self, frame: Crop, step: float, smallest: float) -> Crop:
        """Climbs from a frame, one number at a time, with steps that shrink."""
        best = self._agreement(frame).sum()  # the minimum has ridges on which a climb stalls
        for size in (step, step, step, step / 2, step / 2, step / 4):
            for index in range(len(frame)):
                for change in (size, -size):
                    while True:
                        trial = (*frame[:index], frame[index] + change, *frame[index + 1 :])
                        if min(trial[1] - trial[0], trial[3] - trial[2]) < smallest - _STEP:
                            break
                        if (score := self._agreement(trial).sum()) <= best:
                            break
                        best, frame = score, trial
        return frame


def _square(grey: Image.Image, side: int) -> Image.Image:
    return grey.convert("F").resize((side, side), Image.Resampling.BILINEAR)


def _edges(grey: Floats32) -> Floats32:
    """Unit vectors of the slopes across and down, [..., 2, cells].

    Steep slopes are flattened, so that neither a tone curve nor one strong outline decides the match.
    """
    slopes = np.stack([np.diff(grey, axis=-1), np.diff(grey, axis=-2).swapaxes(-1, -2)], -3)
    slopes = slopes.reshape(*slopes.shape[:-2], -1)
    size = np.abs(slopes)
    # Adding a little keeps the length above zero where a picture has no slope in one direction.
    slopes = slopes / (size + size.mean((-1, -2), keepdims=True) / 2 + 0.01) + 0.02
    unit: Floats32 = slopes / np.linalg.norm(slopes, axis=-1, keepdims=True)
    return unit
