"""PNG, WebP, GIF, TIFF and AVIF: by Pillow, or by libvips when the picture is large or of a kind that Pillow lacks."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO

from PIL import Image
from PIL.ExifTags import Base
from PIL.GifImagePlugin import GifImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from pibe_mcp.pictures.decode import gif_blocks, png_chunks, streamed
from pibe_mcp.pictures.decode.boxes import boxes
from pibe_mcp.pictures.decode.colour import Profile
from pibe_mcp.pictures.decode.exif import Exif
from pibe_mcp.pictures.decode.formats import is_cut_off
from pibe_mcp.pictures.decode.frame import STREAMED_LIMIT, WHOLE_LIMIT, Frame, Request, Size, check_size
from pibe_mcp.pictures.decode.ifd import Directory
from pibe_mcp.pictures.decode.result import CUT_OFF, Unreadable
from pibe_mcp.pictures.decode.spaces import ColorSpace, coded_space
from pibe_mcp.pictures.metadata import Metadata

_STREAM_ABOVE = 16_000_000  # pixels
_LONGEST_META_BOX = 2**20
_LONGEST_STRIP = 10**9


def read_png(file: BinaryIO, request: Request) -> Frame:
    header = file.read(29)
    size, interlaced = (int.from_bytes(header[16:20]), int.from_bytes(header[20:24])), header[28]
    if header[12:16] != b"IHDR":
        raise ValueError("no header")
    check_size(size, WHOLE_LIMIT if interlaced else STREAMED_LIMIT)

    def by_libvips() -> Frame:
        return streamed.read(file, "pngload_source", request)

    def by_pillow() -> Frame:
        source = PngImageFile(file)
        image: Image.Image = source
        if _is_large(size):
            image = by_libvips().image
        else:
            source.load()
        orientation, metadata = png_chunks.read(file)
        return Frame(image, size, metadata, orientation, _png_profile(source))

    return _either(file, by_pillow, by_libvips)


def read_gif(file: BinaryIO, request: Request) -> Frame:
    return replace(_whole(GifImageFile(file)), metadata=gif_metadata(file))


def read_webp(file: BinaryIO, request: Request) -> Frame:
    from PIL.WebPImagePlugin import WebPImageFile

    source = WebPImageFile(file)
    check_size(source.size, WHOLE_LIMIT)
    return streamed.read(file, "webpload_source", request) if _is_large(source.size) else _whole(source)


def read_avif(file: BinaryIO, request: Request) -> Frame:
    from PIL.AvifImagePlugin import AvifImageFile

    def by_pillow() -> Frame:
        return _whole(AvifImageFile(file), space)

    # Neither library passes on the colour codes.
    start, end = next(((start, end) for kind, start, end in boxes(file) if kind == b"meta"), (0, 0))
    file.seek(start)
    codes = file.read(min(end - start, _LONGEST_META_BOX)).partition(b"colrnclx")[2]
    space = coded_space(int.from_bytes(codes[:2]), int.from_bytes(codes[2:4]))
    return _either(file, by_pillow, lambda: streamed.read(file, "heifload_source", request, WHOLE_LIMIT, space))


def read_tiff(file: BinaryIO, request: Request) -> Frame:
    tags = Directory(file)
    size = tags.integer(Base.ImageWidth), tags.integer(Base.ImageLength)
    check_size(size, STREAMED_LIMIT)
    metadata, profile = Exif(tags).metadata(), tags.data(Base.InterColorProfile) or None

    def by_pillow() -> Frame:
        check_size(size, WHOLE_LIMIT)
        image = TiffImageFile(file)
        image.load()  # For this format alone, Pillow turns the picture upright itself.
        return Frame(image, image.size, metadata, profile=profile)

    def by_libvips() -> Frame:
        if is_cut_off(file, "TIFF"):  # libvips would make up the rest of an uncompressed strip.
            raise Unreadable(CUT_OFF)
        # Some scanners write one compressed strip, which is held whole. By default libvips allows it only 50 MB.
        fits = max(tags.integers(Base.StripByteCounts), default=math.inf) <= _LONGEST_STRIP
        frame = streamed.read(file, "tiffload_source", request, unlimited=fits)
        return Frame(frame.image, size, metadata, tags.integer(Base.Orientation), frame.profile)

    return _either(file, by_libvips, by_pillow) if _is_large(size) else _either(file, by_pillow, by_libvips)


def png_metadata(file: BinaryIO) -> Metadata:
    return png_chunks.read(file)[1]


def gif_metadata(file: BinaryIO) -> Metadata:
    extension = next((each for each in gif_blocks.extensions(file) if each.startswith(gif_blocks.XMP)), b"")
    return Exif.of_block(None).metadata(gif_blocks.packet_in(extension))


def webp_metadata(file: BinaryIO) -> Metadata:
    from PIL.WebPImagePlugin import WebPImageFile

    return _metadata(WebPImageFile(file))


def avif_metadata(file: BinaryIO) -> Metadata:
    from PIL.AvifImagePlugin import AvifImageFile

    return _metadata(AvifImageFile(file))


def tiff_metadata(file: BinaryIO) -> Metadata:
    return Exif(Directory(file)).metadata()


def _metadata(image: Image.Image) -> Metadata:
    return Exif.of_block(image.info.get("exif")).metadata(image.info.get("xmp"))


def _either(file: BinaryIO, first: Callable[[], Frame], second: Callable[[], Frame]) -> Frame:
    """Each library reads layouts that the other refuses, and neither says which before it has tried."""
    try:
        file.seek(0)
        return first()
    except (OSError, SyntaxError, ValueError, RuntimeError):
        file.seek(0)
        return second()


def _whole(image: Image.Image, space: ColorSpace | None = None) -> Frame:
    check_size(image.size, WHOLE_LIMIT)
    image.load()
    orientation = Exif.of_block(image.info.get("exif")).orientation
    return Frame(image, image.size, _metadata(image), orientation, image.info.get("icc_profile") or space)


def _is_large(size: Size) -> bool:
    return size[0] * size[1] > _STREAM_ABOVE


def _png_profile(image: PngImageFile) -> Profile:
    icc: bytes | None = image.info.get("icc_profile")
    gamma = image.info.get("gamma")
    if icc or "srgb" in image.info or not gamma or abs(gamma * 2.2 - 1) < 0.05:
        return icc
    return ColorSpace(1 / gamma)
