"""The small JPEGs that cameras embed, and whether one can stand in for its picture."""

from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile

from pibe_mcp.pictures.decode.any_jpeg import AnyJpeg
from pibe_mcp.pictures.decode.exif import Exif, tiff_part
from pibe_mcp.pictures.decode.frame import WHOLE_LIMIT, Request, Size
from pibe_mcp.pictures.decode.ifd import Directory

_SMALLEST = 120  # pixels on the long side
_SHAPE_TOLERANCE = 0.025  # Previews are rounded to whole blocks, and sensors have margins.
_DARK_BAR = 24
_MPF_ENTRIES = 0xB002
_MPF_PREVIEWS = range(0x010001, 0x010006)  # Gain maps, depth maps and stereo views have other types.
_LONGEST_MPF_PREVIEW = 2**23


def draft(image: JpegImageFile, request: Request) -> None:
    """Has libjpeg do as much of the reduction as it can."""
    factor = request.factor(image.size)
    if factor > 1:
        image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))


def in_jpeg(file: BinaryIO, image: JpegImageFile, exif: Exif) -> Iterator[bytes]:
    """The candidates, cheapest first: EXIF's thumbnail, then those of the Multi-Picture Format."""
    thumbnail = exif.main.following()
    # When the two orientations differ, a program has turned one picture and not the other.
    if thumbnail.integer(Base.Orientation) in (0, exif.orientation):
        start = thumbnail.integer(Base.JpegIFOffset)
        yield tiff_part(image.info.get("exif"))[start : start + thumbnail.integer(Base.JpegIFByteCount)]
    index = image.info.get("mp", b"")
    entries = Directory(BytesIO(index)).data(_MPF_ENTRIES)
    words = np.frombuffer(entries, "<u4" if index.startswith(b"II") else ">u4", len(entries) // 16 * 4)
    for kind, length, offset, _ in words.reshape(-1, 4).tolist():
        if kind & 0xFFFFFF in _MPF_PREVIEWS and length <= _LONGEST_MPF_PREVIEW:
            file.seek(image.info["mpoffset"] + offset)
            yield file.read(length)


def from_jpeg(data: bytes, size: Size, request: Request) -> Image.Image | None:
    """The decoded preview, if it is sound and shows a picture of the shape of `size`."""
    try:
        preview = AnyJpeg(BytesIO(data))
        if preview.width * preview.height > WHOLE_LIMIT * 1_000_000:
            return None
        draft(preview, request)
        preview.load()
    except (OSError, SyntaxError, ValueError):
        return None
    return fitted(preview, size)


def fitted(preview: Image.Image, size: Size) -> Image.Image | None:
    """The preview without its black bars. Any other difference in shape means that it is stale or squeezed."""
    if max(preview.size) < _SMALLEST:
        return None
    excess = (preview.width * size[1]) / (preview.height * size[0])
    if abs(excess - 1) <= _SHAPE_TOLERANCE:
        return preview
    lines = np.asarray(preview.convert("L"))
    if excess > 1:
        lines = lines.T
    bar = round(len(lines) * (1 - min(excess, 1 / excess)) / 2)
    clear = max(1, bar - 2)  # The bars' inner edges are blurred, and may be a line off centre.
    if 2 * bar + 8 > len(lines) or max(lines[:clear].mean(), lines[-clear:].mean()) > _DARK_BAR:
        return None
    x, y = (bar + 1, 0) if excess > 1 else (0, bar + 1)
    return preview.crop((x, y, preview.width - x, preview.height - y))
