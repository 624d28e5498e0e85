"""When a picture was taken: reading a date, and the one order of trust among the places where dates are found."""

import re
from datetime import UTC, datetime, time, timedelta
from enum import StrEnum
from functools import partial, reduce
from typing import NamedTuple

from pibe_mcp.places.zones import zone_at

# Latitude and longitude.
Coordinates = tuple[float, float]


class Source(StrEnum):
    """Where a date came from, the most trusted first. The values are stored."""

    SIDECAR = "sidecar"
    EXIF = "exif"
    # What a camera noted in a video, in local time.
    CONTAINER = "container"
    XMP = "xmp"
    IPTC = "iptc"
    # For a scan, this is the day of the scanning.
    DIGITISED = "digitised"
    TAKEOUT = "takeout"
    ICLOUD = "icloud"
    NAME = "name"
    # When a video's file was written, in UTC. A messenger or an editor writes it anew.
    CONTAINER_CREATED = "container_created"
    # Some programs put the capture time here, and others the day on which they made the sidecar.
    SIDECAR_CREATED = "sidecar_created"
    MODIFIED = "modified"


class Date(NamedTuple):
    """`taken` is as much of "2019-07-04T18:02:11" as is known: a year, a month, a day or all of it."""

    taken: str
    offset: str | None
    source: Source


# The lengths of `taken`.
YEAR, MONTH, DAY, SECOND = 4, 7, 10, 19
UTC_OFFSET = "+00:00"

_TRUST = list(Source)
_OF_THE_FILE = (Source.DIGITISED, Source.SIDECAR_CREATED, Source.MODIFIED)
_IN_UTC = (Source.TAKEOUT, Source.ICLOUD, Source.CONTAINER_CREATED)
# Where people type the date of an old print.
_TYPED = (Source.SIDECAR, Source.XMP, Source.IPTC)
_DATE = re.compile(
    r"(\d{4})(?:[-:/.](\d\d?)(?:[-:/.](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)?)?)?)?", re.ASCII
)
_OFFSET = re.compile(r"\s*([+-](?:0\d|1[0-4])):?([0-5]\d)", re.ASCII)
_FIRST_PHOTOGRAPH = 1826
_WESTMOST, _EASTMOST = timedelta(hours=-12), timedelta(hours=14)
_ZONE_STEP = timedelta(minutes=15)
# No digital camera was running then, so any time near these is a clock that was never set, seen from some zone.
_EPOCHS = [datetime(year, 1, 1) for year in (1900, 1904, 1970, 1980)]
# A camera's clock runs on from these after a change of battery. Real photos were taken on the eve.
_RESETS = (datetime(2000, 1, 1), datetime(2001, 1, 1))
_ANDROID_DEFAULT = datetime(2002, 12, 8, 12)


def date_of(text: str, source: Source) -> Date | None:
    """From an EXIF or XMP date. EXIF leaves what is unknown blank, and some programs write zeros there."""
    text = text.strip()
    if not (match := _DATE.match(text)):
        return None
    parts, rest = [int(part) for part in match.groups() if part], text[match.end() :]
    if len(parts) < 3 and rest.strip(" :0"):
        return None
    if 0 in parts[1:3]:
        parts = parts[: parts.index(0, 1)]
    offset = _OFFSET.match(UTC_OFFSET if rest.startswith("Z") else rest)
    return date_from(parts, source, f"{offset[1]}:{offset[2]}" if offset else None)


def date_from(parts: list[int], source: Source, offset: str | None = None) -> Date | None:
    """From a year and as many of month, day, hour, minute and second as are known. Not every such date is real."""
    year, month, day, hour, minute, second = [*parts, *(0, 1, 1, 0, 0, 0)[len(parts) :]]
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    length = (YEAR, MONTH, DAY)[len(parts) - 1] if len(parts) <= 3 else SECOND
    if not _FIRST_PHOTOGRAPH <= year <= datetime.now().year + 1:
        return None
    if length >= DAY and _is_unset(moment, length, source):
        return None
    return Date(moment.isoformat()[:length], offset if length == SECOND else None, source)


