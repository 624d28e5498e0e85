"""Camera RAW files, developed by LibRaw with the camera's white balance."""

from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import Image

from pibe_mcp.pictures.decode import jpeg, previews
from pibe_mcp.pictures.decode.boxes import boxes
from pibe_mcp.pictures.decode.exif import Exif
from pibe_mcp.pictures.decode.formats import is_cut_off
from pibe_mcp.pictures.decode.frame import Frame, Request, Size, check_size
from pibe_mcp.pictures.decode.ifd import Directory
from pibe_mcp.pictures.decode.result import CUT_OFF, Unreadable
from pibe_mcp.pictures.metadata import MAX_XMP_BYTES, Metadata

if TYPE_CHECKING:
    import rawpy

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # EXIF's number for each of LibRaw's flips
_LIMIT = 155  # megapixels
_FULL_SIZE_LIMIT = 65  # megapixels, for sensors that have no half-size shortcut
_SRGB_CURVE = (2.4, 12.92)
_LARGE_PREVIEW = 1024  # pixels on the long side
_CR3_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_HEADER_BYTES = 2**18


def read(file: BinaryIO, request: Request) -> Frame:
    import rawpy

    metadata = read_metadata(file)
    # Some cameras overstate their data's length, so this alone rules out only the preview.
    seems_cut_off = is_cut_off(file, "RAW")
    file.seek(0)
    with rawpy.imread(file) as raw:
        sizes = raw.sizes
        check_size((sizes.raw_width, sizes.raw_height), _LIMIT)
        left, top, right, bottom = box = _crop(sizes)
        size, orientation = (right - left, bottom - top), _ORIENTATIONS[sizes.flip % 8]
        if request.takes_preview(size) and not seems_cut_off and (preview := _preview(raw, size, request)):
            return Frame(preview, size, metadata, orientation, stand_in=True)
        try:
            image, size = _develop(raw, box, half=request.factor(size) > 1)
        except rawpy.LibRawFileUnsupportedError:
            # The newest compressions are closed to LibRaw, but their files hold the camera's own large rendering.
            file.seek(0)
            with rawpy.imread(file) as again:
                preview = _preview(again, size, Request(max(request.side, _LARGE_PREVIEW), stand_in=False))
            if seems_cut_off or preview is None or max(preview.size) < _LARGE_PREVIEW:
                raise
            image = preview
        # LibRaw fills in for missing data in some formats, rather than fail.
        if seems_cut_off and not np.ptp(raw.raw_image_visible[-1]):
            raise Unreadable(CUT_OFF)
    return Frame(image, size, metadata, orientation)


def _crop(sizes: "rawpy.ImageSizes") -> tuple[int, int, int, int]:
    """The part of the developed picture that the camera means to be seen."""
    left, top = sizes.crop_left_margin - sizes.left_margin, sizes.crop_top_margin - sizes.top_margin
    right, bottom = left + sizes.crop_width, top + sizes.crop_height
    if 0 <= left < right <= sizes.width and 0 <= top < bottom <= sizes.height:
        return left, top, right, bottom
    return 0, 0, sizes.width, sizes.height


def _develop(raw: "rawpy.RawPy", box: tuple[int, int, int, int], *, half: bool) -> tuple[Image.Image, Size]:
    """The picture as the sensor lies, and its full size. At half size, no colours need interpolating."""
    import rawpy

    width, height = raw.sizes.width, raw.sizes.height
    is_mosaic = raw.raw_type == rawpy.RawType.Flat
    half = half and is_mosaic and raw.num_colors > 1
    if not half:
        check_size((width, height), _FULL_SIZE_LIMIT)
    pixels = raw.postprocess(half_size=half, use_camera_wb=True, user_flip=0, gamma=_SRGB_CURVE)
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    scale = 2 if half else 1
    if abs(image.width * scale - width) + abs(image.height * scale - height) > 2:
        return image, (image.width * scale, image.height * scale)  # LibRaw has resampled an oblong or diagonal grid.
    left, top, right, bottom = box
    return image.crop((left // scale, top // scale, right // scale, bottom // scale)), (right - left, bottom - top)


def _preview(raw: "rawpy.RawPy", size: Size, request: Request) -> Image.Image | None:
    import rawpy

    try:
        data = raw.extract_thumb().data
    except rawpy.LibRawError:
        return None
    if isinstance(data, bytes):
        return previews.from_jpeg(data, size, request)
    return previews.fitted(Image.fromarray(data), size) if data.shape[2:] == (3,) else None


def read_metadata(file: BinaryIO) -> Metadata:
    """LibRaw's binding passes on neither the camera nor the place, so each family's EXIF is found here."""
    file.seek(0)
    head = file.read(_HEADER_BYTES)
    if head[4:8] == b"ftyp":
        return _cr3_metadata(file, head)
    if head.startswith(b"FUJIFILM"):
        file.seek(int.from_bytes(head[84:88]))
        try:
            return jpeg.read_metadata(BytesIO(file.read(_HEADER_BYTES)))
        except (OSError, SyntaxError):
            return Metadata()
    if head.startswith(b"\0MRM"):
        return Exif.of_block(head.partition(b"\0TTW")[2][4:]).metadata()
    return Exif(Directory(file)).metadata()


def _cr3_metadata(file: BinaryIO, head: bytes) -> Metadata:
    """Canon keeps each EXIF directory in a box of its own, as a small TIFF."""
    main, photo, gps = (Directory(BytesIO(head.partition(name)[2])) for name in (b"CMT1", b"CMT2", b"CMT4"))
    xmp = None
    for kind, start, end in boxes(file):
        file.seek(start)
        if kind == b"uuid" and file.read(16) == _CR3_XMP and 16 < end - start <= MAX_XMP_BYTES:
            xmp = file.read(end - start - 16)
    return Exif(main, photo, gps).metadata(xmp)
