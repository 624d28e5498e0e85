"""Noting where excluded things are, with enough to know them under another name. Nothing in them is opened."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import PurePath

from pibe_mcp.arrays import evenly
from pibe_mcp.pictures import ignore
from pibe_mcp.pictures.ignore import Rule
from pibe_mcp.pictures.names import SIDECAR_ENDINGS
from pibe_mcp.pictures.walk import KeptOut, Walk, files_in
from pibe_mcp.privacy.register import Landmark, Sample, overlaps

COUNTED, SAMPLED = 500, 16
_WILDCARD = re.compile(r"[*?\[]")


def files_at(path: str, most: int | None) -> list[Sample]:
    """Without sidecars, which a walk does not list among the files that these are compared with."""
    depth = path.count(os.sep)
    files = (each for each in files_in(path) if not each[0].lower().endswith(SIDECAR_ENDINGS))
    return [
        Sample(
            file.count(os.sep) - depth, status.st_size, status.st_mtime_ns, zlib.crc32(os.fsencode(file[len(path) :]))
        )
        for file, status in islice(files, most)
    ]


def inode_of(path: str) -> int | None:
    try:
        return os.lstat(path).st_ino
    except OSError:
        return None


def share_a_file(first: Sequence[Sample], second: Sequence[Sample]) -> bool:
    return not {sample.stamp for sample in first}.isdisjoint(sample.stamp for sample in second)


def _worth_noting(entry: KeptOut, rule: Rule) -> Iterator[tuple[str, bool, str]]:
    """Paths, whether each is a folder, and the pattern that applies from it, or "" if all of it is kept out.

    A rule such as "2020/Private/*" stops matching when Private is renamed, so that folder is noted, with "/*".
    """
    text = rule.text.replace("\\", "/") if "\\" in rule.text and not _WILDCARD.search(rule.text) else rule.text
    if entry.is_folder or not _WILDCARD.search(text):
        yield entry.path, entry.is_folder, ""
    parts = text.removeprefix(".").strip("/").split("/") if text.startswith("./") else text.strip("/").split("/")
    if "/" not in text.rstrip("/"):
        literal, rest = [], text
    else:
        literal = list(takewhile(lambda part: not _WILDCARD.search(part), parts[:-1]))
        rest = "/" + "/".join(parts[len(literal) :]) + ("/" if text.endswith("/") else "")
        if entry.is_folder and not _WILDCARD.search(rest):
            return
    # An ignore file goes along with its own folder.
    if literal or not rule.source:
        depth = rule.base.rstrip("/").count("/") + len(literal)
        yield "/".join(PurePath(entry.path).as_posix().split("/")[: depth + 1]).replace("/", os.sep), True, rest


def noted(found: Walk, known: Sequence[Landmark]) -> list[Landmark]:
    """The known landmarks, brought up to date with what a walk kept out."""
    wanted = {
        (path, rest): (is_folder, entry.by.text, entry.by.source)
        for entry in found.kept_out
        if isinstance(entry.by, Rule)
        for path, is_folder, rest in _worth_noting(entry, entry.by)
    }
    in_sight = set(found.files.values()) if wanted else set()
    earlier = {(landmark.path, landmark.rest): landmark for landmark in known}
    fresh = {}
    for (path, rest), (is_folder, rule, source) in wanted.items():
        if (inode := inode_of(path)) is not None:
            files = files_at(path, COUNTED)
            samples = [files[at] for at in evenly(len(files), SAMPLED)]
            is_backup = not rest and any(sample.stamp in in_sight for sample in samples)
            landmark = Landmark(path, rest, is_folder, inode, rule, source, len(files), samples, is_backup)
            if old := earlier.get((path, rest)):
                landmark = replace(landmark, is_backup=is_backup or old.is_backup, absorbed=old.absorbed)
                if old.followed:
                    landmark = replace(landmark, rule=old.rule, source=old.source, followed=True)
            fresh[path, rest] = landmark
    stamps = {(landmark.rest, sample.stamp) for landmark in fresh.values() for sample in landmark.samples}

    def is_replaced(old: Landmark) -> bool:
        """By a fresh note of the same thing, under its old path or, once it has left that, under another."""
        if (same := fresh.get((old.path, old.rest))) and (same.inode == old.inode or not old.samples):
            return True
        return inode_of(old.path) != old.inode and any((old.rest, sample.stamp) in stamps for sample in old.samples)

    kept = [old for old in known if not is_replaced(old) and in_force(old, found)]
    return sorted([*kept, *fresh.values()], key=lambda landmark: (landmark.path, landmark.rest))


def in_force(landmark: Landmark, found: Walk) -> bool:
    """Whether its rule still holds, as far as this walk can tell. Lifting a given rule removes its landmarks."""
    if landmark.followed or landmark.rest or not overlaps(landmark.path, found.roots):
        return has_its_line(landmark)
    return found.rules.against(landmark.path, landmark.is_folder) is not None


def has_its_line(landmark: Landmark) -> bool:
    """An ignore file that can't be read, or that went away with its whole folder, has lifted nothing."""
    try:
        if not landmark.source or not os.listdir(os.path.dirname(landmark.source)):
            return True
        return os.path.lexists(landmark.source) and landmark.rule in map(str.strip, ignore.lines_of(landmark.source))
    except (OSError, ValueError):
        return True
