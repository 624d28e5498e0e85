"""Comparing what is on disk with the catalog, without opening a file."""

import os
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from itertools import islice

from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.details import Matched
from pibe_mcp.catalog.files import LEFT_OUT, LIVE, OF_A_PRIVATE_PICTURE, File
from pibe_mcp.pictures.walk import Walk


@dataclass
class Survey:
    new: list[str]
    changed: list[str]
    # Files that were missing and are back as they were; files that are not there now, or still not.
    returned: list[str]
    gone: list[str]
    still_gone: list[str]


def survey(catalog: Catalog, found: Walk) -> Survey:
    result = Survey([], [path for path in catalog.files.due() if path in found.files], [], [], [])
    unknown = dict(found.files)
    for paths, rows in catalog.files.stamps():
        for path, (_, size, mtime, missing) in zip(paths, rows, strict=True):
            if (stamp := unknown.pop(path, None)) is None:
                (result.still_gone if missing else result.gone).append(path)
            elif stamp != (size, mtime):
                result.changed.append(path)
            elif missing:
                result.returned.append(path)
    result.new = list(unknown)
    return result


def note_presence(catalog: Catalog, changes: Survey) -> None:
    if changes.gone or changes.returned:
        with catalog.transaction():
            catalog.files.mark_gone(changes.gone)
            if changes.gone:
                catalog.scan_state.update(compared_until=0)
            due = set(changes.changed)
            changes.changed += [
                path for path in changes.returned if path not in due and not catalog.files.mark_back(path)
            ]
            catalog.analyses.files_changed(catalog.files.shared_images(changes.returned))


def note_sidecars(catalog: Catalog, found: Walk, changes: Survey) -> int:
    """Have files whose sidecars changed described again. Returns how many sidecars belong to no file."""
    known, states = catalog.details.matched(), found.sidecars.states
    matched = {folder: old for folder, old in (known or {}).items() if old.state == states.get(folder)}
    stale = found.listings.keys() if known is None else (states.keys() | known.keys()) - matched.keys()
    if stale:
        matched |= {
            folder: Matched(states[folder], found.sidecars.unclaimed(folder)) for folder in stale & states.keys()
        }
        files = (file for folder in stale for file in catalog.files.in_folder(folder) if file.path in found.files)
        altered = [
            file._replace(sidecar=now) for file in files if (now := found.sidecars.stamp(file.path)) != file.sidecar
        ]
        again = {file.path for file in altered if file.kind == LEFT_OUT}
        with catalog.transaction():
            for file in altered:
                catalog.files.save(file._replace(due=0) if file.path in again else file)
            catalog.analyses.files_changed([file.image for file in altered if file.image])
            catalog.details.note_matched(matched)
            _judge_again(catalog, altered, changes)
        changes.changed += again
    if clips := {clip for beside in filter(None, map(found.sidecars.of, changes.changed)) for clip in beside.clips}:
        with catalog.transaction():
            _judge_again(catalog, list(filter(None, map(catalog.files.at, clips))), changes)
    return sum(folder.unclaimed for folder in matched.values())


def _judge_again(catalog: Catalog, files: list[File], changes: Survey) -> None:
    """Live Photos' videos may be items now. They count as new, so that a picture that only moved is found first."""
    for file in files:
        if file.kind == LIVE and file.reason != OF_A_PRIVATE_PICTURE:
            catalog.files.save(file._replace(due=0))
            changes.new.append(file.path)


def withhold_clips(catalog: Catalog, private: Set[str]) -> None:
    """Note which videos are these pictures', before that is erased. Else they would pass for videos without one."""
    clips = [each.path for _, each in catalog.details.companions() if each.kind == "video" and each.owner in private]
    with catalog.transaction():
        for file in filter(None, map(catalog.files.at, clips)):
            if file.kind == LIVE and file.reason != OF_A_PRIVATE_PICTURE:
                catalog.files.save(file._replace(reason=OF_A_PRIVATE_PICTURE))


def drop_old_paths(catalog: Catalog, found: Walk, changes: Survey) -> None:
    """Forget where a moved file used to be. A copy on a drive that is unplugged is remembered."""
    if old := [path for path in (*changes.gone, *changes.still_gone) if not path.startswith(found.rules.away)]:
        with catalog.transaction():
            renamed = _renamed_folders(
                catalog, [path for path in changes.gone if not path.startswith(found.rules.away)]
            )
            catalog.analyses.files_changed(catalog.files.shared_images(old))
            catalog.files.drop_if_found_elsewhere(old)
            # A missing photo goes along with its folder, so that excluding the folder by its new name covers it.
            for path in old:
                folder, name = os.path.split(path)
                if folder in renamed:
                    catalog.files.move_if_free(path, os.path.join(renamed[folder], name))


def _renamed_folders(catalog: Catalog, gone: list[str]) -> dict[str, str]:
    """The folders that are no more, and whose files all turned up, under their names, in one other folder."""
    vanished = {folder for folder in set(map(os.path.dirname, gone)) if not os.path.isdir(folder)}
    old = [file for path in gone if os.path.dirname(path) in vanished and (file := catalog.files.at(path))]
    now = defaultdict(set)
    for file in catalog.files.of({file.image for file in old if file.image}):
        if not file.missing:
            now[file.image, os.path.basename(file.path)].add(os.path.dirname(file.path))
    new = defaultdict(list)
    for file in old:
        if folders := now[file.image, os.path.basename(file.path)]:
            new[os.path.dirname(file.path)].append(folders)
    return {folder: only for folder, each in new.items() if (only := _only_in_all(each))}


def _only_in_all(sets: list[set[str]]) -> str | None:
    """It stops at the second, since thousands of folders may each hold a copy of one file."""
    shared = list(islice((one for one in min(sets, key=len) if all(one in each for each in sets)), 2))
    return shared[0] if len(shared) == 1 else None
