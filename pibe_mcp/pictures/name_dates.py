"""The dates that phones, messengers and screenshot tools put in a file's name."""

import re
import unicodedata

from pibe_mcp.pictures.dates import UTC_OFFSET, Date, Source, date_at, date_from

_YEAR = r"(?P<year>(?:19|20)\d\d)"
# 2022-01-21, 2022_01_21, 2022.1.21 and 2022年1月21日
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR}(?:(?P<by>[-_. ])|[年년] ?)(?P<month>\d\d?)(?(by)(?P=by)|[月월] ?)(?P<day>\d\d?)(?!\d)[日일]?",
    re.ASCII,
)
# 20220121, alone or with the time and its thousandths joined on
_COMPACT = re.compile(rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=(?:\d{{6}}|\d{{9}})?(?!\d))", re.ASCII)
# 21.01.2022 and 1-21-2022
_YEAR_LAST = re.compile(rf"(?<!\d)(?P<day>\d\d?)(?P<by>[-_.])(?P<month>\d\d?)(?P=by){_YEAR}(?!\d)", re.ASCII)
_TIMES = (
    re.compile(r"[-_ t]?(\d\d)(\d\d)(\d\d)(?:\d{3})?(?!\d)", re.ASCII),
    # What stands before it is a word such as "at", in any language.
    re.compile(r"\D{1,12}(\d\d?)[-_.:h] ?(\d\d)(?:[-_.:m] ?(\d\d))?(?!\d)", re.ASCII),
)
_AFTERNOON = re.compile(r"[\d ]p\.? ?m\b|下午|晚上|午後|오후")
_MORNING = re.compile(r"[\d ]a\.? ?m\b|上午|凌晨|午前|오전")
# Milliseconds since 1970, from Facebook, WeChat and many Android apps
_UNIX_TIME = re.compile(r"(?:(?:fb_)?img[-_]|mmexport|wx_camera_|screenshot_)?(1[2-9]\d{11})(?![\da-z])", re.ASCII)
# Pixel phones and OneDrive's camera upload name a photo by UTC.
_IN_UTC = re.compile(r"^pxl_|_ios\b")
# A hash or a UUID holds eight digits that read as a date by chance.
_RANDOM = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f])[\da-f]{12,}", re.ASCII)


def date_in_name(name: str) -> Date | None:
    stem = _RANDOM.sub("#", unicodedata.normalize("NFKC", name.rpartition(".")[0] or name).lower())
    if unix := _UNIX_TIME.match(stem):
        return date_at(int(unix[1]) // 1_000, Source.NAME)
    for pattern in (_YEAR_FIRST, _COMPACT, _YEAR_LAST):
        for found in pattern.finditer(stem):
            year, month, day = int(found["year"]), int(found["month"]), int(found["day"])
            if pattern is _YEAR_LAST and month != day:
                # 01-02-2022 is January in one country and February in another.
                if max(month, day) <= 12:
                    continue
                month, day = sorted((month, day))
            if date := date_from([year, month, day], Source.NAME):
                time, offset = _time(stem[found.end() :]), UTC_OFFSET if _IN_UTC.search(stem) else None
                return date_from([year, month, day, *time], Source.NAME, offset) if time else date
    return None


def _time(after_date: str) -> list[int] | None:
    for pattern in _TIMES:
        if found := pattern.match(after_date):
            hour, minute, second = (int(part or 0) for part in found.groups())
            around = after_date[: found.end() + len(" p. m.")]
            if hour <= 12 and _AFTERNOON.search(around):
                hour = hour % 12 + 12
            elif hour == 12 and _MORNING.search(around):
                hour = 0
            return [hour, minute, second] if hour < 24 and minute < 60 and second < 60 else None
    return None
