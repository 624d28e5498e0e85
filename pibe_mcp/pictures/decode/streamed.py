"""Decoding by libvips, which reduces a picture while it reads it and so never holds a large one whole."""

from functools import partial
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from pibe_mcp.pictures.decode.colour import levels
from pibe_mcp.pictures.decode.exif import Exif
from pibe_mcp.pictures.decode.frame import STREAMED_LIMIT, Frame, Request, check_size
from pibe_mcp.pictures.decode.spaces import ColorSpace

_OPAQUE = {"uchar": 255, "ushort": 65535}


def read(
    file: BinaryIO,
    loader: str,
    request: Request,
    limit: int = STREAMED_LIMIT,
    space: ColorSpace | None = None,
    **options: bool,
) -> Frame:
    """The loader is named so that libvips never picks one by itself: it has some for SVG and other formats."""
    import pyvips

    pyvips.cache_set_max(0)  # A cached operation would keep the file's pixels alive.
    pyvips.concurrency_set(1)  # Each thread has its own rows in flight, and there is a worker a core already.

    # Reading through Python's file spares libvips the file's name, which it needs in UTF-8.
    # The image does not keep `source` alive, so its pixels must be taken before this function returns.
    source = pyvips.SourceCustom()
    source.on_read(file.read)
    source.on_seek(file.seek)
    load = partial(getattr(pyvips.Image, loader), source, access="sequential", fail_on="error", **options)
    file.seek(0)
    try:
        image = load()
        size = image.width, image.height
        check_size(size, limit)
        exif_block, xmp, icc = (
            image.get(name) if image.get_typeof(name) else None
            for name in ("exif-data", "xmp-data", "icc-profile-data")
        )
        if loader == "webpload_source":
            image = load(scale=1 / request.factor(size))
        if image.interpretation in ("lab", "labs", "labq"):
            image, icc = image.colourspace("srgb"), None
        pixels = _to_pillow(image, request.factor((image.width, image.height)))
    except pyvips.Error as error:
        raise ValueError(error.message) from error
    exif = Exif.of_block(exif_block)
    orientation = 1 if loader == "heifload_source" else exif.orientation  # libheif turns the picture itself.
    return Frame(pixels, size, exif.metadata(xmp), orientation, icc or space)


def _to_pillow(image: Any, factor: int) -> Image.Image:
    mode = "CMYK" if image.interpretation == "cmyk" else "RGB" if image.bands >= 3 else "L"
    inks = len(mode)
    has_alpha = image.bands == inks + 1
    opaque, sample_format = _OPAQUE.get(image.format, 1), image.format
    if not has_alpha:
        image = image.extract_band(0, n=inks)
    if factor > 1:
        across, down = min(factor, image.width), min(factor, image.height)
        if has_alpha:  # Or the colours hidden under transparent pixels would bleed out.
            image = image.premultiply(max_alpha=opaque)
        # Columns first, so that the rows which wait to be averaged are short.
        image = image.shrinkh(across, ceil=True).shrinkv(down, ceil=True)
        if has_alpha:
            image = image.unpremultiply(max_alpha=opaque).cast(sample_format)
    samples = image.numpy().reshape(image.height, image.width, image.bands)
    colours = levels(samples[..., :inks])
    if has_alpha:
        alpha = np.nan_to_num(samples[..., inks:] / opaque).clip(0, 1)
        if mode == "CMYK":  # Pillow has no such mode with alpha. Less ink is the same as white paper behind it.
            colours = (colours * alpha).astype(np.uint8)
        else:
            mode, colours = mode + "A", np.dstack([colours, (alpha * 255).round().astype(np.uint8)])
    return Image.frombytes(mode, (image.width, image.height), colours.tobytes())
