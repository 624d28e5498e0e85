"""Small pieces of wording, and users' text made safe for a line of a legend."""

import re
import unicodedata

# Controls, line breaks, lone surrogates and the marks that reverse the text around them.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# Zero-width spaces, soft hyphens and direction marks. Joiners are not among them: they change letters and emoji.
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")

_ACCENT = re.compile("[\u0300-\u036f]")


def printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def tidied(text: str) -> str:
    """Without the differences that can't be seen: Unicode form, kinds of space, and spaces at the ends."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SPACE.sub(" ", _INVISIBLE.sub("", text)))
    return text.strip()


def folded(text: str) -> str:
    """For comparing names as people do."""
    return tidied(text).casefold()


def plain(text: str) -> str:
    """Folded, and without accents."""
    text = folded(text).replace("’", "'")
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def quoted(text: str, most: int = 4_096) -> str:
    """One line between quotation marks that it cannot close."""
    text = text if len(text) <= most else f"{text[: most - 13]}…{text[-12:]}"
    return "“" + printable(text).replace("”", '"').replace("“", '"') + "”"


def author_name(name: str, via: str) -> str:
    """An MCP client chooses its own name, so it is quoted."""
    return f"{quoted(name)} over MCP" if via == "mcp" else name


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(*parts: object, by: str = " · ") -> str:
    """The parts that are text and not empty, so that `condition and text` leaves one out."""
    return by.join(part for part in parts if part and isinstance(part, str))


def listed(words: list[str], most: int = 8) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5_400 else f"{seconds / 3_600:.1f} h"


def revert_call(event: str) -> str:
    return f'preview {{"do": "revert", "event": "{event}"}}'
