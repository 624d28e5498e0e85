"""A GIF's extensions, which may stand before, between or after its frames. Pillow passes over most of them."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from pibe_mcp.pictures.metadata import MAX_XMP_BYTES

# How each kind starts.
COMMENT, XMP = b"\xfe", b"\xff\x0bXMP DataXMP"
_SCREEN_BYTES, _FRAME_BYTES = 13, 9


def extensions(file: BinaryIO) -> Iterator[bytes]:
    """Each as it is stored, from its label on, and cut at the size of the largest XMP."""
    file.seek(0)
    _skip_palette(file, file.read(_SCREEN_BYTES)[10:11])
    # Like Pillow, it passes over stray bytes between blocks.
    while (kind := file.read(1)) not in (b"", b";"):
        if kind == b",":
            _skip_palette(file, file.read(_FRAME_BYTES)[8:])
            _skip_data(file)
        elif kind == b"!":
            start = file.tell()
            _skip_data(file)
            end = file.tell()
            file.seek(start)
            extension = file.read(min(end - start, MAX_XMP_BYTES))
            file.seek(end)
            yield extension


def end_of(file: BinaryIO) -> int:
    """The place after its last block."""
    for _ in extensions(file):
        pass
    return file.tell()


def packet_in(extension: bytes) -> bytes:
    """XMP is stored whole, and ends in bytes that count down from 255 for readers that expect lengths in it."""
    return extension.removeprefix(XMP).partition(b"\x01\xff\xfe")[0]


def data_in(blocks: bytes) -> bytes:
    """Without the length that stands before each part."""
    parts, place = [], 0
    while place < len(blocks):
        parts.append(blocks[place + 1 : place + 1 + blocks[place]])
        place += 1 + blocks[place]
    return b"".join(parts)


def _skip_palette(file: BinaryIO, flags: bytes) -> None:
    if flags and flags[0] & 0x80:
        file.seek(6 << (flags[0] & 7), os.SEEK_CUR)


def _skip_data(file: BinaryIO) -> None:
    """One byte, which is a label or a code size, and then parts up to an empty one."""
    file.read(1)
    while length := int.from_bytes(file.read(1)):
        file.read(length)
