"""Exports a folder tree of copies or symbolic links, with their sidecars and companions."""

import errno
import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from pibe_mcp.exchange import sidecar
from pibe_mcp.exchange.destination import Names, file_name
from pibe_mcp.exchange.layout import XMP, layout_of
from pibe_mcp.exchange.manifest import MISSING, ExportedImage, ItemProgress, Original, Written
from pibe_mcp.exchange.sources import Sources, Unusable
from pibe_mcp.pictures.metadata import MAX_XMP_BYTES
from pibe_mcp.pictures.names import CLIP_ENDINGS
from pibe_mcp.pictures.opening import Malformed

OUTRANKED = "it differs from that of another copy of the picture, which was exported"


def write(
    items: Sequence[ExportedImage], destination: Path, sources: Sources, *, links: bool, progress: ItemProgress
) -> Written:
    """Creates `destination` and fills it. A file that is gone, unreadable or changed costs only itself."""
    destination.mkdir()
    folder, count = _Folder(destination, sources, links), 0
    for done, (item, prefix) in enumerate(zip(items, _prefixes(items), strict=True), 1):
        try:
            count += folder.export(item, prefix)
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            folder.left_out.append((item.id, "its albums' names make too long a path"))
        progress(done, len(items))
    # What is a stranger to one picture may have gone with another.
    stayed = {path: reason for path, reason in folder.stayed.items() if path not in folder.carried}
    return Written(count, list(dict.fromkeys(folder.left_out)), stayed)


def _prefixes(items: Sequence[ExportedImage]) -> list[str]:
    """Numbers of one width, so that the names sort in the order. Items that have no place in it are counted on."""
    last = max((item.position or 0 for item in items), default=0)
    if not last:
        return [""] * len(items)
    following = itertools.count(last + 1)
    numbers = [item.position or next(following) for item in items]
    width = max(2, len(str(max(numbers))))
    return [f"{number:0{width}} " for number in numbers]


def is_linked(ending: str) -> bool:
    """In a folder of links. Editors write to the small companions, which would change the originals."""
    return ending.lower().endswith(CLIP_ENDINGS)


class _Folder:
    def __init__(self, destination: Path, sources: Sources, links: bool) -> None:
        self._names, self._sources, self._links = Names(destination), sources, links
        self.left_out: list[tuple[str, str]] = []
        self.stayed: dict[str, str] = {}
        self.carried: set[str] = set()

    def export(self, item: ExportedImage, prefix: str) -> bool:
        """Places a picture, its RAW and their companions under one stem. Returns whether either is there."""
        if not item.files:
            self.left_out.append((item.id, MISSING))
            return False
        layout, folder = layout_of(item), self._names.folder(item.folders)
        alone = layout.pairs_by_stem or item.kind == "video"
        stem = self._names.stem(folder, prefix + layout.stem, layout.endings, alone=alone)
        targets = {ending: os.path.join(folder, file_name(stem, ending)) for ending in layout.endings}
        failed = []
        for ending, copies in layout.pictures.items():
            try:
                self._sources.first(copies, partial(self._place, targets[ending]))
            except Unusable as error:
                failed.append(ending + XMP)
                self.left_out.append((item.id, f"its {ending} file: {error}" if item.raws else str(error)))
        if len(failed) == len(layout.pictures):
            return False
        for ending, paths in layout.companions.items():
            place = self._link_companion if self._links and is_linked(ending) else self._copy_companion
            self._carry(paths, partial(place, targets[ending]))
        for ending, paths in layout.sidecars.items():
            target = targets[ending]
            if not self._carry(paths, partial(self._add_to_sidecar, item, target)) and ending not in failed:
                _create(target, [sidecar.packet(item)])
        self.stayed |= item.strays
        return True

    def _place(self, target: str, original: Original) -> None:
        if self._links:
            self._sources.check(original)
            os.symlink(original.path, target)
        else:
            # The bytes that are checked are the bytes that are written, whatever happens to the original meanwhile.
            _create(target, self._sources.chunks(original), times_of=original.path)

    def _carry(self, paths: list[str], place: Callable[[str], None]) -> bool:
        """Places the first that can be read. The others stay behind, unless they are the same."""
        placed = None
        for path in paths:
            try:
                if placed is None:
                    place(path)
                    placed = path
                elif not self._sources.are_equal(placed, path):
                    raise Unusable(OUTRANKED)
                self.carried.add(path)
            except Unusable as error:
                self.stayed[path] = error.args[0]
        return placed is not None

    def _copy_companion(self, target: str, path: str) -> None:
        _create(target, self._sources.read(path), times_of=path)

    def _link_companion(self, target: str, path: str) -> None:
        self._sources.start_of(path, 1)
        os.symlink(path, target)

    def _add_to_sidecar(self, item: ExportedImage, target: str, path: str) -> None:
        existing = self._sources.start_of(path, MAX_XMP_BYTES + 1)
        try:
            if len(existing) > MAX_XMP_BYTES:
                raise Malformed("is too large to add to")
            _create(target, [sidecar.packet(item, existing if existing.strip() else None)])
        except Malformed as error:
            self._copy_companion(target, path)
            self.left_out.append((item.id, f"its albums, tags and caption: {error.reason}, and was copied as it is"))


def _create(target: str, chunks: Iterable[bytes], *, times_of: str | None = None) -> None:
    try:
        with open(target, "xb") as file:
            file.writelines(chunks)
    except Unusable:
        os.unlink(target)
        raise
    if times_of:
        with suppress(FileNotFoundError):
            times = os.stat(times_of)
            os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))
