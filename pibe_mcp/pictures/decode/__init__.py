"""From a file of any supported format to a small upright sRGB picture and its metadata.

The module for videos is imported only when one is met, since FFmpeg is slow to load.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from PIL import Image

from pibe_mcp.pictures.decode import bmp, heic, jpeg, jxl, raster, raw
from pibe_mcp.pictures.decode.containers import CONTAINERS
from pibe_mcp.pictures.decode.formats import identify, is_cut_off
from pibe_mcp.pictures.decode.frame import SHORT_SIDE, WHOLE_LIMIT, Frame, Request, finish, too_large
from pibe_mcp.pictures.decode.result import CUT_OFF, NO_MEMORY, Decoded, NotAPicture, Unreadable, damaged
from pibe_mcp.pictures.metadata import Metadata

__all__ = [
    "Decoded",
    "NotAPicture",
    "Unreadable",
    "decode",
    "decode_frame",
    "holds_video",
    "is_marked_live",
    "read_metadata",
]

# Odd EXIF is everyday input, and the size limits are our own.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

_READERS: dict[str, Callable[[BinaryIO, Request], Frame]] = {
    "JPEG": jpeg.read,
    "PNG": raster.read_png,
    "WebP": raster.read_webp,
    "GIF": raster.read_gif,
    "TIFF": raster.read_tiff,
    "BMP": bmp.read,
    "HEIC": heic.read,
    "AVIF": raster.read_avif,
    "JPEG XL": jxl.read,
    "RAW": raw.read,
}
# BMP has no metadata.
_HEADER_READERS: dict[str, Callable[[BinaryIO], Metadata]] = {
    "JPEG": jpeg.read_metadata,
    "PNG": raster.png_metadata,
    "WebP": raster.webp_metadata,
    "GIF": raster.gif_metadata,
    "TIFF": raster.tiff_metadata,
    "HEIC": heic.read_metadata,
    "AVIF": raster.avif_metadata,
    "JPEG XL": jxl.read_metadata,
    "RAW": raw.read_metadata,
}


def decode(path: str, side: int, *, stand_in: bool = False) -> Decoded:
    """The picture at `path`, reduced towards a long side of `side` and a short side of 224, but not below them.

    With `stand_in`, a large picture may be answered from its embedded preview, however small that is, and a video
    from a single frame.
    Raises `Unreadable` whatever is wrong with the file.
    """
    with _opened(path) as file:
        if (format := identify(file, path)) in CONTAINERS:
            from pibe_mcp.pictures.decode import video

            return video.read(file, format, Request(side, stand_in))
        return _decode(file, format, Request(side, stand_in))


def decode_frame(path: str, side: int, time: int) -> Image.Image:
    """One of the frames that `decode` takes from a video. Raises `Unreadable`."""
    from pibe_mcp.pictures.decode import video

    with _opened(path) as file:
        return video.read_frame(file, _container(file, path), Request(side, stand_in=False), time)


def is_marked_live(path: str) -> bool:
    """Whether a video says that it is a Live Photo's. Raises `Unreadable`."""
    from pibe_mcp.pictures.decode import video

    with _opened(path) as file:
        return video.is_marked_live(file, _container(file, path))


def holds_video(path: str) -> bool:
    with suppress(Unreadable), _opened(path) as file:
        return identify(file, path) in CONTAINERS
    return False


def _container(file: BinaryIO, path: str) -> str:
    if (format := identify(file, path)) not in CONTAINERS:
        raise Unreadable("the file is not a video")
    return format


def read_metadata(path: str) -> Metadata:
    """The metadata that `decode` gives, without the pixels. Raises `Unreadable`."""
    with _opened(path) as file:
        if (format := identify(file, path)) in CONTAINERS:
            from pibe_mcp.pictures.decode import video

            return video.read_metadata(file, format)
        if format not in _HEADER_READERS:
            return Metadata()
        file.seek(0)
        with suppress(Exception):
            return _HEADER_READERS[format](file)
        # A second library may read what the first refuses. If not, this gives the reason.
        return _decode(file, format, Request(SHORT_SIDE, stand_in=True)).metadata


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    try:
        with open(path, "rb") as file:
            yield file
    except OSError as error:
        raise Unreadable(f"the file cannot be read: {(error.strerror or 'input error').lower()}") from error


def _decode(file: BinaryIO, format: str, request: Request) -> Decoded:
    file.seek(0)
    try:
        return finish(_READERS[format](file, request), format, request)
    except Unreadable:
        raise
    except Image.DecompressionBombError as error:  # Pillow's own, higher limit is checked as some formats open.
        raise too_large(WHOLE_LIMIT) from error
    except MemoryError as error:
        raise Unreadable(NO_MEMORY) from error
    except Exception as error:  # Each decoder has exceptions of its own for bad input, and none lists them all.
        if isinstance(error, OSError) and error.strerror:
            raise  # The disk failed, not the picture.
        if is_cut_off(file, format):
            raise Unreadable(CUT_OFF) from error
        raise damaged(format) from error
