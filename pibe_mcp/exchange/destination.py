"""Names inside an export that are safe and distinct on every file system."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pibe_mcp.pictures.metadata import plain_text
from pibe_mcp.pictures.names import CLIP_ENDINGS

# Apple marks the settings that a photo was taken with by this letter: IMG_O1.AAE, or aO.AAE.
AS_SHOT = "O"

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)
# Bytes of UTF-8. File systems allow 255, and a number and two extensions may follow. Folders nest, so they get fewer.
_LONGEST_STEM = 200
_LONGEST_FOLDER = 100
_EXTENSION = re.compile(r"\.[A-Za-z0-9_]{1,10}\Z")


class Names:
    """Hands out the folders and file names of one export. Paths are text, since a `Path` is slow to make and hash."""

    def __init__(self, destination: Path) -> None:
        self._folders: dict[tuple[str, ...], str] = {(): str(destination)}
        self._taken: set[tuple[str, str]] = set()
        # Each stem in use, and whether its files must have it to themselves.
        self._stems: dict[tuple[str, str], bool] = {}
        self._last_number: Counter[tuple[str, str]] = Counter()

    def folder(self, names: tuple[str, ...]) -> str:
        """The folder for a chain of cluster names, created on first use. Different names never share one."""
        for depth in range(1, len(names) + 1):
            if names[:depth] not in self._folders:
                parent = self._folders[names[: depth - 1]]
                name = next(self._free(parent, _safe(names[depth - 1], _LONGEST_FOLDER), [""]))
                folder = os.path.join(parent, self._take(parent, name, [""]))
                os.mkdir(folder)
                self._folders[names[:depth]] = folder
        return self._folders[names]

    def stem(self, folder: str, wanted: str, endings: Sequence[str], *, alone: bool) -> str:
        """A stem like `wanted` that is free with each of `endings`, so that files which belong together stay alike.

        With `alone`, no other picture in the folder gets it, whatever its extension.
        """
        for candidate in self._free(folder, _safe(wanted, _LONGEST_STEM), endings):
            key = folder, _folded(candidate)
            if key not in self._stems or not (alone or self._stems[key]):
                break
        self._stems[key] = alone
        return self._take(folder, candidate, endings)

    def _free(self, folder: str, stem: str, endings: Sequence[str]) -> Iterator[str]:
        # Counting on from the last number keeps ten thousand files called IMG_0001.jpg from taking quadratic time.
        counter = folder, _folded(stem + endings[0])
        while True:
            self._last_number[counter] += 1
            number = self._last_number[counter]
            candidate = stem if number == 1 else f"{stem} ({number})"
            if self._taken.isdisjoint(_keys(folder, candidate, endings)):
                yield candidate

    def _take(self, folder: str, stem: str, endings: Sequence[str]) -> str:
        self._taken.update(_keys(folder, stem, endings))
        return stem


def _keys(folder: str, stem: str, endings: Sequence[str]) -> list[tuple[str, str]]:
    return [(folder, _folded(file_name(stem, ending))) for ending in endings]


def file_name(stem: str, ending: str) -> str:
    """Two kinds of companion are not named by adding to the stem. The video of PXL_1.MP.jpg is PXL_1.MP."""
    lower = ending.lower()
    if lower == f"{AS_SHOT}.aae".lower() and (camera := re.search("img_", stem, re.IGNORECASE)):
        return stem[: camera.end()] + AS_SHOT + stem[camera.end() :] + ending[1:]
    return stem if lower in CLIP_ENDINGS and stem.lower().endswith(lower) else stem + ending


def split_name(path: str) -> tuple[str, str]:
    """A file's stem and extension. An ending that is long or odd counts as part of the stem."""
    name = os.path.basename(path)
    match = _EXTENSION.search(name)
    return (name[: match.start()], match[0]) if match else (name, "")


def _safe(name: str, longest: int) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", plain_text(name)))
    # Leading dots hide a file or climb out of the folder. Windows drops trailing dots and spaces.
    name = name.lstrip(". ").encode()[:longest].decode(errors="ignore").rstrip(". ")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name


def _folded(name: str) -> str:
    """The same for any two names that some file system takes for one. Windows compares in upper case."""
    if name.isascii():
        return name.lower()
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return unicodedata.normalize("NFD", visible.upper().casefold())
