"""What people look for in a picture's metadata: when, with what, where, who, and what they wrote about it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace

from pibe_mcp.pictures.dates import Coordinates, Date, Source, most_trusted

MAX_TEXT = 200
MAX_CAPTION = 2_000
MAX_KEYWORDS = 200
MAX_XMP_BYTES = 4 * 2**20

# Controls, lone surrogates, non-characters and the marks that reverse the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
# What machines write where a caption belongs: a brand, a path on the card, a phone's mode, a microscope's settings.
_NO_CAPTION = re.compile(
    r"(?-i:(?:[A-Z]\w* ){1,2}D|[Dd])igital (?:still )?camera|sony dsc|samsung(?: csc)?|exif_jpeg_\w+|dcim[\\/].*"
    r"|default|created with (?:the )?gimp|dav|cof|mde|sdr|hdr(?:pl)?|rbt|ptr|nor|fbt|btf|bty|oznor\w*|oplus_\d+"
    r'|<.*>|\{".*|imagej=.*',
    re.IGNORECASE,
)
# The tops of the hierarchies in which programs keep their own notes.
_INTERNAL = frozenset({"darktable", "_digikam_internal_tags_"})
_NOBODY = frozenset({"unknown", "unconfirmed", "ignored"})


@dataclass(frozen=True, slots=True)
class Metadata:
    """`taken` is local time, as much of "2019-07-04T18:02:11" as is known, and `offset` its "+02:00".

    A rating of -1 means rejected.
    """

    taken: str | None = None
    offset: str | None = None
    camera: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    keywords: tuple[str, ...] = ()
    rating: int | None = None
    caption: str | None = None
    people: tuple[str, ...] = ()
    favourite: bool = False
    # The keywords that have parents, each from the top down.
    hierarchy: tuple[tuple[str, ...], ...] = ()
    dated_by: Source | None = field(default=None, compare=False)
    # The capture time inside the file itself, to the second, whatever a sidecar says.
    shot: str | None = None
    # The albums that a Takeout or iCloud export has it in, and why that export would leave it out.
    albums: tuple[str, ...] = ()
    left_out: str | None = None
    # Whether its file or its name says that it is one. `catalog/kinds.py` has the last word.
    screenshot: bool = False

    @property
    def date(self) -> Date | None:
        """A collection that the first release scanned does not say where its dates came from."""
        return Date(self.taken, self.offset, self.dated_by or Source.EXIF) if self.taken else None

    @property
    def place(self) -> Coordinates | None:
        return None if self.latitude is None or self.longitude is None else (self.latitude, self.longitude)

    def dated(self, *dates: Date | None) -> "Metadata":
        """With the most trusted of its own date and these."""
        if date := most_trusted(self.date, *dates, place=self.place):
            return replace(self, taken=date.taken, offset=date.offset, dated_by=date.source)
        return self


_DEFAULTS = {each.name: each.default for each in fields(Metadata)}


def overlay(below: Metadata, above: Metadata) -> Metadata:
    """What `above` knows, and the rest from `below`. People and albums add up, and the date goes by trust."""
    known = {}
    for name, default in _DEFAULTS.items():
        value = getattr(above, name)
        known[name] = getattr(below, name) if value == default else value
    if above.taken:
        known |= {"offset": above.offset, "dated_by": above.dated_by}
    if above.keywords:
        known["hierarchy"] = above.hierarchy
    known["people"] = names_of(above.people + below.people)
    known["albums"] = tuple(sorted({*above.albums, *below.albums}))
    return Metadata(**known).dated(below.date)


def plain_text(text: str) -> str:
    """One line that is safe to store, print and put in XML."""
    return " ".join(_UNSAFE.sub(" ", text).split())


def names_of(words: Iterable[str]) -> tuple[str, ...]:
    cleaned = dict.fromkeys(plain_text(word)[:MAX_TEXT] for word in words)
    return tuple(word for word in cleaned if word)[:MAX_KEYWORDS]


def people_of(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in names_of(names) if name.lower() not in _NOBODY)


def without_internal_tags(metadata: Metadata) -> Metadata:
    """Programs also list each level of such a tag among the plain keywords."""
    paths = [*metadata.hierarchy, *(tuple(word.split("|")) for word in metadata.keywords if "|" in word)]
    internal = [path for path in paths if path[0].lower() in _INTERNAL]
    if not internal:
        return metadata
    hierarchy = tuple(path for path in metadata.hierarchy if path not in internal)
    dropped = {word for path in internal for word in (*path, "|".join(path))}.difference(*hierarchy)
    keywords = tuple(word for word in metadata.keywords if word not in dropped)
    return replace(metadata, keywords=keywords, hierarchy=hierarchy)


def caption_among(*texts: str) -> str | None:
    """The first that a person may have written."""
    return next(
        (text[:MAX_CAPTION] for text in map(plain_text, texts) if text and not _NO_CAPTION.fullmatch(text)), None
    )


def text_of(data: bytes) -> str:
    """EXIF and IPTC text is UTF-8 or, from older programs, Windows' Latin. Little of the second passes as the first."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def camera_of(make: str, model: str) -> str | None:
    """The brand once, then the model: "NIKON CORPORATION" and "NIKON D3100" give "NIKON D3100"."""
    make, model = plain_text(make), plain_text(model)
    brand = make.partition(" ")[0].rstrip(",") if model else make
    if brand.casefold() in model.casefold() or (make.startswith("EASTMAN") and "KODAK" in model.upper()):
        brand = ""
    return f"{brand} {model}".strip()[:MAX_TEXT] or None


def place_of(latitude: float | None, longitude: float | None) -> tuple[float, float] | tuple[None, None]:
    """Both coordinates or neither. Cameras without a fix write 0, 0."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return None, None
    if abs(latitude) <= 90 and abs(longitude) <= 180:
        return round(latitude, 7), round(longitude, 7)
    return None, None


def degrees_of(parts: Sequence[float], *hemispheres: str) -> float:
    """Signed degrees from degrees, minutes and seconds. North and east are what programs write by default."""
    degrees = sum(abs(part) / scale for part, scale in zip(parts, (1, 60, 3600), strict=False))
    south_or_west = any(hemisphere.strip().upper().startswith(("S", "W")) for hemisphere in hemispheres)
    return -degrees if south_or_west or math.copysign(1, parts[0]) < 0 else degrees


def rating_of(stars: float) -> int | None:
    return round(stars) if -1 <= stars <= 5 else None
