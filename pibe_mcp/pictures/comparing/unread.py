"""The bytes of a file that neither its pixels nor its fields account for. A TIFF has no end, and so gives none."""

import hashlib
import mmap
import re
from collections.abc import Iterator
from typing import BinaryIO

from pibe_mcp.pictures.decode import gif_blocks
from pibe_mcp.pictures.decode.boxes import boxes

_PADDING = b"\0\xff \r\n"
_JPEG_END, _JPEG_PIXELS = b"\xff\xd9", b"\xff\xda"
# The marker of a comment or a program's segment. Among the pixels, no other bytes look like that.
_JPEG_NOTE = re.compile(rb"\xff[\xe0-\xef\xfe]")
_PNG_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
# The parts that are read on their own, or only say how the picture is encoded. The last three of a PNG's are
# ImageMagick's canvas and orientation.
_PNG_CHUNKS = (
    *(b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"acTL", b"fcTL", b"fdAT", b"eXIf"),
    *(b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"sBIT", b"bKGD", b"hIST", b"sPLT", b"pHYs", b"oFFs", b"tIME"),
    *(b"vpAg", b"caNv", b"orNT"),
)
_WEBP_CHUNKS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF", b"ICCP", b"EXIF", b"XMP ")
_AVIF_BOXES = (b"ftyp", b"meta", b"mdat", b"moov", b"free", b"skip")


def unread_parts(path: str, format: str) -> frozenset[object]:
    """A digest of each part that another program added, and of what follows the picture, if that is not padding."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        parts = (part.strip(_PADDING) for part in _parts(file, data, format))
        return frozenset(hashlib.sha256(part).digest() for part in parts if part)


def _parts(file: BinaryIO, data: mmap.mmap, format: str) -> Iterator[bytes]:
    if format == "JPEG":
        yield from _in_jpeg(data)
    elif format == "GIF":
        yield data[gif_blocks.end_of(file) :]
    elif format == "BMP":
        # Some writers leave the file's size at 0.
        if size := int.from_bytes(data[2:6], "little"):
            yield data[size:]
    elif format == "PNG":
        yield from _in_png(data)
    elif format == "WebP":
        yield from _in_webp(data)
    elif format == "AVIF":
        yield from _in_avif(file, data)


def _in_jpeg(data: mmap.mmap) -> Iterator[bytes]:
    pixels = _past_segments(data)
    if (end := data.find(_JPEG_END, pixels)) < 0:
        end = len(data)
    for late in _JPEG_NOTE.finditer(data[pixels:end]):
        start = pixels + late.end()
        yield data[start : start + int.from_bytes(data[start : start + 2])]
    yield data[end + len(_JPEG_END) :]


def _past_segments(jpeg: mmap.mmap) -> int:
    """Where its pixels start. A segment before them may hold a thumbnail, which has an end of its own."""
    place = 2
    while (marker := jpeg[place : place + 2]) != _JPEG_PIXELS and b"\xff\xc0" <= marker < b"\xff\xff":
        place += 2 + int.from_bytes(jpeg[place + 2 : place + 4])
    return place


def _in_png(data: mmap.mmap) -> Iterator[bytes]:
    """After the signature, each chunk is a length, a name, the content and a checksum."""
    start, name, texts = 8, b"", dict[bytes, bytes]()
    while start < len(data) and name != b"IEND":
        name, end = data[start + 4 : start + 8], start + 12 + int.from_bytes(data[start : start + 4])
        if name in _PNG_TEXTS:
            key = data[start + 8 : end].partition(b"\0")[0]
            # Of several texts with one key, Pillow reads only the last.
            if key in texts:
                yield texts[key]
            texts[key] = data[start:end]
        elif name not in _PNG_CHUNKS:
            yield data[start:end]
        start = end
    yield data[start:]


def _in_webp(data: mmap.mmap) -> Iterator[bytes]:
    """After the header, which has the file's length, each chunk is a name, a length and the content, made even."""
    start, last = 12, min(8 + int.from_bytes(data[4:8], "little"), len(data))
    while start < last:
        length = int.from_bytes(data[start + 4 : start + 8], "little")
        end = start + 8 + length + length % 2
        if data[start : start + 4] not in _WEBP_CHUNKS:
            yield data[start:end]
        start = end
    yield data[start:]


def _in_avif(file: BinaryIO, data: mmap.mmap) -> Iterator[bytes]:
    start = 0
    for name, _, end in boxes(file):
        if name == b"ftyp" and start:
            # Another file begins here.
            break
        if name not in _AVIF_BOXES:
            yield data[start:end]
        start = end
    yield data[start:]
