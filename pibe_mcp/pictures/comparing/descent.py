"""Which of two copies the other was made from, as far as their pixels show it.

Neither size nor bytes can say: a copy may have been enlarged, or saved at a higher quality than its original had.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.fft import dctn, idctn

from pibe_mcp.arrays import Floats32

_WINDOW = 512
_FEWEST_TERMS = 60
_REAL_DETAIL = 0.25
_COARSE = np.add.outer(np.arange(8), np.arange(8)) <= 2
# A part of a picture: left, top, right and bottom, as shares of its sides.
Part = tuple[float, float, float, float]


class Stored(NamedTuple):
    """A file's brightness at full size, as the file has it: not turned, and not converted to sRGB."""

    grey: Image.Image
    # For a JPEG, the step to which it rounds each cosine term of a block, [8, 8].
    steps: Floats32 | None


class _Rounding(NamedTuple):
    """How another picture lies to the values that a JPEG rounded its terms to."""

    # Whether it has those very values, as only a picture that was made from the JPEG does.
    inherited: bool = False
    # Whether rounding it gives the JPEG.
    gives_it: bool = False


def made_from(a: Stored, b: Stored, turn: Image.Transpose | None) -> int | None:
    """0 if `b` was made from `a`, 1 for the reverse, and None if it can't be told. `turn` lays `b` over `a`."""
    in_a = _rounding(a, b.grey if turn is None else b.grey.transpose(turn))
    in_b = _rounding(b, a.grey if turn is None else a.grey.transpose(_undoing(turn)))
    if a.steps is not None and b.steps is not None and sorted(a.grey.size) == sorted(b.grey.size):
        # With steps that are nearly alike, each has nearly the other's values.
        if 0.7 < a.steps.mean() / b.steps.mean() < 1 / 0.7:
            return None
        coarser, rounding = (0, in_a) if a.steps.mean() > b.steps.mean() else (1, in_b)
        if rounding.inherited:
            return coarser
        return 1 - coarser if rounding.gives_it else None
    if in_a.inherited != in_b.inherited:
        return int(in_b.inherited)
    if in_a.gives_it != in_b.gives_it:
        return int(in_a.gives_it)
    return None


