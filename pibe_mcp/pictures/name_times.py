"""The time of day that follows a date in a file's name, which is in lower case."""

import re

_COMPACT = re.compile(r"(?P<before>[-_ t]?)(\d\d)(\d\d)(\d\d)(?:\d{3})?(?!\d)", re.ASCII)
_SPELT = re.compile(r"(?P<before>\D{1,16})(\d\d?)[-_.:h ] ?(\d\d)(?:[-_.:m ] ?(\d\d))?(?!\d)", re.ASCII)
_LETTER = r"[^\W\d_]"
# What may stand between a date and its time: "at" in some language, or no word.
_AT = re.compile(
    r"[\W_]*(?:at|t|um|em|à|a las?|a la\(s\)|a les|às|à\(s\)|alle|om|klo?|o|v|u|la|в|о|lúc|pukul|saat|στις)?[\W_]*"
)
_AFTERNOON = (
    r"p\.? ?m|nachm|n\.?m|μ\.?μ|ch|ös|du|odp|ip|e\.?m|ptg|пп|م|ب\.ظ|אחה״צ|अपराह्न|หลังเที่ยง|下午|晚上|中午|午後|오후"
)
_MORNING = r"a\.? ?m|vorm|v\.?m|π\.?μ|sa|öö|de|dop|ap|f\.?m|pg|дп|ص|ق\.ظ|לפנה״צ|पूर्वाह्न|ก่อนเที่ยง|上午|凌晨|清晨|午前|오전"
# One short word that ends the name, but for a copy's number, may be such a mark in a language that is not listed.
_UNKNOWN_MARK = re.compile(r" ?(?!(?:copy|uhr|[hms])\b)[^\s\d_(#~-][^\s\d_]{0,7}(?: [^\s\d_]{1,2})?[ \d()]*")


def time_in(after_date: str) -> list[int] | None:
    """Hour, minute and second. None if the numbers may be something else, or may be in either half of the day."""
    if not (found := _COMPACT.match(after_date) or _SPELT.match(after_date)):
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[1:])
    if hour <= 12 and _has_mark(found, _AFTERNOON):
        hour = hour % 12 + 12
    elif hour <= 12 and _has_mark(found, _MORNING):
        hour %= 12
    elif found.re is _SPELT and _is_in_doubt(found):
        return None
    return [hour, minute, second] if hour < 24 and minute < 60 and second < 60 else None


def _has_mark(time: re.Match[str], marks: str) -> bool:
    follows = re.match(rf"[ _]?(?:{marks})(?!{_LETTER})", time.string[time.end() :])
    precedes = not _AT.fullmatch(time["before"]) and re.search(rf"(?<!{_LETTER})(?:{marks})\W*$", time["before"])
    return bool(follows or precedes)


def _is_in_doubt(time: re.Match[str]) -> bool:
    """Of a time without a known mark."""
    before, hour, _, second = time.groups()
    has_other_word = not _AT.fullmatch(before)
    if not second and (has_other_word or time.string[time.end(2)] == " "):
        return True  # such as "pages 10-12"
    if not 1 <= int(hour) <= 12:
        return False
    may_be_marked_before = has_other_word and not hour.startswith("0")
    return may_be_marked_before or bool(_UNKNOWN_MARK.fullmatch(time.string, time.end()))
