"""Which sidecars and companions each file of a walk has.

A rescan should not pay for this. So folders are matched only when asked, and `states` tells which have changed.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import blake2b

from pibe_mcp.pictures.metadata import MAX_TEXT, Metadata, plain_text
from pibe_mcp.pictures.names import (
    ARTWORK_NAME,
    CLIP_ENDINGS,
    PICTURE_NAME,
    SIDECAR_ENDINGS,
    VIDEO_NAME,
    key_of,
    stem_of,
)
from pibe_mcp.pictures.sidecars import icloud, takeout_folders
from pibe_mcp.pictures.sidecars.beside import DELETED, Beside, Listed, Listing, State
from pibe_mcp.pictures.sidecars.takeout_names import Match, match_jsons

# Folders whose sidecars may be each other's: one folder in each part of a Takeout, or all of an iCloud export.
Group = tuple[str, ...]


class Sidecars:
    def __init__(self, listings: Mapping[str, Listing], roots: Sequence[str]) -> None:
        self._listings, self._roots = listings, roots
        self._matched: dict[Group, dict[str, Beside]] = {}
        self._unclaimed: Counter[str] = Counter()

    def of(self, path: str) -> Beside | None:
        group = self._groups.get(os.path.dirname(path))
        return self._match(group).get(path) if group else None

    def stamp(self, path: str) -> int:
        """A number that changes with anything that a file's sidecars may say. 0 if it has none."""
        if (beside := self.of(path)) is None:
            return 0
        return _digest(repr((beside, [self._stamp_of(each) for each in beside.paths]))) or 1

    def in_sight(self, sidecar: str) -> bool:
        return self._stamp_of(sidecar) is not None

    def names_in(self, folder: str) -> int:
        """A digest of the names of a folder's sidecars."""
        return _digest("\0".join(self._listings[folder].attached) if folder in self._listings else "")

    def unclaimed(self, folder: str) -> int:
        """How many of a folder's sidecars belong to no file."""
        self._match(self._groups[folder])
        return self._unclaimed[folder]

    @cached_property
    def states(self) -> dict[str, State]:
        """For the folders whose files may have any. While a folder's state is the same, so are its files' stamps."""
        states: dict[str, State] = {}
        for group in set(self._groups.values()):
            listings = [self._listings[folder] for folder in group]
            names = list(map(self.names_in, group))
            # Python hashes integers alike in every process, and far faster than it writes them out.
            contents = [(_digest("\0".join(each.files)), hash(tuple(each.attached.values()))) for each in listings]
            everything = _digest(repr((group, names, contents, [folder in self._roots for folder in group])))
            states |= {folder: State(own, everything) for folder, own in zip(group, names, strict=True)}
        return states

    def _stamp_of(self, sidecar: str) -> int | None:
        folder, name = os.path.split(sidecar)
        return self._listings[folder].attached.get(name) if folder in self._listings else None

    @cached_property
    def _groups(self) -> dict[str, Group]:
        groups: dict[str, Group] = {folder: (folder,) for folder, listing in self._listings.items() if listing.attached}
        parts = defaultdict(list)
        for folder in filter(takeout_folders.in_takeout, self._listings):
            parent, name = os.path.split(key_of(folder))
            parts[os.path.basename(parent), name].append(folder)
        for folders in (*parts.values(), *self._icloud_exports):
            groups |= dict.fromkeys(folders, tuple(folders))
        return groups

    @cached_property
    def _icloud_exports(self) -> list[list[str]]:
        others = {folder: each for folder, each in self._listings.items() if not takeout_folders.in_takeout(folder)}
        return icloud.exports(others)

    def _match(self, group: Group) -> dict[str, Beside]:
        if group not in self._matched:
            self._matched[group] = self._match_anew({folder: self._listings[folder] for folder in group})
        return self._matched[group]

    def _match_anew(self, listings: dict[str, Listing]) -> dict[str, Beside]:
        sidecars = [
            os.path.join(folder, name)
            for folder, listing in listings.items()
            for name in listing.attached
            if name.lower().endswith(SIDECAR_ENDINGS)
        ]
        jsons = [path for path in sidecars if path.lower().endswith(".json")]
        matches = match_jsons({folder: listing.files for folder, listing in listings.items()}, jsons) if jsons else {}
        claimed = {path for match in matches.values() for path in match.jsons}
        spare, in_tables = [path for path in jsons if path not in claimed], icloud.listed_in(listings)
        # Other programs' JSON files are named by the stem alone, which leaves a doubt.
        has_takeout_names = any(not match.title or len(listings) > 1 for match in matches.values())
        matched = {}
        for folder, listing in listings.items():
            whole_folder = self._listed_folder(folder, spare, has_takeout_names)
            for path, beside in _by_name(folder, listing).items():
                listed = whole_folder.joined(in_tables[path]) if path in in_tables else whole_folder
                beside = beside._replace(listed=listed, **matches.get(path, Match(()))._asdict())
                if beside != Beside():
                    matched[path] = beside
                    claimed.update(beside.paths, listed.lists)
        self._unclaimed.update(os.path.dirname(path) for path in sidecars if path not in claimed)
        return matched

    def _listed_folder(self, folder: str, spare: list[str], has_takeout_names: bool) -> Listed:
        """What holds for every picture in a folder. A trash that the user named to be scanned is not left out."""
        in_takeout, is_root = takeout_folders.in_takeout(folder), folder in self._roots
        if icloud.SHARED_ALBUM_FILE in self._listings[folder].attached:
            title = plain_text(os.path.basename(folder))[:MAX_TEXT]
            return Listed(Metadata(albums=(title,)), (os.path.join(folder, icloud.SHARED_ALBUM_FILE),))
        if icloud.is_deleted_folder(folder) and any(folder in export for export in self._icloud_exports):
            return Listed(Metadata(left_out=None if is_root else DELETED))
        if in_takeout or has_takeout_names:
            own_first = sorted(spare, key=lambda path: os.path.dirname(path) != folder)
            if album := takeout_folders.album_file(own_first):
                return album
        if in_takeout and (reason := takeout_folders.left_out(folder)):
            return Listed(Metadata(left_out=None if is_root else reason))
        return Listed(takeout_folders.album_by_name(folder)) if in_takeout and has_takeout_names else Listed()


