"""The files that one image becomes in a folder of copies. They share a stem, so each is known by its ending."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from pibe_mcp.exchange.destination import AS_SHOT, split_name
from pibe_mcp.exchange.manifest import ExportedImage, Original
from pibe_mcp.pictures.names import CLIP_ENDINGS, RAW_NAME, key_of
from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.sidecars.takeout_json import read_photo

XMP = ".xmp"
_SUPPLEMENT = ".supplemental-metadata"


@dataclass
class Layout:
    stem: str
    # The picture and its RAW, each with its copies.
    pictures: dict[str, tuple[Original, ...]]
    # Several copies of a picture may each have a file for one ending. The first is exported.
    companions: dict[str, list[str]] = field(default_factory=dict)
    # Likewise for the sidecars that PIBE adds to. One without a file is new.
    sidecars: dict[str, list[str]] = field(default_factory=dict)

    @property
    def endings(self) -> list[str]:
        return [*self.pictures, *self.sidecars, *self.companions]

    @property
    def pairs_by_stem(self) -> bool:
        """Whether a stranger with the same stem would be given one of these files, or be taken for its partner."""
        own = tuple(self.pictures)
        return any(not ending.startswith(own) or ending.lower().endswith(CLIP_ENDINGS) for ending in self.endings)


def layout_of(item: ExportedImage) -> Layout:
    """darktable and digiKam look for a.cr2.xmp, and Lightroom for a RAW's a.xmp. Either starts from the other."""
    stem, extension = split_name(item.files[0].path)
    layout = Layout(stem, {extension: item.files})
    if item.raws:
        ending = split_name(item.raws[0].path)[1]
        layout.pictures[f".2{ending}" if ending.lower() == extension.lower() else ending] = item.raws
    for extension, copies in layout.pictures.items():
        found = defaultdict(list)
        for copy in copies:
            for path in item.companions.get(copy.path, ()):
                found[_ending_of(path, copy.path, extension)].append(path)
        by_name, by_stem = found.pop(extension + XMP, []), found.pop(XMP, [])
        layout.sidecars[extension + XMP] = by_name or by_stem[:1]
        if by_stem:
            _add(layout.sidecars, XMP, by_stem)
        elif RAW_NAME.search(extension):
            layout.sidecars.setdefault(XMP, by_name[:1])
        for ending, paths in found.items():
            _add(layout.companions, ending, paths)
    return layout


def _add(files: dict[str, list[str]], ending: str, paths: list[str]) -> None:
    """Endings that differ by case alone are one name on most disks."""
    ending = next((known for known in files if known.lower() == ending.lower()), ending)
    files[ending] = list(dict.fromkeys([*files.get(ending, ()), *paths]))


def _ending_of(path: str, owner: str, extension: str) -> str:
    """What follows the stem in a companion's new name. `extension` is that of its owner's."""
    name, (stem, own_extension), last = os.path.basename(path), split_name(owner), split_name(path)[1]
    key, start = key_of(name), key_of(stem + ".")[:-1]
    rest = name[len(start) - len(key) :] if key.startswith(start) and key != start else ""
    if rest.lower().startswith(f"{own_extension.lower()}."):
        rest = extension + rest[len(own_extension) :]
    match last.lower():
        case ".xmp":
            return rest[: -len(XMP)] + XMP
        case ".aae" if not rest:
            return AS_SHOT + last
        case ".json" if not _keeps_its_form(path, rest, extension):
            return extension + (_SUPPLEMENT if ".supp" in key else "") + ".json"
    return rest or last


def _keeps_its_form(path: str, rest: str, extension: str) -> bool:
    """A Takeout's name that is cut, numbered, another file's or without the extension would not survive a new stem."""
    if rest.lower() == ".json":
        with suppress(Malformed):
            return read_photo(path) is None
        return True
    starts = (extension.lower(), *CLIP_ENDINGS)
    return rest.lower() in (f"{start}{middle}.json" for start in starts for middle in ("", _SUPPLEMENT))
