"""What matching has to know of all that a walk kept out, so that no exclusion lets a locked photo in."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePath

from pibe_mcp.pictures.names import clip_names, key_of, may_have_sidecars
from pibe_mcp.pictures.sidecars import icloud, takeout_folders
from pibe_mcp.pictures.sidecars.beside import Listing
from pibe_mcp.pictures.sidecars.takeout_names import is_json


class Excluded:
    def __init__(
        self, kept_out: Mapping[str, bool], all_names: Callable[[], Iterable[str]], walked: Iterable[str]
    ) -> None:
        """`kept_out` says of each path whether it is a folder. `all_names` lists those too, which takes time."""
        self.paths, self._all_names, self._walked = list(kept_out), all_names, walked
        self._folders = [path for path, is_folder in kept_out.items() if is_folder]
        # By folder, the files that may mark a photo as locked, hidden or deleted.
        self.jsons: dict[str, list[str]] = defaultdict(list)
        self.tables: dict[str, list[str]] = defaultdict(list)
        self._in_icloud: dict[str, dict[str, Listing]] = {}
        for path in (path for path, is_folder in kept_out.items() if not is_folder):
            if is_json(path):
                self.jsons[os.path.dirname(path)].append(path)
            elif icloud.is_table(path):
                self.tables[os.path.dirname(path)].append(path)

    def parts_of(self, folder: str) -> dict[str, list[str]]:
        """That folder of a Takeout in the parts where it is excluded as a whole, each with the names in it."""
        return self._parts.get(takeout_folders.place_of(folder), {})

    def files_in_parts_of(self, folder: str) -> dict[str, list[str]]:
        return {
            part: [os.path.join(part, name) for name in names if may_have_sidecars(name)]
            for part, names in self.parts_of(folder).items()
        }

    def jsons_of(self, folders: Sequence[str]) -> list[str]:
        """`folders` are one folder in the parts that are shown. Those in its excluded parts count too."""
        jsons = [path for folder in folders for path in self.jsons.get(folder, ())]
        for part, names in self.parts_of(folders[0]).items():
            jsons += (os.path.join(part, name) for name in names if is_json(name))
        return jsons

    def in_icloud_export_of(self, folder: str) -> dict[str, Listing]:
        """The folders of that export that are excluded, by themselves or with any folder above them."""
        if not self._folders:
            return {}
        export = icloud.export_of(folder)
        if export not in self._in_icloud:
            folders = [each for top in self._folders for each in _folders_of_export(top, export)]
            self._in_icloud[export] = {each: _listing_of(each) for each in folders}
        return self._in_icloud[export]

    @cached_property
    def clips(self) -> set[str]:
        """What the videos of all excluded pictures would be called."""
        return {clip for name in self._all_names() for clip in clip_names(key_of(name))}

    @cached_property
    def _parts(self) -> dict[tuple[str, str], dict[str, list[str]]]:
        if not self._folders:
            return {}
        found = takeout_folders.parts_within(self._folders, filter(takeout_folders.in_takeout, self._walked))
        return {place: {part: _names_in(part) for part in parts} for place, parts in found.items()}


def _folders_of_export(top: str, export: str) -> Iterator[str]:
    """At or below `top`. Only the folders on the way to a part of that export are listed."""
    if icloud.export_of(top) == export:
        yield top
    elif PurePath(export).is_relative_to(icloud.in_any_part(top)):
        for folder in filter(os.path.isdir, (os.path.join(top, name) for name in _names_in(top))):
            yield from _folders_of_export(folder, export)


def _listing_of(folder: str) -> Listing:
    paths = [os.path.join(folder, name) for name in _names_in(folder)]
    return Listing(list(filter(may_have_sidecars, paths)), {}, list(filter(icloud.is_table, paths)))


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []
