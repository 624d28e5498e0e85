"""JPEG, which libjpeg can reduce by up to 8 while it decodes."""

import os
from typing import BinaryIO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from pibe_mcp.pictures.decode import previews
from pibe_mcp.pictures.decode.any_jpeg import AnyJpeg
from pibe_mcp.pictures.decode.exif import Exif
from pibe_mcp.pictures.decode.frame import PACKED_LIMIT, STREAMED_LIMIT, WHOLE_LIMIT, Frame, Request, check_size
from pibe_mcp.pictures.decode.result import CUT_OFF, Unreadable
from pibe_mcp.pictures.decode.spaces import ADOBE_RGB
from pibe_mcp.pictures.metadata import Metadata

_END = b"\xff\xd9"
_TAIL_BLOCK = 2**16
_IPTC_RESOURCE = 0x0404


class _Jpeg(AnyJpeg):
    """Supplies the end marker that some phones leave out, and notes having done so."""

    ran_out = False

    def load_read(self, read_bytes: int) -> bytes:
        data = super().load_read(read_bytes)
        if data or self.ran_out:
            return data
        self.ran_out = True
        return _END

    def _read_dpi_from_exif(self) -> None:
        """Skipped: it parses the EXIF a second time, and a malformed block can make it fail the picture."""


def read(file: BinaryIO, request: Request) -> Frame:
    image = _Jpeg(file)
    size, scan_start = image.size, file.tell()
    progressive = "progressive" in image.info
    # libjpeg keeps all the coefficients of a progressive picture, at 2 bytes a sample.
    check_size(size, STREAMED_LIMIT if not progressive else WHOLE_LIMIT if image.mode == "CMYK" else PACKED_LIMIT)
    exif = Exif.of_block(image.info.get("exif"))
    metadata = _metadata(image, exif)
    profile = image.info.get("icc_profile") or (ADOBE_RGB if exif.is_adobe_rgb else None)
    if request.takes_preview(size) and image.mode != "CMYK" and _has_end(file, scan_start):
        for data in previews.in_jpeg(file, image, exif):
            if preview := previews.from_jpeg(data, size, request):
                return Frame(preview, size, metadata, exif.orientation, profile, stand_in=True)
    previews.draft(image, request)
    image.load()
    if image.ran_out and (progressive or _ends_in_filler(image)):
        raise Unreadable(CUT_OFF)
    return Frame(image, size, metadata, exif.orientation, profile)


def read_metadata(file: BinaryIO) -> Metadata:
    image = _Jpeg(file)
    return _metadata(image, Exif.of_block(image.info.get("exif")))


def _metadata(image: JpegImageFile, exif: Exif) -> Metadata:
    return exif.metadata(image.info.get("xmp"), image.info.get("photoshop", {}).get(_IPTC_RESOURCE))


def _has_end(file: BinaryIO, scan_start: int) -> bool:
    """Compressed data never contains the end marker, so any at all past its start means that it is whole.

    The search runs backwards because what follows the marker, such as a motion photo's clip, is often long.
    """
    for end in range(file.seek(0, os.SEEK_END), scan_start, -_TAIL_BLOCK):
        start = max(scan_start, end - _TAIL_BLOCK)
        file.seek(start)
        if file.read(end - start + 1).rfind(_END) >= 0:
            return True
    return False


def _ends_in_filler(image: Image.Image) -> bool:
    """libjpeg paints what is missing a flat middle value."""
    corner = image.crop((image.width - 1, image.height - 1, image.width, image.height))
    return set(corner.tobytes()) <= {127, 128}
