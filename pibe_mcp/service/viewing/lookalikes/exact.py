"""Groups of files with the same bytes. Such files are one image."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pibe_mcp.catalog.visible import Visible
from pibe_mcp.exchange.manifest import Original
from pibe_mcp.pictures.names import key_of, stem_of
from pibe_mcp.service.viewing.lookalikes.beside import Beside
from pibe_mcp.service.viewing.lookalikes.groups import Group, Member, file_mark, first_merit

BESIDE_ITS_JPEG = "it is a RAW beside its JPEG"
LINKED = "it has several names, which are hard links, so removing one frees nothing"


class Copy(NamedTuple):
    file: Original
    raw: bool
    # Names with one identity are one file.
    identity: object
    # Why it must stay, whatever other copies there are.
    kept: str


def copies_of(visible: Visible, images: Sequence[int]) -> dict[int, list[Copy]]:
    """The files of each image, with what the disk says of them now."""
    files: dict[int, list[tuple[bool, Original]]] = defaultdict(list)
    for image, raw, path, content, size, mtime in visible.originals(images):
        files[image].append((bool(raw), Original(os.fsdecode(path), content, size, mtime)))
    return {image: list(_copies(its_files)) for image, its_files in files.items()}


def _copies(files: list[tuple[bool, Original]]) -> Iterator[Copy]:
    twins = _beside_a_jpeg(files)
    for raw, file in files:
        identity: object = file.path
        kept = ""
        with suppress(OSError):
            status = os.lstat(file.path)
            # Some network drives give every file the inode 0.
            if status.st_ino:
                identity = status.st_dev, status.st_ino
            if status.st_nlink > 1:
                kept = LINKED
        if file.path in twins:
            kept = BESIDE_ITS_JPEG
        yield Copy(file, raw, identity, kept)


def _beside_a_jpeg(files: list[tuple[bool, Original]]) -> set[str]:
    """The RAWs in a JPEG's folder or one below it. Where one has the JPEG's own name, the others are mere copies."""
    raws, twins = [file.path for raw, file in files if raw], set()
    stems = {stem_of(key_of(file.path)) for raw, file in files if not raw}
    for folder in {os.path.dirname(file.path) for raw, file in files if not raw}:
        near = [path for path in raws if folder in (os.path.dirname(path), os.path.dirname(os.path.dirname(path)))]
        twins.update([path for path in near if stem_of(key_of(path)) in stems] or near)
    return twins


def groups_of(image: int, copies: list[Copy], roots: Sequence[str], beside: Beside) -> Iterator[Group]:
    """One for the picture and one for its RAW, where the image has them. A group may have a single member."""
    for raw, content in sorted({(copy.raw, copy.file.hash) for copy in copies}):
        same = [copy for copy in copies if copy.file.hash == content]
        merits = {copy: _merits(copy, beside) for copy in same}
        files: dict[object, Copy] = {}
        for copy in sorted(same, key=lambda copy: tuple(merits[copy].values()), reverse=True):
            files.setdefault(copy.identity, copy)
        ranked = list(files.values())
        members = [Member(image, copy.file.path, file_mark(copy.file.path, roots), copy.kept) for copy in ranked]
        reason = f"the same bytes; {first_merit([merits[copy] for copy in ranked], 'it comes first by name')}"
        yield Group("raw" if raw else "exact", members, reason)


def _merits(copy: Copy, beside: Beside) -> dict[str, int]:
    path, companions = copy.file.path, 0
    with suppress(OSError):
        companions = len(beside.companions(path))
    return {
        "it lies beside its JPEG": copy.kept == BESIDE_ITS_JPEG,
        "it has the most sidecars and companions": companions,
        "it has hard links": copy.kept == LINKED,
        "it has the plainest name": -len(os.path.basename(path)),
        "it is the oldest": -copy.file.mtime,
        "it has the shortest path": -len(path),
    }
