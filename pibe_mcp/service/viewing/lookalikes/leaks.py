"""The pictures that two folders share, such as a data set's train and val."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import chain, zip_longest
from typing import NamedTuple

from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.conditions import at_or_below
from pibe_mcp.errors import PibeError
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing.lookalikes.finding import Found, find
from pibe_mcp.service.viewing.lookalikes.groups import Group, Member
from pibe_mcp.text import quoted
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# By image, its files in one folder.
Side = dict[int, list[str]]


class Leaks(NamedTuple):
    """Its groups hold only files of the two folders, from each in turn."""

    found: Found
    # For each such file, which folder it is in: 0 or 1.
    sides: dict[str, int]


async def between(call: Call, tree: Tree, folders: Sequence[str], within: Set[int] | None) -> Leaks:
    """A ruling changes nothing here, and hard links count: either way a model would see the picture twice."""
    call.named_files = True
    sides = await asyncio.to_thread(_sides, call.collection.visible, tree, folders, within)
    # A group that leaks has an image on each side, so those of the smaller side lead to all of them.
    found = await find(call, tree, min(sides, key=len).keys())
    copies = {group.images[0]: group.images for group in found.groups if group.kind == "resized"}
    groups = [Group("exact", _files([image], sides), "") for image in sorted(sides[0].keys() & sides[1].keys())]
    for group in found.groups:
        # A version or a frame brings its copies along.
        pictures = [[image] if group.kind == "resized" else copies.get(image, [image]) for image in group.images]
        first, second = ({n for n, images in enumerate(pictures) if any(map(side.get, images))} for side in sides)
        if first and second and len(first | second) > 1:
            groups.append(Group(group.topic, _files(list(chain.from_iterable(pictures)), sides), ""))
    where = {path: place for place, side in enumerate(sides) for paths in side.values() for path in paths}
    leaking = {member.path: where[member.path] for group in groups for member in group.members}
    return Leaks(replace(found, groups=groups), leaking)


def _files(images: list[int], sides: list[Side]) -> list[Member]:
    members = ([Member(image, path, "") for image in images for path in side.get(image, ())] for side in sides)
    return [member for member in chain.from_iterable(zip_longest(*members)) if member]


def _sides(visible: Visible, tree: Tree, folders: Sequence[str], within: Set[int] | None) -> list[Side]:
    tests, sides = list(map(at_or_below, folders)), [defaultdict[int, list[str]](list) for _ in folders]
    verdicts: dict[bytes, list[bool]] = {}
    for image, _, path, *_ in visible.originals(tree.members(ROOT) if within is None else within):
        if (folder := os.path.dirname(path)) not in verdicts:
            verdicts[folder] = [test(os.fsdecode(folder)) for test in tests]
        if all(verdicts[folder]):
            raise PibeError(
                f"{quoted(os.fsdecode(folder), 200)} lies in both of these folders.",
                "Name two folders of which neither is inside the other. A full path names just one.",
                "bad_argument",
            )
        if any(verdicts[folder]):
            sides[verdicts[folder].index(True)][image].append(os.fsdecode(path))
    for folder_name, side in zip(folders, sides, strict=True):
        if not side:
            hint = "Give a scanned folder's name, such as train, or its full path."
            raise PibeError(f"There is no picture in a folder {quoted(folder_name, 80)}.", hint, "not_found")
    return [dict(side) for side in sides]
