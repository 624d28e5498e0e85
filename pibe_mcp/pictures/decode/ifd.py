"""The tag directories of TIFF, which EXIF and most RAW formats are made of too. A broken one reads as empty."""

import struct
from typing import Any, BinaryIO

from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from PIL.TiffTags import UNDEFINED

_BAD_DATA = (SyntaxError, ValueError, TypeError, IndexError, OverflowError, struct.error)
_MAX_DIRECTORIES = 8
_SENSOR_PHOTOMETRICS = (32803, 34892)  # colour filter array, linear raw
_SENSOR_COMPRESSIONS = (32767, 32769, 32770, 32772, 34713, 65000, 65535)  # the camera makers' own
_DATA_TAGS = ((Base.StripOffsets, Base.StripByteCounts), (Base.TileOffsets, Base.TileByteCounts))
_RW2_DATA_OFFSET = 0x118


class Directory:
    """One directory of a TIFF structure that starts at byte 0 of `file`. Values are converted only when asked for."""

    def __init__(self, file: BinaryIO, offset: int | None = None) -> None:
        """The directory at `offset`, or the first. Offset 0 stands for none, as it does in the format."""
        self._file = file
        self._tags = ImageFileDirectory_v2()
        self._next = 0
        file.seek(0)
        head = file.read(16)
        if head[2:4] not in (b"+\0", b"\0+"):
            # Olympus and Panasonic put a number of their own where TIFF has 42.
            head = head[:2] + (b"*\0" if head.startswith(b"II") else b"\0*") + head[4:8]
        try:
            self._tags = ImageFileDirectory_v2(head)
            start = self._tags.next if offset is None else offset
            if start and 0 < start < file.seek(0, 2):
                file.seek(start)
                self._tags.load(file)
                self._next = self._tags.next if self._tags.next != start else 0
        except _BAD_DATA:
            pass

    def __contains__(self, tag: int) -> bool:
        return bool(self._values(tag))

    def numbers(self, tag: int) -> list[float]:
        """A fraction with a zero denominator is NaN."""
        return [float(value) for value in self._values(tag) if not isinstance(value, str | bytes)]

    def integers(self, tag: int) -> list[int]:
        return [value for value in self._values(tag) if isinstance(value, int)]

    def integer(self, tag: int) -> int:
        """0 when it is absent."""
        return next(iter(self.integers(tag)), 0)

    def data(self, tag: int) -> bytes:
        value = next(iter(self._values(tag)), None)
        if isinstance(value, str):
            return value.encode("latin-1")  # Undoes Pillow's decoding.
        return value if isinstance(value, bytes) else b""

    def raw(self, tag: int) -> bytes:
        """The value's bytes, whatever type it is said to have. Photoshop calls its IPTC block a list of integers."""
        if tag in self._tags:
            self._tags.tagtype[tag] = UNDEFINED
        return self.data(tag)

    def text(self, tag: int) -> str:
        return self.data(tag).partition(b"\0")[0].decode(errors="replace")

    def child(self, tag: int) -> "Directory":
        return Directory(self._file, self.integer(tag))

    def following(self) -> "Directory":
        return Directory(self._file, self._next)

    def images(self) -> list["Directory"]:
        """This directory, its sub-images and the next few: all the places where a RAW file keeps its data."""
        found = [self]
        while found[-1]._next and len(found) < _MAX_DIRECTORIES:
            found.append(found[-1].following())
        return found + [Directory(self._file, offset) for offset in self.integers(Base.SubIFDs)[:_MAX_DIRECTORIES]]

    def _values(self, tag: int) -> tuple[Any, ...]:
        if tag not in self._tags:
            return ()
        try:
            value = self._tags[tag]
        except _BAD_DATA:
            return ()
        return value if isinstance(value, tuple) else (value,)


def holds_sensor_data(file: BinaryIO) -> bool:
    """Whether a TIFF is a RAW file, whose first image is only a thumbnail."""
    first = Directory(file)
    return Base.DNGVersion in first or any(
        image.integer(Base.PhotometricInterpretation) in _SENSOR_PHOTOMETRICS
        or image.integer(Base.Compression) in _SENSOR_COMPRESSIONS
        or Base.CFARepeatPatternDim in image
        for image in first.images()
    )


def extent(file: BinaryIO) -> int:
    """How long the file must be, at least, to hold what its directories point to."""
    file.seek(0)
    head = file.read(8)
    if head[:2] not in (b"II", b"MM"):
        return 0
    first = Directory(file)
    if head.startswith(b"IIU"):
        return first.integer(_RW2_DATA_OFFSET)  # Panasonic fills the standard tags with placeholders.
    ends = [
        offset + count
        for image in first.images()
        for offsets, counts in _DATA_TAGS
        for offset, count in zip(image.integers(offsets), image.integers(counts), strict=False)
    ]
    if head[2:4] in (b"*\0", b"\0*"):
        ends.append(int.from_bytes(head[4:], "little" if head.startswith(b"II") else "big") + 2)
    return max(ends, default=0)
