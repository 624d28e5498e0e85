"""Reads a text file that the user names for an import."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pibe_mcp import limits
from pibe_mcp.errors import PibeError
from pibe_mcp.text import UNPRINTABLE, quoted, tidied

MAX_BYTES = 256_000_000
NOT_UTF8 = re.compile("[\udc80-\udcff]")


def read_text(path: Path, most: int | None = None) -> str:
    """The text, with every kind of line ending as a line feed. Bytes that are not UTF-8 come as in a file's name."""
    with reading(path, most or MAX_BYTES):
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")


@contextmanager
def reading(path: Path, most: int) -> Iterator[None]:
    """Refuses what is no file, has more than so many bytes, or turns out to be unreadable."""
    try:
        if not path.is_file():
            raise PibeError(f"{path} is not a file.", "Check its name.", "not_found")
        if path.stat().st_size > most:
            raise PibeError(f"{path} is larger than {most // 10**6:,} MB.", "Split it and import each part.", "limit")
        yield
    except OSError as error:
        raise PibeError(f"{path} cannot be read: {error.strerror}.", "Check its permissions.", "disk") from error


def check_utf8(path: Path, text: str, save_as: str) -> None:
    """`save_as` names the format to suggest."""
    if found := NOT_UTF8.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise PibeError(f"{path}, line {line}: this is not UTF-8 text.", f"Save the file as {save_as}.", "bad_file")


def class_name(place: str, text: str) -> str:
    """A class of a data set, as the name of a tag. `place` says where it is written."""
    name = tidied(text)
    if not name or len(name) > limits.NAME or UNPRINTABLE.search(name):
        raise PibeError(
            f"{place}: {quoted(name, 60)} can't be the name of a class.",
            f"Give it 1 to {limits.NAME} characters, and no control character.",
            "bad_file",
        )
    return name
