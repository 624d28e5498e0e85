"""Comparing a video's frames, which are given by their times: which stands for it, and which show something else."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from pibe_mcp.arrays import Floats32

_SIDE = 16
# In levels of 255. A frame with less contrast than this, or less than a share of the best one's, is a fade or a blank.
_BLANK, _FADED = 3, 0.5
# Frames are one scene unless this share of their cells differ by so many levels. A small subject is enough.
_CHANGED_SHARE, _CHANGED_BY = 0.02, 20


def poster_among(frames: Mapping[int, Image.Image]) -> int:
    """The most typical frame that is neither black nor faded."""
    cells = {time: _cells(frame) for time, frame in frames.items()}
    contrast = {time: _contrast(each) for time, each in cells.items()}
    least = _FADED * max(contrast.values())
    clear = [time for time in frames if contrast[time] >= least]
    # Without any contrast, colour is better than black.
    if max(contrast.values()) < _BLANK:
        return max(frames, key=lambda time: float(cells[time].mean()))
    middle = list(frames)[len(frames) // 2]

    def oddity(time: int) -> tuple[int, int]:
        return sum(round(np.abs(cells[time] - cells[other]).mean()) for other in clear), abs(time - middle)

    return min(clear, key=oddity)


def other_scenes(frames: Mapping[int, Image.Image], poster: int) -> list[int]:
    """The frames that show something, and neither what the poster shows nor what an earlier one of them does."""
    seen = {poster: _cells(frames[poster])}
    for time, frame in frames.items():
        cells = _cells(frame)
        changed = ((np.abs(cells - other).max(axis=2) > _CHANGED_BY).mean() for other in seen.values())
        if _contrast(cells) >= _BLANK and min(changed) >= _CHANGED_SHARE:
            seen[time] = cells
    return [time for time in seen if time != poster]


def difference(first: Image.Image, second: Image.Image) -> float:
    """In levels of 255, seen from afar."""
    return float(np.abs(_cells(first, _SIDE // 2) - _cells(second, _SIDE // 2)).mean())


def _cells(image: Image.Image, side: int = _SIDE) -> Floats32:
    return np.asarray(image.resize((side, side), Image.Resampling.BOX), np.float32)


def _contrast(cells: Floats32) -> float:
    return float(cells.std(axis=(0, 1)).max())
