"""Groups of files with the same bytes. Such files are one image."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pibe_mcp.catalog.visible import Visible
from pibe_mcp.exchange.manifest import Original
from pibe_mcp.pictures.names import VIDEO_NAME, key_of, stem_of
from pibe_mcp.service.viewing.lookalikes import whereabouts
from pibe_mcp.service.viewing.lookalikes.beside import Beside
from pibe_mcp.service.viewing.lookalikes.groups import Group, Member, file_mark, first_merit
from pibe_mcp.service.viewing.lookalikes.whereabouts import Whereabouts

BESIDE_ITS_JPEG = "it is a RAW beside its JPEG"
BESIDE_ITS_PICTURE = "it is a video beside a picture of its name, and may be its moving part"
HAS_A_RAW = "it has a RAW"
LINKED = "it has several names, which are hard links, so removing one frees nothing"
# As file managers and people name a copy, or the folder that they put it in. It only ranks files with the same bytes.
_COPY_WORDS = re.compile(r"(?<![^\W\d_])(?:[ck][oó]p(?:y|ie[ns]?|ia|i)|back ?ups?|duplicates?)(?![^\W\d_])|\(\d\d?\)")


class Copy(NamedTuple):
    file: Original
    raw: bool
    # Names with one identity are one file.
    identity: object
    # Why it must stay, whatever other copies there are.
    kept: str
    whereabouts: Whereabouts
    # The capture time inside its picture.
    shot: str | None


def copies_of(visible: Visible, images: Sequence[int], beside: Beside) -> dict[int, list[Copy]]:
    """The files of each image, with what the disk says of them now."""
    files: dict[int, list[tuple[bool, Original]]] = defaultdict(list)
    for image, raw, path, content, size, mtime in visible.originals(images):
        files[image].append((bool(raw), Original(os.fsdecode(path), content, size, mtime)))
    shots = {image: record.metadata.shot for image, record in visible.records_without_files(list(files)).items()}
    return {image: list(_copies(its_files, shots.get(image), beside)) for image, its_files in files.items()}


def why_kept(copy: Copy, keeper: Copy) -> str:
    """What speaks against removing a file in favour of another, apart from their bytes and their companions."""
    return copy.kept or whereabouts.why_kept(copy.whereabouts, keeper.whereabouts, keeper.shot)


def with_reasons(group: Group, copies: Mapping[int, list[Copy]]) -> Group:
    """The group without the extras that their files' names and folders, or a RAW, speak for."""
    best, *others = group.members
    keeper = next((copy for copy in copies.get(best.image, ()) if copy.file.path == best.path), None)
    if keeper is None or group.kind not in ("exact", "resized"):
        return group
    by_path = {copy.file.path: copy for image in group.images for copy in copies.get(image, ())}

    def reason(member: Member) -> str:
        if group.kind == "exact":
            return why_kept(by_path[member.path], keeper) if member.path in by_path else member.kept
        reasons = [HAS_A_RAW if copy.raw else why_kept(copy, keeper) for copy in copies.get(member.image, ())]
        return next(filter(None, [member.kept, *reasons]), "")

    return replace(group, members=[best, *(member._replace(kept=reason(member)) for member in others)])


def _copies(files: list[tuple[bool, Original]], shot: str | None, beside: Beside) -> Iterator[Copy]:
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
            if VIDEO_NAME.search(file.path) and beside.has_a_picture(file.path):
                kept = BESIDE_ITS_PICTURE
        if file.path in twins:
            kept = BESIDE_ITS_JPEG
        yield Copy(file, raw, identity, kept, beside.whereabouts(file.path), shot)


def _beside_a_jpeg(files: list[tuple[bool, Original]]) -> set[str]:
    """The RAWs in a JPEG's folder or one below it. Where one has the JPEG's own name, the others are mere copies."""
    raws, twins = defaultdict(list), set()
    for path in (file.path for raw, file in files if raw):
        for folder in {os.path.dirname(path), os.path.dirname(os.path.dirname(path))}:
            raws[folder].append(path)
    stems = {stem_of(key_of(file.path)) for raw, file in files if not raw}
    for folder in {os.path.dirname(file.path) for raw, file in files if not raw}:
        near = raws[folder]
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
    where = copy.whereabouts
    return {
        "it is in no trash or temporary folder": -len(where.dooms),
        "it lies beside its picture": copy.kept in (BESIDE_ITS_JPEG, BESIDE_ITS_PICTURE),
        "it has the most sidecars and companions": companions,
        "its name and its folder say the most": len(where.facts) + (where.date is not None and not copy.shot),
        "it has hard links": copy.kept == LINKED,
        "it is not named as a copy": -len(_COPY_WORDS.findall(key_of(path))),
        "it has the plainest name": -len(os.path.basename(path)),
        "it is the oldest": -copy.file.mtime,
        "it has the shortest path": -len(path),
    }
