"""When, where and with what a video was taken, from its container's tags as FFmpeg names them."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta

from pibe_mcp.pictures.dates import SECOND, UTC_OFFSET, Date, Source, date_from, date_of
from pibe_mcp.pictures.metadata import Metadata, camera_of, caption_among, degrees_of, names_of, overlay, place_of
from pibe_mcp.pictures.xmp import read_xmp

_APPLE = "com.apple.quicktime."
LIVE_PHOTO = f"{_APPLE}content.identifier"
# ISO 6709. Degrees may have minutes and seconds joined on: +32.0929+034.8620/ or +320534+0345143/
_PLACE = re.compile(r"([-+])(\d\d?)(\d\d)?(\d\d)?(\.\d+)?([-+])(\d{1,3})(\d\d)?(\d\d)?(\.\d+)?(?![\d.])", re.ASCII)
_ZONE = re.compile(r"([-+])(0\d|1[0-4]):?([0-5]\d)", re.ASCII)
# AVCHD's notes in the first frame: their count, then tag 18 with the zone, year and month, and tag 19 with the rest.
_CAMCORDER = re.compile(rb"MDPM.(?:.{5})*?\x18(.)(.{3})\x19(.{4})", re.DOTALL)


def read(tags: Mapping[str, str], duration: int) -> Metadata:
    def first(name: str, *others: str) -> str:
        return next(filter(None, map(tags.get, (_APPLE + name, name, *others))), "")

    latitude, longitude = _place(first("location.iso6709", "location"))
    dates = filter(None, (_recorded(first("creationdate", "date", "date_recorded")), _created(tags, duration)))
    found = Metadata(
        camera=camera_of(first("make", "com.android.manufacturer"), first("model", "com.android.model")),
        latitude=latitude,
        longitude=longitude,
        keywords=names_of(first("keywords").split(",")),
        caption=caption_among(first("description"), first("title")),
    ).dated(*sorted(dates, key=lambda date: len(date.taken), reverse=True))
    return overlay(read_xmp(tags["xmp"].encode()), found) if "xmp" in tags else found


def _recorded(text: str) -> Date | None:
    """Apple gives local time and its zone. Editors put the year of release in the same tags."""
    date = date_of(text, Source.CONTAINER)
    return date if date is None or len(date.taken) == SECOND else date._replace(source=Source.CONTAINER_CREATED)


def _created(tags: Mapping[str, str], duration: int) -> Date | None:
    """It is in UTC, but for an AVI's, which is the camera's clock."""
    date = date_of(tags.get("creation_time", ""), Source.CONTAINER_CREATED)
    if date is None or date.offset != UTC_OFFSET:
        return date and date._replace(source=Source.CONTAINER)
    moment, source, offset = datetime.fromisoformat(date.taken), date.source, UTC_OFFSET
    if "com.android.version" in tags:
        # Android notes the time when the recording ends.
        moment -= timedelta(milliseconds=min(duration, 24 * 3_600_000))
    if zone := _ZONE.fullmatch(tags.get("com.samsung.android.utc_offset", "")):
        moment += timedelta(hours=int(zone[1] + zone[2]), minutes=int(zone[1] + zone[3]))
        source, offset = Source.CONTAINER, f"{zone[1]}{zone[2]}:{zone[3]}"
    return date_from(list(moment.timetuple()[:6]), source, offset)


def camcorder_date(packet: bytes) -> Date | None:
    """Its numbers are decimal digits, two to a byte. H.264 puts a 3 after two zero bytes."""
    found = _CAMCORDER.search(packet[:4_096].replace(b"\0\0\3", b"\0\0"))
    if not found or not (digits := (found[2] + found[3]).hex()).isdigit():
        return None
    zone = found[1][0]
    offset = None if zone & 0x80 else f"{'-' if zone & 0x20 else '+'}{zone >> 1 & 0xF:02}:{30 * (zone & 1):02}"
    return date_from([int(digits[:4]), *(int(digits[at : at + 2]) for at in range(4, 14, 2))], Source.CONTAINER, offset)


def _place(text: str) -> tuple[float, float] | tuple[None, None]:
    if not (found := _PLACE.match(text)):
        return None, None
    return place_of(_degrees(*found.groups("")[:5]), _degrees(*found.groups("")[5:]))


def _degrees(sign: str, *pieces: str) -> float:
    *whole, fraction = pieces
    parts = [float(part) for part in whole if part]
    parts[-1] += float(f"0{fraction}")
    return -degrees_of(parts) if sign == "-" else degrees_of(parts)