def _by_name(folder: str, listing: Listing) -> dict[str, Beside]:
    """Each file's XMP, AAE and video."""
    attached = {key_of(name): os.path.join(folder, name) for name in listing.attached}
    names = {path: key_of(os.path.basename(path)) for path in listing.files}
    whole_names, pictures = set(names.values()), defaultdict(list)
    for name in filter(_may_own_an_xmp, names.values()):
        pictures[stem_of(name)].append(name)

    def those(*wanted: str) -> tuple[str, ...]:
        return tuple(attached[name] for name in dict.fromkeys(wanted) if name in attached)

    found = {}
    for path, name in names.items():
        stem = stem_of(name)
        # a.jpg.xmp is a.jpg's, and not a.jpg.webp's.
        stem_xmp = attached.get(f"{stem}.xmp") if stem not in whole_names else None
        found[path] = Beside(
            xmp=attached.get(f"{name}.xmp"),
            stem_xmp=stem_xmp,
            namesakes=(name, *(other for other in pictures[stem] if other != name)) if stem_xmp else (),
            # Apple marks the settings that a photo was taken with by an O.
            aaes=those(f"{stem}.aae", f"{stem}o.aae", f"{stem.replace('img_', 'img_o', 1)}.aae", f"{name}.aae"),
            clips=those(*_clip_names(name)),
        )
    for path, beside in list(found.items()):
        for clip in filter(found.__contains__, beside.clips):
            found[clip] = found[clip]._replace(stills=(*found[clip].stills, path))
    for clip in those(*(clip for name in listing.private for clip in _clip_names(key_of(name)))):
        if clip in found:
            found[clip] = found[clip]._replace(has_private_still=True)
    return found


def _may_own_an_xmp(name: str) -> bool:
    """A video that may be a Live Photo's shares its picture's."""
    is_film = VIDEO_NAME.search(name) and not name.endswith(CLIP_ENDINGS)
    return bool(PICTURE_NAME.search(name) or ARTWORK_NAME.search(name) or is_film)


def _clip_names(name: str) -> list[str]:
    """What a picture's video may be called. A Takeout has that of PXL_1.MP.jpg as PXL_1.MP."""
    if not PICTURE_NAME.search(name):
        return []
    stem = stem_of(name)
    names = [*(stem + ending for ending in CLIP_ENDINGS), f"{stem}_hevc.mov"]
    return [*names, stem] if stem.endswith(CLIP_ENDINGS) else names


def _digest(text: str) -> int:
    """It fits in SQLite's integer."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=7).digest())
