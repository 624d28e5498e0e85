"""Tells from its bytes what a file is, and whether it is all there. Other formats never reach a decoder."""

import os
import re
from typing import BinaryIO

from pibe_mcp.pictures.decode import ifd
from pibe_mcp.pictures.decode.boxes import boxes
from pibe_mcp.pictures.decode.containers import ELSEWHERE, container_of, is_playlist
from pibe_mcp.pictures.decode.result import NotAPicture, Unreadable
from pibe_mcp.pictures.names import PICTURE_NAME, VIDEO_NAME
from pibe_mcp.pictures.names import RAW_NAME as RAW_NAME

_SIGNATURES = {
    format: re.compile(pattern, re.DOTALL)
    for format, pattern in {
        "JPEG": rb"\xff\xd8\xff",
        "PNG": rb"\x89PNG\r\n\x1a\n",
        "WebP": rb"RIFF....WEBP",
        "GIF": rb"GIF8[79]a",
        "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
        "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
        # CR2, CR3, CRW, IIQ, ORF, RW2, RAF, MRW and X3F. The other RAW formats begin as any TIFF does.
        "RAW": rb"II\*\0....CR|....ftypcrx |II....HEAPCCDR|II\*\0....IIII|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD|\0MRM|FOVb",
        "TIFF": rb"II[*+]\0|MM\0[*+]",
    }.items()
}
_AVIF_BRANDS = {b"avif", b"avis"}
_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
# Formats that PIBE has no decoder for: each one's first bytes, where it has any that tell, and its extensions.
_UNREAD = {
    "JPEG 2000": (rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", "jp2 j2k jpf jpx j2c"),
    "JPEG XR": (rb"II\xbc\x01", "jxr wdp"),
    "Photoshop": (rb"8BPS\0[\x01\x02]", "psd psb"),
    "GIMP": (rb"gimp xcf ", "xcf"),
    "OpenEXR": (rb"\x76\x2f\x31\x01", "exr"),
    "Radiance HDR": (rb"#\?(?:RADIANCE|RGBE)\n", ""),
    "QOI": (rb"qoif", "qoi"),
    "DDS": (rb"DDS \x7c\0\0\0", "dds"),
    "DICOM": (rb".{128}DICM", "dcm"),
    "FITS": (rb"SIMPLE  = {20}T", "fits"),
    "BPG": (rb"BPG\xfb", "bpg"),
    "Netpbm": (None, "pbm pgm ppm pnm pam pfm"),
    "TGA": (None, "tga"),
    "PCX": (None, "pcx"),
    "SGI": (None, "sgi"),
    "Photo CD": (None, "pcd"),
    "PICT": (None, "pict pct"),
    "icon": (None, "ico icns"),
    "SVG": (None, "svg svgz"),
    "EPS": (None, "eps"),
}


def identify(file: BinaryIO, path: str) -> str:
    """A picture's format or a video's container. The name only decides whether anything else is worth reporting."""
    head = file.read(1024)
    for format, signature in _SIGNATURES.items():
        if signature.match(head):
            return "RAW" if format == "TIFF" and ifd.holds_sensor_data(file) else format
    if head[4:8] == b"ftyp":
        brands = {head[start : start + 4] for start in range(8, min(int.from_bytes(head[:4]), len(head)), 4)}
        if brands & _AVIF_BRANDS:
            return "AVIF"
        if brands & _HEIC_BRANDS:
            return "HEIC"
    extension = os.path.splitext(path)[1][1:].lower()
    for format, (start, extensions) in _UNREAD.items():
        if extension in extensions.split() or (start and re.match(start, head, re.DOTALL)):
            raise Unreadable(f"PIBE does not read {format} pictures")
    container, named_picture = container_of(head), PICTURE_NAME.search(path)
    if container and not named_picture:
        return container
    if not (named_picture or VIDEO_NAME.search(path)):
        raise NotAPicture
    if not head:
        raise Unreadable("the file is empty")
    if named_picture:
        raise Unreadable(f"the file is named like a picture but holds {'a video' if container else 'something else'}")
    raise Unreadable(ELSEWHERE if is_playlist(head) else "the file is named like a video but holds something else")


def is_cut_off(file: BinaryIO, format: str) -> bool:
    """Whether the file evidently ends before its own structure does."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - 64))
    tail = file.read()
    file.seek(0)
    head = file.read(108)
    match format:
        case "JPEG":
            return b"\xff\xd9" not in tail
        case "PNG":
            return b"IEND" not in tail
        case "GIF":
            return not tail.endswith(b"\0;")
        case "WebP":
            return int.from_bytes(head[4:8], "little") + 8 > size
        case "BMP":
            return int.from_bytes(head[2:6], "little") > size
    if head[4:8] in (b"ftyp", b"JXL "):
        return any(end > size for _, _, end in boxes(file))
    if head.startswith(b"FUJIFILM"):
        return int.from_bytes(head[100:104]) + int.from_bytes(head[104:108]) > size
    return ifd.extent(file) > size
