"""Reads EXIF. Whatever is missing or malformed in it is unknown, and never costs the picture."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

from PIL.ExifTags import GPS, IFD, Base, Interop

from pibe_mcp.pictures.dates import SECOND, Date, Source, date_of
from pibe_mcp.pictures.decode.ifd import Directory
from pibe_mcp.pictures.iptc import read_iptc
from pibe_mcp.pictures.metadata import (
    Metadata,
    camera_of,
    caption_among,
    degrees_of,
    names_of,
    overlay,
    place_of,
    rating_of,
    text_of,
    without_internal_tags,
)
from pibe_mcp.pictures.screenshots import is_marked_so
from pibe_mcp.pictures.xmp import read_xmp

_PREFIX = b"Exif\0\0"
_UNCALIBRATED = 0xFFFF
_DATES = (
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal, Source.EXIF),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized, Source.DIGITISED),
    (Base.DateTime, Base.OffsetTime, Source.MODIFIED),
)


class Exif:
    """The three directories that matter: the picture's, the exposure's and the GPS receiver's."""

    def __init__(self, main: Directory, photo: Directory | None = None, gps: Directory | None = None) -> None:
        self.main = main
        self._photo = photo or main.child(IFD.Exif)
        self._gps = gps or main.child(IFD.GPSInfo)

    @classmethod
    def of_block(cls, block: bytes | None) -> "Exif":
        return cls(Directory(BytesIO(tiff_part(block))))

    @property
    def orientation(self) -> int:
        return self.main.integer(Base.Orientation) or 1

    @property
    def is_adobe_rgb(self) -> bool:
        """Cameras set to Adobe RGB say so here instead of embedding a profile."""
        if self._photo.integer(Base.ColorSpace) != _UNCALIBRATED:
            return False
        return self._photo.child(IFD.Interop).text(Interop.InteropIndex) == "R03"

    def metadata(self, xmp: bytes | None = None, iptc: bytes | None = None) -> Metadata:
        """EXIF is trusted for what the camera recorded, and XMP, then IPTC, for what people added."""
        found = self._recorded()
        blocks = (read_iptc, iptc or self.main.raw(Base.IPTCNAA)), (read_xmp, xmp or self.main.data(Base.XMLPacket))
        for read, block in blocks:
            if block:
                added = read(block)
                found = replace(
                    overlay(added, found),
                    keywords=names_of(added.keywords + found.keywords),
                    hierarchy=added.hierarchy,
                    rating=found.rating if added.rating is None else added.rating,
                    caption=added.caption or found.caption,
                )
        if found.taken and len(found.taken) == SECOND and found.dated_by != Source.MODIFIED:
            found = replace(found, shot=found.taken)
        return without_internal_tags(found)

    def _recorded(self) -> Metadata:
        latitude, longitude = place_of(
            self._degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef), self._degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef)
        )
        stars = self.main.integers(Base.Rating)
        description = text_of(self.main.data(Base.ImageDescription).partition(b"\0")[0])
        # Its first eight bytes name its encoding, which may be UTF-16.
        comment = text_of(self._photo.data(Base.UserComment)[8:].replace(b"\0", b""))
        return Metadata(
            camera=camera_of(self.main.text(Base.Make), self.main.text(Base.Model)),
            latitude=latitude,
            longitude=longitude,
            keywords=names_of(self._from_windows(Base.XPKeywords).split(";")),
            rating=rating_of(stars[0]) if stars else None,
            caption=caption_among(description, *map(self._from_windows, (Base.XPTitle, Base.XPComment))),
            screenshot=is_marked_so(comment, self.main.text(Base.Software)),
        ).dated(*self._dates())

    def _from_windows(self, tag: int) -> str:
        """DJI's drones keep their firmware's version and shooting mode in these tags."""
        data = self.main.data(tag)
        return data.decode("utf-16-le", "replace") if data and self.main.text(Base.Make) != "DJI" else ""

    def _dates(self) -> Iterator[Date | None]:
        for time, offset, source in _DATES:
            for directory in (self._photo, self.main):  # DNG and NEF may keep the capture time in the main directory.
                if text := directory.text(time).strip():
                    yield date_of(text + (directory.text(offset) or self._photo.text(offset)), source)

    def _degrees(self, tag: int, hemisphere: int) -> float | None:
        parts = self._gps.numbers(tag)
        return degrees_of(parts, self._gps.text(hemisphere)) if parts else None


def tiff_part(block: bytes | None) -> bytes:
    """An EXIF block without its label, which writers put there once, twice or not at all."""
    return (block or b"").removeprefix(_PREFIX).removeprefix(_PREFIX)