def _is_unset(moment: datetime, length: int, source: Source) -> bool:
    """A date that someone typed has no time of day, or noon. Any other may be copied from the camera's clock."""
    if source in _TYPED and (length == DAY or moment.time() == time(12)):
        return moment == _ANDROID_DEFAULT
    if any(_WESTMOST <= moment - epoch <= _EASTMOST for epoch in _EPOCHS):
        return True
    was_reset = any(reset <= moment <= reset + _EASTMOST for reset in _RESETS)
    return length == SECOND and (was_reset or moment == _ANDROID_DEFAULT)


def date_at(seconds: float, source: Source) -> Date | None:
    """From Unix time, which has no zone. Raises OverflowError past the year 9999."""
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    return date_from(list(moment.timetuple()[:6]), source, UTC_OFFSET)


def in_local_time(date: Date, place: Coordinates | None) -> Date:
    """A date that is in UTC only because its source knows no other time, on the clocks of a place.

    An evening in Los Angeles is on the next day in UTC.
    """
    lacks_its_zone = date.offset == UTC_OFFSET and date.source in (*_IN_UTC, Source.NAME)
    if not lacks_its_zone or place is None or not (zone := zone_at(*place)):
        return date
    local = _moment(date).astimezone(zone).isoformat()
    return Date(local[:SECOND], local[SECOND : SECOND + len(UTC_OFFSET)], date.source)


def _moment(date: Date) -> datetime:
    return datetime.fromisoformat(f"{date.taken}{date.offset}")


def most_trusted(*dates: Date | None, place: Coordinates | None = None) -> Date | None:
    """Of equally trusted ones, the first. The others may still add its time of day or its zone."""
    known = sorted(filter(None, dates), key=lambda date: _TRUST.index(date.source))
    return reduce(partial(_refined, place=place), known) if known else None


def _refined(best: Date, other: Date, place: Coordinates | None) -> Date:
    if len(best.taken) < SECOND:
        # A day or a month is always a local one.
        other = in_local_time(other, place)
    if other.taken == best.taken:
        return best._replace(offset=best.offset or other.offset)
    if other.taken.startswith(best.taken) and _may_add_detail(other, best):
        return other
    if best.offset == UTC_OFFSET and other.offset and _moment(best) == _moment(other):
        return other._replace(source=best.source)
    # Exports and videos give UTC. A name such as IMG_20190704_180211 has the same moment in local time, and so shows
    # the zone.
    for utc, local in ((best, other), (other, best)):
        is_local = local.source == Source.NAME and len(local.taken) == SECOND and not local.offset
        if is_local and utc.source in _IN_UTC and utc.offset == UTC_OFFSET:
            zone = zone_between(local.taken, utc.taken, timedelta(minutes=2))
            if zone is not None:
                hours, minutes = divmod(abs(zone) // timedelta(minutes=1), 60)
                return Date(local.taken, f"{'-' if zone < timedelta() else '+'}{hours:02}:{minutes:02}", best.source)
    return best


def _may_add_detail(other: Date, best: Date) -> bool:
    """That a file was made in the year which someone typed does not say that the picture is from that day."""
    if other.source == Source.CONTAINER_CREATED:
        # Most phones note no other time in a video.
        return len(best.taken) >= MONTH
    return len(best.taken) == DAY or other.source not in _OF_THE_FILE


def apart(later: str, earlier: str) -> timedelta:
    return datetime.fromisoformat(later) - datetime.fromisoformat(earlier)


def zone_between(local: str, other: str, tolerance: timedelta) -> timedelta | None:
    """The offset by which two times differ, if they could be one moment on the clocks of two zones."""
    difference = apart(local, other)
    zone = round(difference / _ZONE_STEP) * _ZONE_STEP
    return zone if abs(zone) <= _EASTMOST and abs(difference - zone) <= tolerance else None
