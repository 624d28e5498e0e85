"""Reads a text file that the user names for an import."""

import re
from pathlib import Path

from pibe_mcp.errors import PibeError

MAX_BYTES = 256_000_000
NOT_UTF8 = re.compile("[\udc80-\udcff]")


def read_text(path: Path) -> str:
    """The text, with every kind of line ending as a line feed. Bytes that are not UTF-8 come as in a file's name."""
    try:
        if not path.is_file():
            raise PibeError(f"{path} is not a file.", "Check its name.", "not_found")
        if path.stat().st_size > MAX_BYTES:
            raise PibeError(
                f"{path} is larger than {MAX_BYTES // 10**6} MB.", "Split it and import each part.", "limit"
            )
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise PibeError(f"{path} cannot be read: {error.strerror}.", "Check its permissions.", "disk") from error


def check_utf8(path: Path, text: str, save_as: str) -> None:
    """`save_as` names the format to suggest."""
    if found := NOT_UTF8.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise PibeError(f"{path}, line {line}: this is not UTF-8 text.", f"Save the file as {save_as}.", "bad_file")
