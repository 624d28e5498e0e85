"""Finding a landmark again after it, or a folder above it, was renamed or moved."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from pibe_mcp.pictures.walk import Walk
from pibe_mcp.privacy.landmarks import COUNTED, files_at, in_force, inode_of, share_a_file
from pibe_mcp.privacy.register import Landmark, overlaps

PathsByStamp = Mapping[tuple[int, int], list[str]]


@dataclass(frozen=True)
class Move:
    """A rename keeps the inode, which can make it `certain`. A move to another disk looks the same as a copy."""

    landmark: Landmark
    to: str
    certain: bool


def moves(found: Walk, landmarks: Sequence[Landmark]) -> list[Move]:
    """The landmarks that are gone from their paths, and that the walk saw elsewhere."""
    lost = [each for each in landmarks if inode_of(each.path) != each.inode and in_force(each, found)]
    if not lost:
        return []
    wanted, paths = {sample.stamp for each in lost for sample in each.samples}, defaultdict(list)
    for path, stamp in found.files.items():
        if stamp in wanted:
            paths[stamp].append(path)
    above = {str(parent) for root in found.roots for parent in PurePath(root).parents}
    folders = {inode: path for path, inode in found.inodes.items()} | {inode_of(path): path for path in above}
    result = []
    for landmark in lost:
        if not landmark.is_folder:
            result += _renamed_files(landmark, paths)
        # Some drives number every file 0.
        elif landmark.inode and (move := _by_inode(landmark, folders.get(landmark.inode), found.roots)):
            result.append(move)
        elif not landmark.rest and not landmark.is_backup:
            result += _by_files(landmark, paths, found.roots)
    # An ignore file that moved along still does its work, and removing its line must go on lifting it.
    return [move for move in result if not _moved_with_its_file(move)]


def _moved_with_its_file(move: Move) -> bool:
    return bool(move.landmark.rest and move.landmark.source and not os.path.lexists(move.landmark.source))


def _renamed_files(landmark: Landmark, paths: PathsByStamp) -> list[Move]:
    """One that is in another folder was taken out on purpose, or went along with a folder that has its own landmark."""
    folder = os.path.dirname(landmark.path)
    same = [path for sample in landmark.samples for path in paths.get(sample.stamp, ())]
    return [Move(landmark, p, True) for p in same if os.path.dirname(p) == folder and inode_of(p) == landmark.inode]


def _by_inode(landmark: Landmark, folder: str | None, roots: Sequence[str]) -> Move | None:
    """A deleted folder's inode is soon used again, so something else must agree too."""
    if folder is None:
        return None
    files, near = files_at(folder, None), overlaps(landmark.path, roots)
    same_names = not {file.name for file in files}.isdisjoint(sample.name for sample in landmark.samples)
    same_name = os.path.basename(folder) == os.path.basename(landmark.path)
    if share_a_file(landmark.samples, files) or (near and same_name) or (near and same_names and landmark.rest):
        return Move(landmark, folder, certain=True)
    if not landmark.rest and ((same_names and (near or same_name)) or (near and not landmark.samples)):
        return Move(landmark, folder, certain=False)
    return None


def _by_files(landmark: Landmark, paths: PathsByStamp, roots: Sequence[str]) -> Iterator[Move]:
    votes: Counter[str] = Counter()
    for sample in landmark.samples:
        with suppress(IndexError):
            votes.update({str(PurePath(path).parents[sample.depth - 1]) for path in paths.get(sample.stamp, ())})
    for folder, number in votes.items():
        related = overlaps(landmark.path, roots) or os.path.basename(folder) == os.path.basename(landmark.path)
        # Files that were merged into a much larger folder were taken out on purpose.
        if related and 2 * number > len(landmark.samples) and len(files_at(folder, COUNTED)) <= 2 * landmark.count:
            yield Move(landmark, folder, certain=False)