def shows_more(large: Image.Image, small: Image.Image) -> bool:
    """Whether a grey picture has fine detail that the other has lost. A sharpened enlargement has none."""
    part = _busiest(small)
    box = _box(large, part)
    window = np.asarray(large.crop(box), np.float32)
    blocky, smooth = (
        np.abs(np.asarray(small.resize(large.size, method).crop(box)) - window).mean()
        for method in (Image.Resampling.NEAREST, Image.Resampling.BICUBIC)
    )
    # The steps between repeated pixels would pass for detail.
    if blocky < smooth:
        return False
    terms = dctn(window, norm="ortho")
    width, height = small.crop(_box(small, part)).size
    # 1 is the finest detail that the small one can hold.
    fineness = np.maximum.outer(np.arange(window.shape[0]) / height, np.arange(window.shape[1]) / width)

    def energy(low: float, high: float) -> Floats32:
        """For each of the small one's blocks, in a band of fineness."""
        band = idctn(terms * ((fineness > low) & (fineness < high)), norm="ortho")
        return np.asarray(Image.fromarray(band**2).resize((width // 8, height // 8), Image.Resampling.BOX)).ravel()

    calm, *_, busy = np.array_split(np.argsort(energy(0.2, 0.6)), 4)
    fine, beyond = energy(0.6, 0.9), energy(1.1, 1.4)
    # Sharpening adds little beyond what the small one can hold, and grain adds as much to calm parts as to busy ones.
    return bool(beyond[busy].mean() - beyond[calm].mean() > _REAL_DETAIL * fine[busy].mean())


def is_cleaner(one: Image.Image, other: Image.Image) -> bool:
    """Whether a grey picture is even in many places where one of its size has the ripples that compression leaves."""
    uneven, others = (np.count_nonzero(np.diff(np.asarray(grey)[::2])) for grey in (one, other))
    return bool(uneven < 0.7 * others)


def _undoing(turn: Image.Transpose) -> Image.Transpose:
    quarters = Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_270
    return quarters[1 - quarters.index(turn)] if turn in quarters else turn


def _busiest(grey: Image.Image) -> Part:
    """The window with the most detail. It starts and ends on JPEG's blocks."""
    width, height = (min(_WINDOW, side // 8 * 8) for side in grey.size)
    lefts, tops = (
        {(side - span) * n // 32 * 8 for n in range(5)} for side, span in zip(grey.size, (width, height), strict=True)
    )

    def detail(corner: tuple[int, int]) -> int:
        values = np.asarray(grey.crop((*corner, corner[0] + width, corner[1] + height)))[::8].astype(np.int16)
        return int(np.abs(np.diff(values)).sum())

    left, top = max(((left, top) for left in sorted(lefts) for top in sorted(tops)), key=detail)
    return left / grey.width, top / grey.height, (left + width) / grey.width, (top + height) / grey.height


def _box(image: Image.Image, part: Part) -> Part:
    return part[0] * image.width, part[1] * image.height, part[2] * image.width, part[3] * image.height


def _blocks(grey: Image.Image) -> Floats32:
    return np.asarray(grey, np.float32).reshape(grey.height // 8, 8, -1, 8).swapaxes(1, 2).reshape(-1, 8, 8)


def _terms(grey: Image.Image) -> Floats32:
    """The cosine terms of each block, [blocks, 8, 8]."""
    terms: Floats32 = dctn(_blocks(grey) - 128, axes=(1, 2), norm="ortho")
    return terms


def _rounding(jpeg: Stored, other: Image.Image) -> _Rounding:
    if jpeg.steps is None:
        return _Rounding()
    part = _busiest(jpeg.grey)
    window = jpeg.grey.crop(_box(jpeg.grey, part))
    theirs = other.resize(window.size, Image.Resampling.LANCZOS, _box(other, part))
    rounded = np.rint(_terms(window) / jpeg.steps)
    # Blocks that repeat, as on a page, count once. Those that were clipped at black or white have lost their terms.
    levels = _blocks(window)
    blocks = np.unique(rounded, axis=0, return_index=True)[1]
    blocks = blocks[(levels[blocks].min((1, 2)) > 0) & (levels[blocks].max((1, 2)) < 255)]
    rounded = rounded[blocks]
    unrounded = _terms(theirs)[blocks] / jpeg.steps
    gaps = np.abs(unrounded - rounded)
    # Only coarse terms outlast resizing. Small steps drown in the rounding of pixels to whole numbers.
    telling = (np.abs(rounded) >= 2) & (_COARSE | (other.size == jpeg.grey.size))
    # Where the other is smooth, its terms are all 0. That is a rounded value, whatever it was made from.
    lasting, clear = gaps[telling & (jpeg.steps >= 2) & (np.abs(unrounded) > 1.5)], gaps[telling & (jpeg.steps >= 4)]
    # In a smaller picture, values that seem to have lasted are those of an even background.
    can_tell = other.width >= jpeg.grey.width and len(lasting) >= _FEWEST_TERMS
    inherited = can_tell and bool(np.cos(2 * np.pi * lasting).mean() > 0.15 + 3 / len(lasting) ** 0.5)
    if len(clear) < _FEWEST_TERMS:
        return _Rounding(inherited)
    # Rounding spreads the gaps evenly up to half a step. No bell curve puts a third of them in the upper half of that.
    evenly = np.mean((clear > 0.25) & (clear < 0.55)) > 0.4
    explained = np.mean(clear > 0.55) < 0.1 and np.mean(gaps[(rounded != 0) & (jpeg.steps >= 4)] > 1) < 0.02
    return _Rounding(inherited, bool(evenly and explained))
