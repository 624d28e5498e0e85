"""The dates that phones, messengers and screenshot tools put in a file's name."""

import re
import unicodedata

from pibe_mcp.pictures.dates import UTC_OFFSET, Date, Source, date_at, date_from
from pibe_mcp.pictures.name_times import time_in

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
# In English, German, French, Spanish, Italian, Portuguese and Dutch
_MONTH_NAMES = (
    "jan january januar janvier enero gennaio janeiro januari",
    "feb february februar février febrero febbraio fevereiro februari",
    "mar march märz mars marzo março maart",
    "apr april avril abril aprile",
    "may mai mayo maggio maio mei",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august août agosto augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"(?<![^\W\d_])(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?<![0-9])(?P<day>[0-9][0-9]?)(?:st|nd|rd|th|er|\.)?"
_GAP = r"(?:,? (?:de )?|[-_])"
# Jan 21, 2022 and 21 January 2022
_MONTH_NAMED = (
    re.compile(rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}(?!\d)"),
    re.compile(rf"(?<![^\W\d_]){_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}(?!\d)"),
)
# June 1975 and 1975-06 Wedding. Without a word after it, the second may be a number in a series.
_MONTH_ALONE = (
    re.compile(rf"{_MONTH}{_GAP}{_YEAR}(?![^\W_])"),
    re.compile(rf"^{_YEAR}[-.](?P<month>\d\d)[-_ ]+[^\W\d_]"),
)
_ANY_YEAR = re.compile(_YEAR)
# Milliseconds since 1970, from Facebook, WeChat and many Android apps
_UNIX_TIME = re.compile(r"(?:(?:fb_)?img[-_]|mmexport|wx_camera_|screenshot_)?(1[2-9]\d{11})(?![\da-z])", re.ASCII)
# Pixel phones and OneDrive's camera upload name a photo by UTC.
_IN_UTC = re.compile(r"(?<![a-z])pxl_|_ios\b")
# A hash or a UUID holds eight digits that read as a date by chance.
_RANDOM = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f])[\da-f]{12,}", re.ASCII)
# A camera's running number, with the small numbers that copying adds: IMG_2012-1-2
_COUNTER = re.compile(r"(?:img|_mg|dsc[fn]?|mvi|dji|pict)[-_ ]?\d{4}(?:[-_. ]\d){2,}(?![-_. ]?\d)", re.ASCII)


def date_in_name(name: str) -> Date | None:
    stem = _RANDOM.sub("#", unicodedata.normalize("NFKC", name.rpartition(".")[0] or name).lower())
    stem = _COUNTER.sub("#", stem)
    if unix := _UNIX_TIME.match(stem):
        return date_at(int(unix[1]) // 1_000, Source.NAME)
    if not _ANY_YEAR.search(stem):
        return None
    for pattern in (_YEAR_FIRST, _COMPACT, _YEAR_LAST, *_MONTH_NAMED):
        for found in pattern.finditer(stem):
            year, month, day = int(found["year"]), _month(found), int(found["day"])
            if pattern is _YEAR_LAST and month != day:
                # 01-02-2022 is January in one country and February in another.
                if max(month, day) <= 12:
                    continue
                month, day = sorted((month, day))
            if date := date_from([year, month, day], Source.NAME):
                time, offset = time_in(stem[found.end() :]), UTC_OFFSET if _IN_UTC.search(stem) else None
                return date_from([year, month, day, *time], Source.NAME, offset) if time else date
    for pattern in _MONTH_ALONE:
        if alone := pattern.search(stem):
            return date_from([int(alone["year"]), _month(alone)], Source.NAME)
    return None


def _month(found: re.Match[str]) -> int:
    return _MONTHS.get(found["month"]) or int(found["month"])
