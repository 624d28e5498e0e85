"""What lies beside an export's pictures: the files that travel with each, and those that only seem to be its own.

The catalog knows what the last scan matched. The folders are listed as well, for what an editor has written since and
for the kinds of file that no scan reads.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from pibe_mcp.catalog.companions import all_companions
from pibe_mcp.collection.collection import Collection
from pibe_mcp.exchange.manifest import ExportedImage
from pibe_mcp.pictures.names import (
    CLIP_ENDINGS,
    PICTURE_NAME,
    SIDECAR_ENDINGS,
    VIDEO_NAME,
    key_of,
    may_have_sidecars,
    numbered_after,
    stem_of,
)
from pibe_mcp.pictures.sidecars import capture_one
from pibe_mcp.pictures.sidecars.private import PrivateNames
from pibe_mcp.service.exchanging.facts import CHUNK

SHARED = "it is a list that other pictures share"
UNMATCHED = "it has a picture's name, but no scan found it to be that picture's"
# The edits of RawTherapee, ART, DxO, ON1, RapidRAW and Camera Raw, and a camera's voice memo and thumbnail.
_UNREAD = (".pp3", ".arp", ".dop", ".on1", ".rrdata", ".acr", ".wav", ".thm")


def attach(collection: Collection, items: Sequence[ExportedImage]) -> None:
    """Fills in their `companions` and `strays`. An excluded file, or what may be its, is in neither."""
    visible, shows = collection.visible, collection.guard.shows
    folders, walk = _Folders(shows), cache(collection.guard.walk)
    for start in range(0, len(items), CHUNK):
        some = items[start : start + CHUNK]
        images = [item.number for item in some]
        matched, with_lists = visible.companions(images), all_companions(visible, images)
        for item in some:
            companions: dict[str, tuple[str, ...]] = {}
            strays: dict[str, str] = {}
            for file in (*item.files, *item.raws):
                own = [companion.path for companion in matched.get(file.path, ())]
                others = dict.fromkeys(with_lists.get(file.path, ()), SHARED)
                for path, is_its_own in folders.named_after(file.path, own):
                    # Its picture may be in another part of a Takeout, which only a walk can tell.
                    if path not in own and _is_json(path) and walk().sidecars.is_private(path):
                        continue
                    if is_its_own:
                        own.append(path)
                    elif path not in own and visible.image_at(path) is None and not visible.is_live_clip(path):
                        others.setdefault(path, UNMATCHED)
                if own or others:
                    companions[file.path] = tuple(filter(shows, dict.fromkeys(own)))
                    strays |= {path: why for path, why in others.items() if path not in own and shows(path)}
            item.companions, item.strays = companions, strays


def _is_json(name: str) -> bool:
    return name.lower().endswith(".json")


class _Folder(NamedTuple):
    by_subject: dict[str, list[str]]
    picture_stems: set[str]


class _Folders:
    """Each is listed once. Its files other than pictures are kept under the name that they seem to speak of."""

    def __init__(self, shows: Callable[[str], bool]) -> None:
        self._shows = shows
        self._listed: dict[str, _Folder] = {}

    def named_after(self, picture: str, matched: Sequence[str]) -> list[tuple[str, bool]]:
        """Each such file, and whether its name leaves no doubt. A Live Photo's video may have files of its own."""
        folder, name = os.path.split(picture)
        if folder not in self._listed:
            self._listed[folder] = self._list(folder)
        files, picture_stems = self._listed[folder]
        if not files:
            return []
        clips = (os.path.basename(path) for path in matched if path.lower().endswith(CLIP_ENDINGS))
        by_name = [path for each in (name, *clips) for path in files.get(key_of(each), ())]
        stem = stem_of(key_of(name))
        by_stem = [path for path in files.get(stem, ()) if path != picture]
        # A video leaves the edits and the voice memo to a picture of its name.
        own = (".thm",) if VIDEO_NAME.search(name) and stem in picture_stems else (".aae", *_UNREAD)
        return [
            *((path, path.lower().endswith((*SIDECAR_ENDINGS, *_UNREAD))) for path in by_name),
            *((path, path.lower().endswith(own)) for path in by_stem),
        ]

    def _list(self, folder: str) -> _Folder:
        entries = {}
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if not (others := {name: entry for name, entry in entries.items() if not PICTURE_NAME.search(name)}):
            return _Folder({}, set())
        kept_out = {name for name, entry in entries.items() if may_have_sidecars(name) and not self._shows(entry.path)}
        private = PrivateNames(kept_out, entries.keys() - kept_out)
        shown = {name: entry for name, entry in others.items() if _is_json(name) or not private.may_own(name)}
        files = _by_subject(shown)
        for picture, edits in capture_one.edits_in(folder).items():
            if not private.may_own(picture):
                files.setdefault(picture, []).extend(edits)
        return _Folder(files, {stem_of(key_of(name)) for name in entries.keys() - others.keys()})


def _by_subject(entries: dict[str, os.DirEntry[str]]) -> dict[str, list[str]]:
    files = defaultdict(list)
    for name, entry in sorted(entries.items()):
        if entry.is_file(follow_symlinks=False):
            key = key_of(name)
            subject = numbered_after(key)
            if subject and not os.path.lexists(stem_of(entry.path)):
                files[subject].append(entry.path)
            else:
                files[stem_of(key).removesuffix(".supplemental-metadata")].append(entry.path)
    return dict(files)
