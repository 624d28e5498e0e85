"""HEIC, by libheif. It turns the picture upright itself, so the EXIF orientation is only a copy and is ignored."""

from typing import Any, BinaryIO

from PIL import Image

from pibe_mcp.pictures.decode.exif import Exif
from pibe_mcp.pictures.decode.formats import is_cut_off
from pibe_mcp.pictures.decode.frame import PACKED_LIMIT, WHOLE_LIMIT, Frame, Request, check_size, reduced_buffer
from pibe_mcp.pictures.decode.spaces import coded_space
from pibe_mcp.pictures.metadata import Metadata

_SMALLEST_THUMBNAIL = (96, 96)


def read(file: BinaryIO, request: Request) -> Frame:
    import pillow_heif

    container = pillow_heif.open_heif(file, remove_stride=False)
    picture = container[container.primary_index]
    info: dict[str, Any] = picture.info
    # Phones store their largest pictures as a grid, which libheif decodes tile by tile into one buffer.
    check_size(picture.size, PACKED_LIMIT if "tiling" in info and info["bit_depth"] == 8 else WHOLE_LIMIT)
    metadata = _metadata(info)
    codes = info.get("nclx_profile", {})
    space = coded_space(codes.get("color_primaries", 0), codes.get("transfer_characteristics", 0))
    profile = info.get("icc_profile") or space
    if request.takes_preview(picture.size) and info["thumbnails"] and not is_cut_off(file, "HEIC"):
        file.seek(0)
        preview: Image.Image = pillow_heif.HeifImageFile(file)  # type: ignore[no-untyped-call]
        # This takes only a thumbnail with the picture's own shape, crop, rotation and colours.
        if preview.draft(None, _SMALLEST_THUMBNAIL):
            preview.load()
            return Frame(preview, picture.size, metadata, profile=profile, stand_in=True)
    data = picture.data  # Decoding may correct the size.
    image = reduced_buffer(data, picture.mode, picture.size, picture.stride, request.factor(picture.size))
    return Frame(image, picture.size, metadata, profile=profile)


def read_metadata(file: BinaryIO) -> Metadata:
    import pillow_heif

    container = pillow_heif.open_heif(file)
    return _metadata(container[container.primary_index].info)


def _metadata(info: dict[str, Any]) -> Metadata:
    return Exif.of_block(info["exif"]).metadata(info.get("xmp"))
