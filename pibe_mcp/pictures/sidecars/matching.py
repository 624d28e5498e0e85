"""Which sidecars and companions each file of a walk has.

A rescan should not pay for this. So folders are matched only when asked, and `states` tells which have changed.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b

from pibe_mcp.pictures.metadata import MAX_TEXT, Metadata, plain_text
from pibe_mcp.pictures.names import (
    CLIP_ENDINGS,
    PICTURE_NAME,
    SIDECAR_ENDINGS,
    VIDEO_NAME,
    aae_names,
    clip_names,
    key_of,
    may_have_sidecars,
    stem_of,
)
from pibe_mcp.pictures.sidecars import icloud, takeout_folders
from pibe_mcp.pictures.sidecars.beside import DELETED, Beside, Listed, Listing, State
from pibe_mcp.pictures.sidecars.excluded import Excluded
from pibe_mcp.pictures.sidecars.private import PrivateNames
from pibe_mcp.pictures.sidecars.takeout_names import Match, is_json, match_jsons
from pibe_mcp.pictures.sidecars.takeout_private import privacy_of

# Folders whose sidecars may be each other's: one folder in each part of a Takeout, or all of an iCloud export.
Group = tuple[str, ...]


class Sidecars:
    def __init__(self, listings: Mapping[str, Listing], roots: Sequence[str], kept_out: Excluded) -> None:
        self._walked, self._roots, self._kept_out = listings, roots, kept_out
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
        return self._stamp_of(sidecar) is not None and not self.is_private(sidecar)

    def is_private(self, sidecar: str) -> bool:
        """Whether it may be an excluded file's, though no rule excludes it."""
        folder, name = os.path.split(sidecar)
        return self._stamp_of(sidecar) is not None and name not in self._listings[folder].attached

    def names_in(self, folder: str) -> int:
        """A digest of the names of a folder's sidecars, and of its excluded files, which may own some elsewhere."""
        listing = self._listings.get(folder)
        return _digest("\0".join([*listing.attached, *listing.private]) if listing else "")

    def unclaimed(self, folder: str) -> int:
        """How many of a folder's sidecars belong to no file."""
        self._match(self._groups[folder])
        return self._unclaimed[folder]

    @cached_property
    def states(self) -> dict[str, State]:
        """For the folders whose files may have any. While a folder's state is the same, so are its files' stamps."""
        states: dict[str, State] = {}
        kept_out = _digest("\0".join(self._kept_out.paths))
        for group in set(self._groups.values()):
            listings = [self._walked[folder] for folder in group]
            names = list(map(self.names_in, group))
            # Python hashes integers alike in every process, and far faster than it writes them out.
            contents = [(_digest("\0".join(each.files)), hash(tuple(each.attached.values()))) for each in listings]
            are_roots = [folder in self._roots for folder in group]
            everything = _digest(repr((group, names, contents, are_roots, kept_out)))
            states |= {folder: State(own, everything) for folder, own in zip(group, names, strict=True)}
        return states

    def _stamp_of(self, sidecar: str) -> int | None:
        folder, name = os.path.split(sidecar)
        return self._walked[folder].attached.get(name) if folder in self._walked else None

    @cached_property
    def _listings(self) -> dict[str, Listing]:
        """What may be an excluded file's is attached to nothing, and so is as much out of sight as that file."""
        listings = dict(self._walked)
        for group in set(self._groups.values()):
            has_excluded_part = bool(self._kept_out.parts_of(group[0]))
            if not has_excluded_part and group[0] not in self._private:
                continue
            jsons, excluded = self._jsons(group), {path for folder in group for path in self._excluded(folder)}
            claimed = privacy_of(self._files(group), jsons, excluded, has_excluded_part) if jsons else {}
            for folder in group:
                listings[folder] = self._without_private(folder, claimed)
        return listings

    def _without_private(self, folder: str, claimed: Mapping[str, bool]) -> Listing:
        """`claimed` says of some JSON files whether they are private. For all else, the stem decides."""
        listing, by_stem, shown = self._walked[folder], self._private.get(folder), {}
        for name, stamp in listing.attached.items():
            is_private = claimed.get(os.path.join(folder, name))
            if is_private is None:
                is_private = by_stem is not None and by_stem.may_own(name)
            if not is_private:
                shown[name] = stamp
        return listing._replace(attached=shown)

    def _excluded(self, folder: str) -> list[str]:
        return [os.path.join(folder, name) for name in self._walked[folder].private]

    def _files(self, folders: Iterable[str]) -> dict[str, list[str]]:
        """Shown and excluded alike, so that an exclusion changes nobody's match."""
        return {folder: sorted([*self._walked[folder].files, *self._excluded(folder)]) for folder in folders}

    def _jsons(self, folders: Iterable[str]) -> list[str]:
        """The private ones too."""
        attached = ((folder, name) for folder in folders for name in self._walked[folder].attached)
        return [os.path.join(folder, name) for folder, name in attached if is_json(name)]

    @cached_property
    def _private(self) -> dict[str, PrivateNames]:
        """By folder. An excluded file in another part of its export counts unless the folder has such a picture."""
        found = {}
        for group in set(self._groups.values()):
            in_any_part = [name for folder in group for name in self._walked[folder].private]
            for names in self._kept_out.parts_of(group[0]).values():
                in_any_part += filter(may_have_sidecars, names)
            for folder in group if in_any_part else ():
                shown = list(map(os.path.basename, self._walked[folder].files))
                stems = {stem_of(key_of(name)) for name in shown if PICTURE_NAME.search(name)}
                elsewhere = (name for name in in_any_part if stem_of(key_of(name)) not in stems)
                found[folder] = PrivateNames([*self._walked[folder].private, *elsewhere], shown)
        return found

    @cached_property
    def _groups(self) -> dict[str, Group]:
        groups: dict[str, Group] = {
            folder: (folder,)
            for folder, listing in self._walked.items()
            if listing.attached or folder in self._kept_out.jsons
        }
        parts = defaultdict(list)
        for folder in filter(takeout_folders.in_takeout, self._walked):
            parts[takeout_folders.place_of(folder)].append(folder)
        for folders in (*parts.values(), *self._icloud_exports):
            groups |= dict.fromkeys(folders, tuple(folders))
        return groups

    @cached_property
    def _icloud_exports(self) -> list[list[str]]:
        others = {folder: each for folder, each in self._walked.items() if not takeout_folders.in_takeout(folder)}
        listings = self._with_excluded_tables(others)
        # All that shows an export to be one may be excluded.
        for folder in filter(icloud.may_be_in_an_export, others if self._kept_out.paths else ()):
            listings |= self._kept_out.in_icloud_export_of(folder)
        shown = ([folder for folder in export if folder in others] for export in icloud.exports(listings))
        return list(filter(None, shown))

    def _with_excluded_tables(self, listings: Mapping[str, Listing]) -> dict[str, Listing]:
        excluded = self._kept_out.tables
        return {
            folder: listing._replace(tables=sorted(listing.tables + excluded[folder]))
            if folder in excluded
            else listing
            for folder, listing in listings.items()
        }

    def _in_tables(self, listings: Mapping[str, Listing]) -> tuple[dict[str, Listed], dict[str, str | None]]:
        """By picture, what iCloud's tables say. Of excluded tables, only why they leave it out."""
        files, first = self._files(listings), next(iter(listings))
        shown = {folder: listing._replace(files=files[folder]) for folder, listing in listings.items()}
        is_export = any(first in export for export in self._icloud_exports)
        excluded = self._kept_out.in_icloud_export_of(first) if is_export else {}
        if not is_export or (not excluded and self._kept_out.tables.keys().isdisjoint(listings)):
            return icloud.listed_in(shown), {}
        marking = {
            folder: listing._replace(tables=list(filter(icloud.may_leave_out, listing.tables)))
            for folder, listing in (self._with_excluded_tables(shown) | excluded).items()
        }
        in_any = icloud.listed_in(marking)
        # Excluded pictures stay namesakes, so that their rows go to nobody else.
        shown |= {folder: listing._replace(tables=[]) for folder, listing in excluded.items()}
        return icloud.listed_in(shown), {path: listed.metadata.left_out for path, listed in in_any.items()}

    def _match(self, group: Group) -> dict[str, Beside]:
        if group not in self._matched:
            self._matched[group] = self._match_anew(group)
        return self._matched[group]

    def _match_anew(self, group: Group) -> dict[str, Beside]:
        listings = {folder: self._listings[folder] for folder in group}
        sidecars = [
            os.path.join(folder, name)
            for folder, listing in listings.items()
            for name in listing.attached
            if name.lower().endswith(SIDECAR_ENDINGS)
        ]
        other_parts, excluded_jsons = self._kept_out.files_in_parts_of(group[0]), self._kept_out.jsons_of(group)
        files, jsons = self._files(listings), sorted(self._jsons(listings) + excluded_jsons)
        matches = match_jsons(files | other_parts, jsons) if jsons else {}
        claimed, private = {path for match in matches.values() for path in match.jsons}, set(jsons) - set(sidecars)
        spare = [path for path in jsons if path not in claimed and path not in private]
        in_tables, marks = self._in_tables(listings)
        excluded = {path for folder in listings for path in self._excluded(folder)}.union(*other_parts.values())
        # Other programs' JSON files are named by the stem alone, which leaves a doubt.
        has_takeout_names = any(not match.title or len(listings) > 1 for match in matches.values())
        matched, by_name = {}, self._by_name(listings)
        for folder, listing in listings.items():
            whole_folder = self._listed_folder(folder, spare, has_takeout_names)
            for path in listing.files:
                listed = whole_folder.joined(in_tables[path]) if path in in_tables else whole_folder
                match = matches.get(path, Match(()))
                # An excluded original is not opened to see whether this picture looks like it.
                unread = tuple(json for json in match.jsons if json in private or match.original in excluded)
                beside = by_name[path]._replace(
                    listed=listed, private_jsons=unread, private_mark=marks.get(path), **match._asdict()
                )
                if beside != Beside():
                    matched[path] = beside
                    claimed.update(beside.paths, listed.lists)
        self._unclaimed.update(os.path.dirname(path) for path in sidecars if path not in claimed)
        return matched

    def _by_name(self, listings: dict[str, Listing]) -> dict[str, Beside]:
        """Each file's XMP, AAE and video, and each video's pictures."""
        found = {path: each for folder in listings for path, each in _in_folder(folder, listings[folder]).items()}
        clips = {path: key_of(os.path.basename(path)) for path in found if path.lower().endswith(CLIP_ENDINGS)}
        if len(listings) > 1:
            taken, spare = {clip for beside in found.values() for clip in beside.clips}, defaultdict(list)
            for clip, name in clips.items():
                if clip not in taken and self.in_sight(clip):
                    spare[name].append(clip)
            for path, beside in found.items() if spare else ():
                if not beside.clips:
                    names = clip_names(key_of(os.path.basename(path)))
                    found[path] = beside._replace(clips=tuple(clip for name in names for clip in spare.get(name, ())))
        for path, beside in list(found.items()):
            for clip in filter(found.__contains__, beside.clips):
                found[clip] = found[clip]._replace(stills=(*found[clip].stills, path))
        for clip, name in clips.items():
            private = self._private.get(os.path.dirname(clip))
            found[clip] = found[clip]._replace(
                has_private_still=private is not None and private.may_own(name),
                has_private_namesake=name in self._kept_out.clips,
            )
        return found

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


def _in_folder(folder: str, listing: Listing) -> dict[str, Beside]:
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
        leaves_its_stem = VIDEO_NAME.search(name) and any(map(PICTURE_NAME.search, pictures[stem]))
        found[path] = Beside(
            xmp=attached.get(f"{name}.xmp"),
            stem_xmp=stem_xmp,
            namesakes=(name, *(other for other in pictures[stem] if other != name)) if stem_xmp else (),
            aaes=those(*(() if leaves_its_stem else aae_names(name)), f"{name}.aae"),
            clips=those(*clip_names(name)),
        )
    return found


def _may_own_an_xmp(name: str) -> bool:
    """A video that may be a Live Photo's shares its picture's."""
    return may_have_sidecars(name) and not name.endswith(CLIP_ENDINGS)


def _digest(text: str) -> int:
    """It fits in SQLite's integer."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=7).digest())
