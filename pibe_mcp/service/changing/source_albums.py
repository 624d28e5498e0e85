"""The albums that images had before PIBE: those of a Takeout or iCloud export, and plain folders."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from pibe_mcp.catalog.visible import Visible
from pibe_mcp.pictures.dates import Source
from pibe_mcp.pictures.sidecars.takeout_folders import album_by_name, in_takeout, is_year_folder
from pibe_mcp.service.changing.importing import Album, Incoming
from pibe_mcp.text import counted, folded
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

_CHUNK = 10_000
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


def albums_to_import(visible: Visible, tree: Tree) -> int:
    """How many of the exports' albums have images that are in no album here.

    An import may find more: a folder with a year in its name and no album's JSON is judged only then, by `Library`.
    """
    waiting: set[str] = set()
    for titles, images in visible.source_albums():
        if (tree.albums_of(images[tree.present(images)]) == ROOT).any():
            waiting.update(map(folded, titles))
    return len(waiting)


@dataclass
class _Folder:
    path: str
    images: set[int] = field(default_factory=set)
    # Whether a picture in it has a Takeout's JSON.
    has_json: bool = False
    # Whether something is known of one of its pictures that only an export's list can have said.
    is_listed: bool = False

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    @property
    def pattern(self) -> str:
        """The same for a folder in each part of an export, and for each year's."""
        return re.sub(r"\d+", "0", self.path)


class Library:
    """The scanned folders, and which of them are an export's.

    The catalog has an export's albums for each image and not for each file, so a folder is judged by its images.
    """

    def __init__(self, visible: Visible) -> None:
        self.folders: dict[str, _Folder] = {}
        self._titles: dict[int, tuple[str, ...]] = {}
        self._favourites: set[int] = set()
        folders_of: dict[int, list[_Folder]] = defaultdict(list)
        missing = set(visible.missing(True).tolist())
        images = sorted({image for image, _ in visible.paths()})
        for start in range(0, len(images), _CHUNK):
            some = images[start : start + _CHUNK]
            for file in visible.files_of(some):
                if file.image and (file.image in missing or not file.missing):
                    path = os.path.dirname(file.path)
                    folder = self.folders.get(path) or self.folders.setdefault(path, _Folder(path))
                    if file.image not in folder.images:
                        folder.images.add(file.image)
                        folders_of[file.image].append(folder)
            self._read_metadata(visible, some, folders_of)
            folders_of.clear()
        self._exported = self._find_exports()

    def _read_metadata(self, visible: Visible, images: list[int], folders_of: Mapping[int, list[_Folder]]) -> None:
        for image, record in visible.records_without_files(images).items():
            metadata = record.metadata
            if metadata.albums:
                self._titles[image] = metadata.albums
            if metadata.favourite:
                self._favourites.add(image)
            if len(folders_of[image]) == 1 and (metadata.albums or metadata.dated_by == Source.ICLOUD):
                folders_of[image][0].is_listed = True
        for path, companions in visible.companions(images).items():
            if (folder := self.folders.get(os.path.dirname(path))) and any(c.kind == "json" for c in companions):
                folder.has_json = True

    def _find_exports(self) -> dict[str, list[str]]:
        """The exports' folders, each with its titles. A year's has none, nor has iCloud's one folder for everything."""
        shared = {path: self._shared_titles(folder) for path, folder in self.folders.items()}
        named = {
            path: [title for title in shared[path] if folded(title) == folded(folder.name)]
            for path, folder in self.folders.items()
        }
        takeout = self._with_twins(filter(self._is_takeout, self.folders.values()))
        icloud = self._with_twins(
            folder
            for path, folder in self.folders.items()
            if path not in takeout and not named[path] and (folder.is_listed or _is_named_as_icloud(path))
        )
        exported = {path: titles for path, titles in named.items() if titles}
        unknown_years = self._unknown_years(takeout)
        for path, folder in takeout.items():
            if path in exported:
                continue
            if is_year_folder(folder.name) or path in unknown_years:
                exported[path] = []
            elif _YEAR.search(folder.name):
                exported[path] = shared[path] or [folder.name]
            else:
                exported[path] = shared[path] or list(album_by_name(path).albums)
        return {path: list[str]() for path in icloud} | exported

    def _shared_titles(self, folder: _Folder) -> list[str]:
        first, *others = (self._titles.get(image, ()) for image in folder.images)
        return sorted(set(first).intersection(*others)) if first else []

    def _is_takeout(self, folder: _Folder) -> bool:
        """Its folders may have been moved out of Takeout/Google Photos."""
        if in_takeout(folder.path):
            return True
        return folder.has_json and (is_year_folder(folder.name) or not self._titles.keys().isdisjoint(folder.images))

    def _with_twins(self, folders: Iterable[_Folder]) -> dict[str, _Folder]:
        patterns = {folder.pattern for folder in folders}
        return {path: folder for path, folder in self.folders.items() if folder.pattern in patterns}

    def _unknown_years(self, takeout: Mapping[str, _Folder]) -> set[str]:
        """The year folders of an export whose language is not listed: they have a year in the name, and no title."""
        languages = {_product(path) for path, folder in takeout.items() if is_year_folder(folder.name)}
        titled = {_product(path) for path, folder in takeout.items() if self._titles.keys() & folder.images}
        namesakes = Counter(folder.pattern for folder in takeout.values())
        return {
            path
            for path, folder in takeout.items()
            if _YEAR.search(folder.name)
            and _product(path) not in languages
            and (_product(path) in titled or namesakes[folder.pattern] > 1)
            and not self._shared_titles(folder)
        }

    def of_exports(self, images: Iterable[int]) -> Incoming:
        """The albums and favourites that the exports give these images."""
        return self._incoming(dict.fromkeys(self._exported, ()), set(images))

    def of_folders(self, bases: Mapping[str, str]) -> Incoming:
        """For each folder, `bases` has the one above it from which its albums' names start."""
        albums = {path: PurePath(path[len(base) :].lstrip(os.sep)).parts for path, base in bases.items()}
        return self._incoming(albums, {image for path in bases for image in self.folders[path].images})

    def _incoming(self, plain: Mapping[str, Album], wanted: set[int]) -> Incoming:
        incoming, exported = Incoming(), set()
        for path in sorted(plain):
            images = self.folders[path].images & wanted
            if path not in self._exported:
                for image in images:
                    incoming.add_album(image, plain[path])
                continue
            exported |= images
            for image in images:
                for title in self._exported[path] or self._titles.get(image, ()):
                    incoming.add_album(image, (title,))
        if exported:
            note = "A Takeout or iCloud export gives its own albums, by their titles, and its other folders give none."
            if loose := len(exported - incoming.albums.keys()):
                note += f" In none of its albums: {counted(loose, 'image')}."
            incoming.notes.append(note)
        incoming.add_favourites(self._favourites & wanted)
        return incoming


def _product(folder: str) -> str:
    """What an export calls Google Photos, which is the same in all of its parts."""
    return folded(os.path.basename(os.path.dirname(folder)))


def _is_named_as_icloud(folder: str) -> bool:
    return "icloud" in _product(folder) and folded(os.path.basename(folder)) == "photos"
