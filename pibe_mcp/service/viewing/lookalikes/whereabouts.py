"""What a file has from its name and its folder, which a copy of its bytes elsewhere does not have."""

import os
import re
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pibe_mcp.pictures import litter
from pibe_mcp.pictures.dates import DAY, Date
from pibe_mcp.pictures.name_dates import date_in_name
from pibe_mcp.pictures.names import TABLE_ENDING, key_of
from pibe_mcp.pictures.opening import Malformed, start_of
from pibe_mcp.pictures.screenshots import is_named_so
from pibe_mcp.pictures.sidecars import icloud, takeout_folders
from pibe_mcp.pictures.sidecars.beside import DELETED, Beside
from pibe_mcp.pictures.sidecars.icloud_tables import read_table
from pibe_mcp.pictures.sidecars.reading import Surroundings
from pibe_mcp.text import listed

DOOMED = "the best lies in a trash or a temporary folder, or is marked as deleted"
_TEMPORARY = re.compile(r"\.?(te?mp|caches?)|deleted( \w+)?|recycle ?bin|trashes")
_PICASA_FILES = (".picasa.ini", "Picasa.ini", "picasa.ini")
_MOST_PICASA_BYTES = 16 * 2**20
# What Picasa notes for its own backups and uploads.
_PICASA_OWN = ("backuphash", "originhash", "iidlist", "moddate", "width", "height")
# What Linux's file managers note on a file itself.
_ATTRIBUTES = ("user.xdg.tags", "user.xdg.comment", "user.baloo.rating")


class Whereabouts(NamedTuple):
    date: Date | None
    # Each has a name for the user, and a value that tells it from others.
    facts: frozenset[tuple[str, object]]
    # The folders around it that get emptied, and its own path if an export marks it as deleted.
    dooms: frozenset[str]


def why_kept(copy: Whereabouts, keeper: Whereabouts, shot: str | None) -> str:
    """Empty if the keeper has all that the copy has, and will last as long. `shot` is the time inside the keeper."""
    if not keeper.dooms <= copy.dooms:
        return DOOMED
    lost = sorted({name for name, _ in copy.facts - keeper.facts})
    if copy.date and not is_known(copy.date.taken, keeper.date and keeper.date.taken, captured=shot):
        lost.insert(0, "a date in its name")
    return f"it has {listed(lost)}, which the best lacks" if lost else ""


def is_known(date: str, known: str | None, *, captured: str | None) -> bool:
    """For a date that may only be that of a sending or a saving. It says nothing once the capture's is known."""
    return bool((known and known.startswith(date)) or (captured and captured[:DAY] <= date[:DAY]))


class Finder:
    """It reads what the files of a folder share only once."""

    def __init__(self) -> None:
        self._dooms, self._picasa, self._deleted = cache(_emptied), cache(_in_picasa), cache(_deleted_in)

    def of(self, path: str, companions: list[str]) -> Whereabouts:
        """`companions` are those that the last scan matched with it."""
        folder, name = os.path.split(path)
        key, folder_name, notes = key_of(name), key_of(os.path.basename(folder)), self._picasa(folder)
        facts: set[tuple[str, object]] = {("notes in Picasa's file", line) for line in notes.get(key, ())}
        facts.update(("a Picasa file that can't be read", each) for each in notes.get(None, ()))
        facts.update(("a tag, comment or rating from a file manager", each) for each in _attributes(path))
        if is_named_so(path):
            facts.add(("a screenshot's name", True))
        is_album = not (takeout_folders.is_year_folder(folder_name) or takeout_folders.left_out(folder))
        if takeout_folders.in_takeout(folder) and is_album:
            facts.add(("a Takeout album", folder_name))
        # A table that two files share has a line for each name.
        tables = [each for each in companions if each.lower().endswith(TABLE_ENDING)]
        if tables:
            facts.add(("a line in an export's table", key))
        jsons = tuple(each for each in companions if each.lower().endswith(".json"))
        dooms = self._dooms(folder)
        if Surroundings(path, Beside(jsons=jsons)).left_out == DELETED or any(key in self._deleted(t) for t in tables):
            dooms |= {path}
        return Whereabouts(date_in_name(name), frozenset(facts), dooms)


def _attributes(path: str) -> list[tuple[str, bytes]]:
    with suppress(OSError):
        if sys.platform == "linux":
            return [(name, os.getxattr(path, name)) for name in os.listxattr(path) if name in _ATTRIBUTES]
    return []


def _emptied(folder: str) -> frozenset[str]:
    """Going by names may take a folder for a trash that is none. That only keeps a file more."""

    def is_emptied(path: str) -> bool:
        name = key_of(os.path.basename(path))
        is_trash = takeout_folders.left_out(path) == DELETED or icloud.is_deleted_folder(path)
        return is_trash or litter.folder_reason(name) == litter.LITTER or bool(_TEMPORARY.fullmatch(name))

    return frozenset(filter(is_emptied, [folder, *map(str, Path(folder).parents)]))


def _deleted_in(table: str) -> set[str]:
    return {name for name, metadata in read_table(table).rows if metadata.left_out == DELETED}


def _in_picasa(folder: str) -> dict[str | None, set[str]]:
    """By a picture's name, its stars, captions, faces, albums and edits. Under None are unreadable files."""
    notes: dict[str | None, set[str]] = defaultdict(set)
    for path in filter(os.path.exists, (os.path.join(folder, name) for name in _PICASA_FILES)):
        try:
            content = start_of(path, _MOST_PICASA_BYTES + 1)
        except Malformed:
            content = None
        if content is None or len(content) > _MOST_PICASA_BYTES:
            notes[None].add(path)
            continue
        lines = content.decode("utf-8-sig", "replace").splitlines()
        name = ""
        for line in filter(None, map(str.strip, lines)):
            if line.startswith("["):
                name = key_of(line[1:-1])
            elif not line.lower().startswith(_PICASA_OWN):
                notes[name].add(line)
    return notes
