"""Names inside an export that are safe and distinct on every file system."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pibe_mcp.pictures.metadata import plain_text

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)
# Bytes of UTF-8. File systems allow 255, and a number and two extensions may follow. Folders nest, so they get fewer.
_LONGEST_STEM = 200
_LONGEST_FOLDER = 100
_EXTENSION = re.compile(r"\.[A-Za-z0-9_]{1,10}\Z")


class Names:
    """Hands out the folders and file names of one export."""

    def __init__(self, destination: Path) -> None:
        self._folders: dict[tuple[str, ...], Path] = {(): destination}
        self._taken: set[tuple[Path, str]] = set()
        self._last_number: Counter[tuple[Path, str]] = Counter()

    def folder(self, names: tuple[str, ...]) -> Path:
        """The folder for a chain of cluster names, created on first use. Different names never share one."""
        for depth in range(1, len(names) + 1):
            if names[:depth] not in self._folders:
                parent = self._folders[names[: depth - 1]]
                folder = parent / self._claim(parent, _safe(names[depth - 1], _LONGEST_FOLDER), [""])
                folder.mkdir()
                self._folders[names[:depth]] = folder
        return self._folders[names]

    def stem(self, folder: Path, wanted: str, endings: Sequence[str]) -> str:
        """A stem like `wanted` that is free with each of `endings`, so that files which belong together stay alike."""
        return self._claim(folder, _safe(wanted, _LONGEST_STEM), endings)

    def _claim(self, folder: Path, stem: str, endings: Sequence[str]) -> str:
        # Counting on from the last number keeps ten thousand files called IMG_0001.jpg from taking quadratic time.
        counter = folder, _folded(stem + endings[0])
        while True:
            self._last_number[counter] += 1
            number = self._last_number[counter]
            candidate = stem if number == 1 else f"{stem} ({number})"
            keys = {(folder, _folded(candidate + ending)) for ending in endings}
            if self._taken.isdisjoint(keys):
                self._taken |= keys
                return candidate


def split_name(path: str) -> tuple[str, str]:
    """A file's stem and extension. An ending that is long or odd counts as part of the stem."""
    name = Path(path).name
    match = _EXTENSION.search(name)
    return (name[: match.start()], match[0]) if match else (name, "")


def _safe(name: str, longest: int) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", plain_text(name)))
    # Leading dots hide a file or climb out of the folder. Windows drops trailing dots and spaces.
    name = name.lstrip(". ").encode()[:longest].decode(errors="ignore").rstrip(". ")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name


def _folded(name: str) -> str:
    """The same for any two names that some file system takes for one. Windows compares in upper case."""
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFD", visible.upper().casefold())
