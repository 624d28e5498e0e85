"""Following what is excluded when it, or a folder above it, is renamed. Nothing in it is opened."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

from pibe_mcp.arrays import evenly
from pibe_mcp.pictures.ignore import Rule
from pibe_mcp.pictures.walk import Walk, files_in
from pibe_mcp.privacy.register import Landmark, overlaps

COUNTED, MARKS = 500, 16


@dataclass(frozen=True)
class Move:
    """A rename keeps the inode, which makes it `certain`. A move to another disk looks the same as a copy."""

    place: Landmark
    to: str
    certain: bool


def _stamps(path: str, most: int | None) -> list[tuple[int, int, int]]:
    """The depth, size and time of the files at or below a path."""
    depth = path.count(os.sep)
    return [(file.count(os.sep) - depth, s.st_size, s.st_mtime_ns) for file, s in islice(files_in(path), most)]


def _inode(path: str) -> int | None:
    try:
        return os.lstat(path).st_ino
    except OSError:
        return None


def places_of(found: Walk, known: Sequence[Landmark]) -> list[Landmark]:
    """The known places, brought up to date with what a walk kept out."""
    entries = [
        (path, is_folder, rule)
        for path, is_folder, rule in found.kept_out
        if isinstance(rule, Rule) and (is_folder or not rule.goes_by_ending)
    ]
    in_sight = set(found.files.values()) if entries else set()
    followed = {place.path: place for place in known if place.followed}
    fresh: dict[str, Landmark] = {}
    for path, is_folder, rule in entries:
        stamps, earlier = _stamps(path, COUNTED), followed.get(path)
        marks = [[*stamps[at], int(stamps[at][1:] in in_sight)] for at in evenly(len(stamps), MARKS)]
        origin = (earlier.rule, earlier.source) if earlier else (rule.text, rule.source)
        if (inode := _inode(path)) is not None:
            fresh[path] = Landmark(path, is_folder, inode, *origin, len(stamps), marks, earlier is not None)
    inodes = {place.inode: place for place in fresh.values()}

    def is_outdated(place: Landmark) -> bool:
        if same := fresh.get(place.path):
            return same.inode == place.inode or not place.marks or _share_a_file(same, place)
        if (same := inodes.get(place.inode)) and _share_a_file(same, place):
            return True
        return overlaps(place.path, found.roots) and not _still_excluded(found, place)

    return sorted([*(p for p in known if not is_outdated(p)), *fresh.values()], key=lambda place: place.path)


def _share_a_file(first: Landmark, second: Landmark) -> bool:
    return not {tuple(mark[:3]) for mark in first.marks}.isdisjoint(tuple(mark[:3]) for mark in second.marks)


def _still_excluded(found: Walk, place: Landmark) -> bool:
    """An ignore file that went away with its whole folder has lifted nothing."""
    if place.followed or found.rules.against(place.path, place.is_folder):
        return True
    return bool(place.source) and not os.path.isdir(os.path.dirname(place.source))


def moves(found: Walk, places: Sequence[Landmark]) -> list[Move]:
    """The places that are gone from their paths, and that the walk saw elsewhere."""
    lost = [place for place in places if _inode(place.path) != place.inode]
    # What lies beside the roots was lifted only if its own rules say so, and this walk does not have those.
    lost = [place for place in lost if not overlaps(place.path, found.roots) or _still_excluded(found, place)]
    if not lost:
        return []
    wanted = {(size, mtime) for place in lost for _, size, mtime, _ in place.marks}
    paths_by_stamp: dict[tuple[int, int], list[str]] = {}
    for path, stamp in found.files.items():
        if stamp in wanted:
            paths_by_stamp.setdefault(stamp, []).append(path)
    above = {str(parent) for root in found.roots for parent in PurePath(root).parents}
    folders = {inode: path for path, inode in found.inodes.items()} | {_inode(path): path for path in above}
    return [
        move
        for place in lost
        for move in (
            _folder_moves(place, folders.get(place.inode), paths_by_stamp, found.roots)
            if place.is_folder
            else _file_moves(place, paths_by_stamp, found.roots)
        )
    ]


def _folder_moves(
    place: Landmark, same_inode: str | None, paths_by_stamp: dict[tuple[int, int], list[str]], roots: Sequence[str]
) -> Iterator[Move]:
    # Inodes are used again, and some drives have none, so a folder must also hold one of the same files.
    if place.inode and same_inode and {tuple(mark[:3]) for mark in place.marks}.intersection(_stamps(same_inode, None)):
        yield Move(place, same_inode, certain=True)
        return
    if not overlaps(place.path, roots):
        return
    if place.inode and same_inode and not place.marks:
        old, new = os.path.split(place.path), os.path.split(same_inode)
        if old[0] == new[0] or old[1] == new[1]:
            yield Move(place, same_inode, certain=False)
    telling = [(depth, (size, mtime)) for depth, size, mtime, copied in place.marks if not copied]
    votes: Counter[str] = Counter()
    for depth, stamp in telling:
        with suppress(IndexError):
            votes.update({str(PurePath(path).parents[depth - 1]) for path in paths_by_stamp.get(stamp, ())})
    for folder, number in votes.items():
        # Files that were merged into a much larger folder were taken out on purpose.
        if 2 * number > len(telling) and len(_stamps(folder, COUNTED)) <= 2 * place.count:
            yield Move(place, folder, certain=False)


def _file_moves(
    place: Landmark, paths_by_stamp: dict[tuple[int, int], list[str]], roots: Sequence[str]
) -> Iterator[Move]:
    folder = os.path.dirname(place.path)
    for _, size, mtime, copied in place.marks:
        for path in paths_by_stamp.get((size, mtime), ()):
            # A file that left a folder which is still there was taken out on purpose.
            if os.path.dirname(path) == folder or not os.path.isdir(folder):
                if place.inode and _inode(path) == place.inode:
                    yield Move(place, path, certain=True)
                elif not copied and overlaps(place.path, roots):
                    yield Move(place, path, certain=False)
