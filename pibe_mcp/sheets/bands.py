"""One JPEG from horizontal bands that are encoded apart: side by side, or one now and the others long ago.

A restart marker follows each row of blocks, so no row depends on another. The result has the same pixels as if the
picture had been encoded whole.
"""

import io
import os
import sys
from contextlib import suppress
from typing import BinaryIO

from PIL import Image

from pibe_mcp.cores import side_by_side

QUALITY = 80
# The height of a row of blocks. The markers count from 0 to 7, so bands of eight rows need no renumbering.
ROW = 16
BAND = 8 * ROW
_FRAME, _SCAN, _END = 0xC0, 0xDA, b"\xff\xd9"


def encode(band: Image.Image, comment: bytes = b"") -> bytes:
    def through(file: BinaryIO) -> bytes:
        band.save(file, "JPEG", quality=QUALITY, subsampling="4:2:0", restart_marker_rows=1, comment=comment)
        file.seek(0)
        return file.read()

    # Pillow lets other threads run while it encodes only if the file has a descriptor. A limit on files may refuse one.
    if sys.platform == "linux":
        with suppress(AttributeError, OSError), open(os.memfd_create("sheet"), "w+b", buffering=0) as file:
            return through(file)
    return through(io.BytesIO())


def below(image: Image.Image, skipped: int) -> bytes:
    """A picture's JPEG data, without the first `skipped` pixels. That is a multiple of ROW, and at most BAND."""

    def data_from(top: int) -> bytes:
        jpeg = encode(image.crop((0, top, image.width, min(top + BAND, image.height))))
        return jpeg[_segment(jpeg, _SCAN).stop : -len(_END)]

    data = _restart(BAND).join(side_by_side(data_from, range(0, image.height, BAND)))
    # In the data, 0xFF is followed by 0 wherever it begins no marker.
    start = data.find(_restart(skipped))
    return data[start:] if start >= 0 else b""


def extended(top: bytes, rest: bytes, height: int) -> bytes:
    """An encoded band, followed by what `below` gave when it skipped as much."""
    at = _segment(top, _FRAME).start + 5
    return b"".join([top[:at], height.to_bytes(2), top[at + 2 : -len(_END)], rest, _END])


def _restart(height: int) -> bytes:
    """The marker that stands at this height."""
    return bytes([0xFF, 0xD0 + (height // ROW - 1) % 8])


def _segment(jpeg: bytes, marker: int) -> range:
    """Where a part of the header lies."""
    segment = range(2)
    while jpeg[segment.start + 1] != marker:
        start = segment.stop
        segment = range(start, start + 2 + int.from_bytes(jpeg[start + 2 : start + 4]))
    return segment
