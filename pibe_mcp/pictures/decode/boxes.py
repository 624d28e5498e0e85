"""The boxes of an ISO media file, such as a HEIC or an MP4."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

_MAX_BOXES = 1000


def boxes(file: BinaryIO, position: int = 0, stop: int | None = None) -> Iterator[tuple[bytes, int, int]]:
    """The type of each box at the top, or within a stretch of the file, and where its content starts and ends."""
    stop = file.seek(0, os.SEEK_END) if stop is None else stop
    for _ in range(_MAX_BOXES):
        if position + 8 > stop:
            return
        file.seek(position)
        header = file.read(16)
        length, skip = int.from_bytes(header[:4]), 8
        if length == 1:
            length, skip = int.from_bytes(header[8:]), 16
        end = position + length if length else stop
        yield header[4:8], position + skip, end
        position = end


def boxes_at(file: BinaryIO, *path: bytes) -> list[tuple[int, int]]:
    """Where the contents of the boxes at a path of types start and end."""
    found = [(0, file.seek(0, os.SEEK_END))]
    for wanted in path:
        inside = (
            (start, end)
            for first, last in found
            for kind, start, end in boxes(file, first, last)
            if kind == wanted and end <= last
        )
        found = list(islice(inside, _MAX_BOXES))
    return found
