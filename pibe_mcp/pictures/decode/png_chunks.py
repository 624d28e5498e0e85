"""A PNG's metadata, which may come before its pixels or after them. Pillow reads on only by decoding them."""

import struct
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate
from typing import Any, BinaryIO

from PIL.PngImagePlugin import PngStream

from pibe_mcp.pictures.dates import Date, Source, date_from, date_of
from pibe_mcp.pictures.decode.exif import Exif
from pibe_mcp.pictures.metadata import MAX_XMP_BYTES, Metadata, caption_among
from pibe_mcp.pictures.screenshots import is_marked_so

_SIGNATURE_BYTES, _CHECKSUM_BYTES = 8, 4
_WANTED = (b"eXIf", b"tEXt", b"zTXt", b"iTXt")
# In a block of Photoshop's resources: IPTC's number, an empty name, and four bytes of length.
_IPTC_RESOURCE = b"8BIM\x04\x04\0\0"


def read(file: BinaryIO) -> tuple[int, Metadata]:
    """The orientation too. What comes after a broken chunk is lost."""
    file.seek(_SIGNATURE_BYTES)
    stream, kind = PngStream(file), b""
    with suppress(SyntaxError, ValueError, OSError, struct.error):
        while kind != b"IEND":
            kind, start, length = stream.read()
            if kind in _WANTED and length <= MAX_XMP_BYTES:
                stream.call(kind, start, length)
            file.seek(start + length + _CHECKSUM_BYTES)
    info = stream.im_info
    exif, iptc = Exif.of_block(info.get("exif") or _hex_profile(info, "exif")), _hex_profile(info, "iptc")
    metadata = exif.metadata(
        info.get("xmp") or _hex_profile(info, "xmp"), iptc.partition(_IPTC_RESOURCE)[2][4:] or iptc
    )
    caption = metadata.caption or caption_among(info.get("Description", ""), info.get("Title", ""))
    screenshot = metadata.screenshot or is_marked_so(info.get("Comment", ""), info.get("Software", ""))
    metadata = replace(metadata, caption=caption, screenshot=screenshot)
    return exif.orientation, metadata.dated(_created(info.get("Creation Time", "")))


def _hex_profile(info: dict[Any, Any], name: str) -> bytes:
    """ImageMagick and GIMP store metadata as text: a blank line, its name, its length, then hexadecimal digits."""
    try:
        return bytes.fromhex(info.get(f"Raw profile type {name}", "").split("\n", 3)[-1])
    except ValueError:
        return b""


def _created(text: str) -> Date | None:
    """Windows writes it as EXIF does. The standard suggests the form of a mail's header."""
    if parts := parsedate(text):
        return date_from(list(parts[:6]), Source.DIGITISED)
    return date_of(text, Source.DIGITISED)
