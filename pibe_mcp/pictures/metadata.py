"""What people look for in a picture's EXIF and XMP: when, with what, where, keywords and stars."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime

MAX_TEXT = 200
MAX_KEYWORDS = 200
MAX_XMP_BYTES = 4 * 2**20

_MOMENT = re.compile(r"\s*(\d{4})[-:/.](\d\d?)[-:/.](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)?)?", re.ASCII)
_OFFSET = re.compile(r"\s*([+-](?:0\d|1[0-4])):?([0-5]\d)", re.ASCII)
# Controls, lone surrogates, non-characters and the marks that reverse the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
# What clocks that were never set count from: QuickTime's and Unix's epochs.
_UNSET_CLOCKS = (datetime(1904, 1, 1), datetime(1970, 1, 1))
_FIRST_PHOTOGRAPH = 1826


@dataclass(frozen=True, slots=True)
class Metadata:
    """`taken` is local time, as "2019-07-04T18:02:11", and `offset` its "+02:00". A rating of -1 means rejected."""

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


def overlay(below: Metadata, above: Metadata) -> Metadata:
    """What `above` knows, and the rest from `below`."""
    known = {}
    for field in fields(Metadata):
        value = getattr(above, field.name)
        known[field.name] = getattr(below, field.name) if value == field.default else value
    if below.taken and above.taken == f"{below.taken[:10]}T00:00:00":
        known["taken"] = below.taken  # A bare date does not erase the time on that day.
    elif above.taken not in (None, below.taken):
        known["offset"] = above.offset  # An offset belongs to its own time.
    return Metadata(**known)


def plain_text(text: str) -> str:
    """One line that is safe to store, print and put in XML."""
    return " ".join(_UNSAFE.sub(" ", text).split())


def keywords_of(words: Iterable[str]) -> tuple[str, ...]:
    cleaned = dict.fromkeys(plain_text(word)[:MAX_TEXT] for word in words)
    return tuple(word for word in cleaned if word)[:MAX_KEYWORDS]


def camera_of(make: str, model: str) -> str | None:
    """The brand once, then the model: "NIKON CORPORATION" and "NIKON D3100" give "NIKON D3100"."""
    make, model = plain_text(make), plain_text(model)
    brand = make.partition(" ")[0].rstrip(",") if model else make
    if brand.casefold() in model.casefold() or (make.startswith("EASTMAN") and "KODAK" in model.upper()):
        brand = ""
    return f"{brand} {model}".strip()[:MAX_TEXT] or None


def moment_of(text: str) -> tuple[str | None, str | None]:
    """The local time and its offset in an EXIF or XMP date. A year or a month alone is not a date."""
    match = _MOMENT.match(text)
    if not match:
        return None, None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None, None
    if year < _FIRST_PHOTOGRAPH or moment in _UNSET_CLOCKS:
        return None, None
    rest = text[match.end() :]
    offset = _OFFSET.match("+00:00" if rest.startswith("Z") else rest)
    return moment.isoformat(), f"{offset[1]}:{offset[2]}" if offset else None


def place_of(latitude: float | None, longitude: float | None) -> tuple[float, float] | tuple[None, None]:
    """Both coordinates or neither. Cameras without a fix write 0, 0."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return None, None
    if abs(latitude) <= 90 and abs(longitude) <= 180:
        return round(latitude, 7), round(longitude, 7)
    return None, None


def degrees_of(parts: Iterable[float], hemisphere: str) -> float:
    """Signed degrees from degrees, minutes and seconds."""
    degrees = sum(part / scale for part, scale in zip(parts, (1, 60, 3600), strict=False))
    return -abs(degrees) if hemisphere.upper() in ("S", "W") else degrees


def rating_of(stars: float) -> int | None:
    return round(stars) if -1 <= stars <= 5 else None
