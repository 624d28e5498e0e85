"""What a video adds to its tile: its length, and where there is room a strip of frames with their times."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np
from PIL import Image, ImageDraw

from pibe_mcp import clock
from pibe_mcp.arrays import evenly
from pibe_mcp.sheets.lettering import width_of, write

Box = tuple[int, int, int, int]
# The share of a tile that the strip may take, the least area of a frame in it, and the room between frames.
STRIP_SHARE, SMALLEST_FRAME, GAP = 0.45, 5_000, 3
_SHADE, _WHITE = (0, 0, 0), (255, 255, 255)


@dataclass(frozen=True)
class Film:
    """Times are in milliseconds. `frames` are the JPEGs for the strip, if there is to be one."""

    duration: int
    frames: Mapping[int, bytes]

    def time(self, time: int) -> str:
        return clock.position(time / 1_000, self.duration / 1_000)

    def label(self, at: int | None) -> str:
        length = clock.length(self.duration / 1_000)
        return length if at is None else f"{self.time(at)} / {length}"

    def places(self, area: Box, aspect: float) -> tuple[Box, dict[int, Box]]:
        """The picture's box, and the frames' by time: under a wide picture, beside a tall one."""
        if len(self.frames) < 2:
            return area, {}
        x, y, width, height = area
        is_tall = height * aspect <= width * (1 - STRIP_SHARE) * 1.1
        room = (int(width * (1 - STRIP_SHARE)), height) if is_tall else (width, int(height * STRIP_SHARE))
        for count in range(len(self.frames), 1, -1):
            # Of the grids with the largest frames, one with full rows.
            across, _, columns = max(
                (_frame_width(count, n, room, aspect), count % n == 0, n) for n in range(1, count + 1)
            )
            if across**2 / aspect >= SMALLEST_FRAME:
                break
        down = max(int(across / aspect), 1)
        wide, high = columns * (across + GAP), ceil(count / columns) * (down + GAP)
        if is_tall:
            main, left, top = (x, y, width - wide, height), x + width - wide + GAP, y + (height - high) // 2
        else:
            main, left, top = (x, y, width, height - high), x + (width - wide) // 2, y + height - high + GAP
        times = np.array(sorted(self.frames))[evenly(len(self.frames), count)].tolist()
        return main, {
            time: (left + step % columns * (across + GAP), top + step // columns * (down + GAP), across, down)
            for step, time in enumerate(times)
        }


def _frame_width(count: int, columns: int, room: tuple[int, int], aspect: float) -> int:
    return int(min(room[0] / columns - GAP, (room[1] / ceil(count / columns) - GAP) * aspect))


def draw_label(image: Image.Image, box: Box, text: str, *, playable: bool = False) -> None:
    """In the lower left corner of a picture."""
    x, y, _, height = box
    size = 18 if height >= 200 else 15 if height >= 70 else 13
    start, middle = x + 4 + (size if playable else 0), y + height - size // 2 - 3
    draw = ImageDraw.Draw(image)
    draw.rectangle((x, y + height - size - 6, start + width_of(text, size) + 4, y + height - 1), _SHADE)
    if playable:
        draw.regular_polygon((x + size // 2 + 1, middle, size * 0.42), 3, rotation=-90, fill=_WHITE)
    write(image, text, start, middle, size, _WHITE)
