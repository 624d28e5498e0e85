"""Whether two pictures of one size show the same, differ by an edit of tone or colour, or show different things."""

import numpy as np
from PIL import Image
from scipy.ndimage import maximum_filter

from pibe_mcp.arrays import Floats32
from pibe_mcp.pictures.comparing.outcome import Likeness

SMALLEST_SIDE = 16
_TILE, _GRID = 16, 16
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32).T
# In grey levels. No compression changes a pixel, once it is smoothed, by more than this.
_MOST_NOISE = 64


def likeness(a: Image.Image, b: Image.Image, *, resized: bool, palette: bool, rounding: float) -> Likeness:
    """Both are RGB.

    `resized` is whether their files differ in size, and `palette` whether one has only 256 colours. `rounding` is how
    far compression may have moved an even colour, in grey levels.
    """
    first, second = (_smoothed(np.asarray(image.convert("L"), np.float32)) for image in (a, b))
    if _is_toned(a, b, slack=2 if palette else 0.3 + rounding):
        first = _with_tones_of(second, first)
        is_edit = _edge_agreement(first, second)[0] >= 0.8 and not _differs_somewhere(first, second, roughly=True)
        return "edit" if is_edit else "different"
    if _differs_somewhere(first, second, roughly=palette):
        return "different"
    # Resizing softens and sharpens too, so it takes more for a file of another size to count as sharpened or blurred.
    most = 1.4 if resized else 1.18
    if not 1 / most < _edge_agreement(first, second)[1] < most:
        return "edit"
    return "edit" if not palette and _is_recoloured_somewhere(a, b) else "copy"


def _smoothed(values: Floats32) -> Floats32:
    """Evens out what compression does to single pixels, and keeps a stroke of a letter. Two pixels smaller each way."""
    for _ in range(2):
        values = values[1:] + values[:-1]
        values = values[:, 1:] + values[:, :-1]
    return values / np.float32(16)


def _edges(values: Floats32) -> Floats32:
    return values[1:-1, 1:-1] - _smoothed(values)


def _tiles(values: Floats32, pick: np.ufunc) -> Floats32:
    for axis in (1, 0):
        values = pick.reduceat(values, np.arange(0, values.shape[axis], _TILE), axis)
    return values


def _differs_somewhere(first: Floats32, second: Floats32, *, roughly: bool) -> bool:
    """Compression errs a little at every edge. A changed digit is one place that errs far more than the others.

    A photo is compared `roughly` if single colours may be far off, as they are in a palette or after an edit of tone.
    """
    difference, edges = (first - second)[1:-1, 1:-1], _edges(first + second)
    # One may be softer all over, since resizers differ.
    difference -= edges * np.clip(np.vdot(difference, edges) / (np.vdot(edges, edges) + 1), -0.6, 0.6)
    errors = _tiles(np.abs(difference), np.maximum)
    contrast = np.maximum(
        *(_tiles(each[1:-1, 1:-1], np.maximum) - _tiles(each[1:-1, 1:-1], np.minimum) for each in (first, second))
    )
    median, usual = np.percentile(errors[contrast >= contrast.max() / 2], [50, 75])
    usual = min(usual, 2 * median + 1)
    # Where most of the print differs, the usual error is no measure of noise. So there is a second limit.
    nearby = maximum_filter(contrast, 3)
    if _is_page(first[1:-1, 1:-1], contrast):
        limit = np.minimum(2 + 1.7 * usual, 7 + nearby / 6)
    else:
        limit = np.minimum((22 if roughly else 4) + 2.6 * usual, 20 + nearby / 2)
    return bool((errors > np.minimum(limit, _MOST_NOISE)).any())


def _is_page(values: Floats32, contrast: Floats32) -> bool:
    """Mostly one even background, which shows between the strokes. A thing photographed on white has a solid inside."""
    apart = np.abs(values - np.median(values[::4, ::4]))
    solid = (_tiles(apart, np.minimum) > 16) & (contrast > 12)
    return bool(np.mean(apart[::4, ::4] <= 4) >= 0.55 and solid.mean() < 0.04)


def _colours(image: Image.Image) -> Floats32:
    """Y, Cb and Cr on a coarse grid, [cells, 3]."""
    image = image.reduce(max(1, min(image.size) // (16 * _GRID)))
    bands = [band.convert("F").resize((_GRID, _GRID), Image.Resampling.BILINEAR) for band in image.split()]
    return np.array(bands, np.float32).reshape(3, -1).T @ _TO_YCBCR


def _is_toned(a: Image.Image, b: Image.Image, slack: float) -> bool:
    """Whether colours differ by a rule, as after a change of exposure, contrast, saturation or vignette."""
    first, second = _colours(a), _colours(b)
    middle, difference = (first + second) / 2, second - first
    places = np.indices((_GRID, _GRID)).reshape(2, -1).T
    causes = np.column_stack([np.ones(len(middle)), middle, middle[:, 0] ** 2, places, places**2])
    by_rule = causes @ np.linalg.lstsq(causes, difference)[0]
    return bool((np.sqrt((by_rule**2).mean(0)) > slack + (difference - by_rule).std(0)).any())


def _with_tones_of(model: Floats32, values: Floats32) -> Floats32:
    """Each grey level becomes what it is, on average, in the model."""
    levels = np.rint(values).astype(np.intp)
    tones = np.bincount(levels.ravel(), model.ravel()) / np.maximum(np.bincount(levels.ravel()), 1)
    return tones.astype(np.float32)[levels]


def _edge_agreement(first: Floats32, second: Floats32) -> tuple[float, float]:
    """At the strongest edges: their correlation, and how much stronger they are in the second."""
    a, b = _edges(first), _edges(second)
    strength = np.abs(a) + np.abs(b)
    # A gradient or a clear sky has none that stand out from rounding.
    strong = strength >= max(2, float(np.percentile(strength[::3, ::3], 98)))
    if np.count_nonzero(strong) < 20:
        return 0, 1
    a, b = a[strong], b[strong]
    lengths = np.linalg.norm(a) + 1, np.linalg.norm(b) + 1
    return float(a @ b / (lengths[0] * lengths[1])), float(lengths[1] / lengths[0])


def _is_recoloured_somewhere(a: Image.Image, b: Image.Image) -> bool:
    """Colour is stored at half the resolution, and coarsely, so it is compared in blocks."""
    difference = np.asarray(a.reduce(4), np.float32) - np.asarray(b.reduce(4))
    return bool(np.abs(_smoothed(difference @ _TO_YCBCR[:, 1:])).max() > 14)
