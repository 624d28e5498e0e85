"""Reading a file for a comparison: its pixels, and all else that would go if it were removed."""

import hashlib
import math
import mmap
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from pibe_mcp.arrays import Floats32
from pibe_mcp.pictures.comparing import fields
from pibe_mcp.pictures.comparing.descent import Stored
from pibe_mcp.pictures.comparing.fields import CAMERA, TIME, Fields
from pibe_mcp.pictures.comparing.outcome import Source
from pibe_mcp.pictures.comparing.unread import unread_parts
from pibe_mcp.pictures.decode import decode
from pibe_mcp.pictures.decode.any_jpeg import AnyJpeg
from pibe_mcp.pictures.decode.exif import Exif

# A larger picture is compared at a reduced size, and its pixels are not asked which copy came first.
MOST_PIXELS = 36_000_000
PROFILE, _A_VIDEO = "a colour profile", "a video"
_OPENED_BY_PILLOW = ("JPEG", "PNG", "WebP", "GIF", "TIFF", "BMP", "AVIF")
_STILLS = (*_OPENED_BY_PILLOW, "HEIC", "JPEG XL")
_RAW_SIDE = 1_024
_PHOTOSHOP_LAYERS = 37724  # the TIFF tag ImageSourceData
_LOSSLESS = ("PNG", "TIFF", "BMP")
_VIDEO = re.compile(rb"\0\0\0[\x10-\x40]ftyp(?:mp4[12]|isom|iso[2-6]|qt  )")


@dataclass(frozen=True)
class Picture:
    source: Source
    # A JPEG's values as they are stored, since a copy may have lost the orientation or the profile. Others are decoded.
    image: Image.Image
    steps: Floats32 | None
    exif: Exif
    # What the file holds beside its pixels.
    holds: Fields
    frames: int = 1
    # Cameras write EXIF first. Programs that save a JPEG again put a header before it, or add Adobe's.
    starts_with_exif: bool = False
    # Whether saving it can have cost nothing. A palette, and a JPEG inside a TIFF, may have.
    is_lossless: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether its pixels are all of its picture, which is not so for a RAW."""
        return self.source.format in _STILLS

    @cached_property
    def stored(self) -> Stored:
        return Stored(self.image.convert("L"), self.steps)

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.image.tobytes()).digest()

    @property
    def rounding(self) -> float:
        """How far its compression may have moved an even colour, in grey levels."""
        if self.steps is not None:
            return float(self.steps[0, 0]) / 16
        return 1 if self.source.format in ("WebP", "AVIF") else 0

    @property
    def orientation(self) -> int:
        """How `image` has yet to be turned."""
        return self.exif.orientation if self.steps is not None else 1

    @property
    def recorded_size(self) -> list[int]:
        """The short and the long side, as the camera noted them. Most resizers leave the note as it is."""
        photo = self.exif.main.child(IFD.Exif)
        return sorted([photo.integer(Base.ExifImageWidth), photo.integer(Base.ExifImageHeight)])

    @property
    def exposure(self) -> tuple[object, object] | None:
        return (self.holds[CAMERA], self.holds[TIME]) if self.holds.keys() >= {CAMERA, TIME} else None

    @property
    def frame_marks(self) -> list[bytes]:
        """What tells apart the frames that a camera takes in one second. Each is empty if the file lacks it."""
        photo = self.exif.main.child(IFD.Exif)
        return [photo.data(tag) for tag in (Base.SubsecTimeOriginal, Base.ImageUniqueID)]

    @property
    def maker_notes(self) -> bytes:
        return self.exif.main.child(IFD.Exif).data(Base.MakerNote)


def is_as_scanned(source: Source) -> bool:
    status = os.lstat(source.path)
    return (status.st_size, status.st_mtime_ns) == (source.size, source.mtime)


def as_displayed(source: Source) -> Image.Image:
    side = max(source.width, source.height) // math.ceil(math.sqrt(source.pixels / MOST_PIXELS))
    return decode(source.path, side if source.format in _STILLS else _RAW_SIDE).image


# The best of a group is compared with each of the others in turn.
@lru_cache(3)
def read(source: Source) -> Picture:
    """Raises Unreadable."""
    exif, holds = Exif.of_block(None), Fields()
    # Each reader has exceptions of its own, and `decode` reads files that these refuse. Those may hold anything.
    with suppress(Exception):
        if source.format in _OPENED_BY_PILLOW:
            with AnyJpeg(source.path) if source.format == "JPEG" else Image.open(source.path) as file:
                return _opened(source, file)
        if source.format == "HEIC":
            import pillow_heif

            info = pillow_heif.open_heif(source.path).info
            exif, holds = Exif.of_block(info["exif"]), fields.of_blocks(info["exif"], info.get("xmp"))
    return Picture(source, as_displayed(source), None, exif, holds | _unknown(source))


def _unknown(source: Source) -> Fields:
    return {f"whatever else its {source.format} file may hold": frozenset([source.content])}


def _opened(source: Source, file: ImageFile) -> Picture:
    image, steps = None, None
    if isinstance(file, JpegImageFile) and file.mode != "CMYK" and source.pixels <= MOST_PIXELS:
        # Some phones leave out the end marker, which only `decode` supplies.
        with suppress(OSError):
            image, steps = file.convert("RGB"), np.array(file.quantization[file.layer[0][3]], np.float32).reshape(8, 8)
    try:
        holds = fields.of_file(file)
    except Exception:
        holds = _unknown(source)
        # The EXIF may be sound where another block is not, and it tells frames apart.
        with suppress(Exception):
            holds |= fields.of_blocks(file.info.get("exif"), None)
    holds |= {name: frozenset([value]) for name, value in _in_container(source, file).items() if value}
    if _A_VIDEO not in holds and (unread := unread_parts(source.path, source.format)):
        holds["data beside its picture"] = unread
    segments = [name for name, _ in getattr(file, "applist", ())]
    return Picture(
        source,
        image or as_displayed(source),
        steps,
        Exif.of_block(file.info.get("exif")),
        holds,
        getattr(file, "n_frames", 1),
        starts_with_exif=segments[:1] == ["APP1"] and "adobe" not in file.info,
        is_lossless=source.format in _LOSSLESS and file.mode != "P" and "jpeg" not in str(file.info.get("compression")),
    )


def _in_container(source: Source, file: Image.Image) -> dict[str, object]:
    profile = file.info.get("icc_profile") or b""
    is_srgb = b"sRGB" in profile or "sRGB".encode("utf-16-be") in profile
    has_video = source.format == "JPEG" and _has_video(source.path)
    return {
        PROFILE: bool(profile) and not is_srgb,
        "transparency": file.has_transparency_data and _is_see_through(file),
        "more than 8 bits a colour": _is_deep(file),
        "further pictures, such as an HDR map": "mp" in file.info,
        "layers": _PHOTOSHOP_LAYERS in getattr(file, "tag_v2", ()) and source.content,
        _A_VIDEO: has_video and source.content,
    }


def _is_see_through(file: Image.Image) -> bool:
    return bool(np.asarray(file.convert("RGBA").getchannel("A")).min() < 255)


def _is_deep(file: Image.Image) -> bool:
    """Pillow reads 16-bit colour as 8, so the headers are asked."""
    if file.format == "PNG":
        with open(file.filename, "rb") as png:  # type: ignore[attr-defined]
            return bool(png.read(25)[24] > 8)
    return bool(np.max(getattr(file, "tag_v2", {}).get(Base.BitsPerSample, 8)) > 8)


def _has_video(path: str) -> bool:
    """A motion photo has an MP4 after its picture."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return bool(_VIDEO.search(data))
