"""What a file's name says that it is, and which names a camera gives to one shot."""

import re

from pibe_mcp.text import tidied

_RAW_EXTENSIONS = r"dng|cr[23w]|nef|nrw|arw|sr[2fw]|orf|rw[2l]|raf|pef|mrw|x3f|3fr|iiq|erf|kdc|dcr|mos"
RAW_NAME = re.compile(rf"\.(?:{_RAW_EXTENSIONS})$", re.IGNORECASE)
PICTURE_NAME = re.compile(
    rf"\.(?:jpe?g|jpe|jfif|mpo|a?png|webp|gif|tiff?|bmp|hei[cf]s?|hif|avifs?|jxl|{_RAW_EXTENSIONS})$", re.IGNORECASE
)
VIDEO_NAME = re.compile(r"\.(?:mov|qt|mp4|m4v|3gp|3g2|avi|mts|m2ts|mkv|webm|mpe?g|wmv|flv)$", re.IGNORECASE)
# Pictures that PIBE does not read, and for which other programs write sidecars.
ARTWORK_NAME = re.compile(r"\.(?:ps[db]|xcf|kra|afphoto|pxd|jp2|jxr|exr|hdr|tga|svg|eps|ai|pdf|indd)$", re.IGNORECASE)
# Files that only ever speak of other files. They are never taken for pictures.
SIDECAR_ENDINGS = (".json", ".xmp", ".aae")
# Files that may belong to a picture, and may as well stand alone: a Live Photo's video, and an export's table.
CLIP_ENDINGS = (".mov", ".mp4", ".mp")
TABLE_ENDING = ".csv"

# PXL_20250126_164931991.RAW-01.MP.COVER.jpg goes with PXL_20250126_164931991.RAW-02.ORIGINAL.dng. An edit adds "~2".
_PIXEL = re.compile(r"(pxl_\d{8}_\d{9})(?:\.[a-z_]+(?:-\d+(?:-\d+)?)?)+")
# MVIMG_1.jpg goes with IMG_1.dng; IMG_1_RAW.dng and IMG_1.dng.jpg go with IMG_1.
_MARKS = re.compile(rf"^mv(?=img_)|[-_. ](?:raw|jpe?g|{_RAW_EXTENSIONS})$")
# darktable keeps a second edit of a.cr2 in a_01.cr2.xmp, and a Sony camera its notes on C1.MP4 in C1M01.XML.
_VERSION = re.compile(r"(.+)_\d\d(\.\w+)\.xmp", re.DOTALL)
_CLIP_NOTES = re.compile(r"(.+)m\d\d\.xml", re.DOTALL)


def key_of(name: str) -> str:
    """For comparing names, since case, Unicode form and the kind of space change on their way through archives."""
    return name.lower() if name.isascii() else tidied(name).lower()


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def may_have_sidecars(name: str) -> bool:
    return bool(PICTURE_NAME.search(name) or VIDEO_NAME.search(name) or ARTWORK_NAME.search(name))


def clip_names(key: str) -> list[str]:
    """What a picture's video may be called. A Takeout has that of PXL_1.MP.jpg as PXL_1.MP."""
    if not PICTURE_NAME.search(key):
        return []
    stem = stem_of(key)
    names = [*(stem + ending for ending in CLIP_ENDINGS), f"{stem}_hevc.mov"]
    return [*names, stem] if stem.endswith(CLIP_ENDINGS) else names


def aae_names(key: str) -> list[str]:
    """What Apple's edits of any file with this stem may be called. An O marks the settings that it was taken with."""
    stem = stem_of(key)
    return [f"{stem}.aae", f"{stem}o.aae", f"{stem.replace('img_', 'img_o', 1)}.aae"]


def numbered_after(key: str) -> str | None:
    """For a companion with a number inside its name: the name, or the stem, of the file that it speaks of."""
    if version := _VERSION.fullmatch(key):
        return version[1] + version[2]
    return notes[1] if (notes := _CLIP_NOTES.fullmatch(key)) else None


def shot_of(name: str) -> str:
    """What the names of a RAW and its JPEG have in common."""
    stem = stem_of(key_of(name))
    return pixel[1] if (pixel := _PIXEL.fullmatch(stem)) else _MARKS.sub("", stem)
