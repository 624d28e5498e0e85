"""JPEG XL, by libjxl. It turns the picture upright itself, so the EXIF orientation is ignored."""

from io import BytesIO
from typing import BinaryIO

from PIL import Image, ImageChops

from pibe_mcp.pictures.decode import jpeg
from pibe_mcp.pictures.decode.boxes import boxes
from pibe_mcp.pictures.decode.colour import opaque_srgb
from pibe_mcp.pictures.decode.exif import Exif
from pibe_mcp.pictures.decode.frame import Frame, Request, Size, check_size
from pibe_mcp.pictures.metadata import MAX_XMP_BYTES, Metadata

_LIMIT = 65  # megapixels; libjxl may hold the picture as floats
_SIGNATURE = b"\xff\x0a"
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def read(file: BinaryIO, request: Request) -> Frame:
    import pillow_jxl

    check_size(_declared_size(file), _LIMIT)
    file.seek(0)
    is_jpeg, info, data, icc, _ = pillow_jxl.Decoder()(file.read())
    if is_jpeg:  # A recompressed JPEG comes back as the very file that it was made from.
        return jpeg.read(BytesIO(data), request)
    size = info.width, info.height
    image = Image.frombytes("F" if info.mode == "F;16" else info.mode, size, data)
    if icc[16:20] == b"CMYK":
        # The library gives the three coloured inks, inverted, and leaves out the black one.
        inks = ImageChops.invert(opaque_srgb(image, None))
        image = Image.merge("CMYK", (*inks.split(), Image.new("L", size)))
    return Frame(image, size, read_metadata(file), profile=bytes(icc) or None)


def read_metadata(file: BinaryIO) -> Metadata:
    file.seek(0)
    if file.read(2) == _SIGNATURE:  # A bare codestream has no boxes.
        return Metadata()
    contents: dict[bytes, bytes] = {}
    for kind, start, end in boxes(file):
        if kind in (b"Exif", b"xml ", b"brob") and 0 < end - start <= MAX_XMP_BYTES:
            file.seek(start)
            box = file.read(end - start)
            contents.update([_unpacked(box) if kind == b"brob" else (kind, box)])
    block = contents.get(b"Exif", b"")
    # The block should start with the length of its label, but some writers leave that out.
    exif = Exif.of_block(block if block.startswith((b"II", b"MM")) else block[4 + int.from_bytes(block[:4]) :])
    return exif.metadata(contents.get(b"xml "))


def _unpacked(box: bytes) -> tuple[bytes, bytes]:
    """The type and content of a compressed box, which is how the reference encoder stores metadata."""
    import brotli

    try:
        return box[:4], brotli.Decompressor().process(box[4:], output_buffer_limit=MAX_XMP_BYTES)
    except brotli.error:
        return box[:4], b""


def _declared_size(file: BinaryIO) -> Size:
    """From the codestream's first bits, because the library tells the size only after it has decoded everything."""
    start = 0
    if file.read(2) != _SIGNATURE:
        start = next(at + 4 * (kind == b"jxlp") for kind, at, _ in boxes(file) if kind in (b"jxlc", b"jxlp"))
    file.seek(start + len(_SIGNATURE))
    bits = int.from_bytes(file.read(9), "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    in_blocks = take(1)

    def length() -> int:
        return 8 * (take(5) + 1) if in_blocks else take((9, 13, 18, 30)[take(2)]) + 1

    height = length()
    if ratio := take(3):
        across, down = _RATIOS[ratio - 1]
        return height * across // down, height
    return length(), height
