"""Sheets of groups and the trail. s7.2 is the second group of s7.

Names come from files, which may be excluded later. So the trail keeps them apart from the sheet, and can erase them.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.log.trail import Trail
from pibe_mcp.results.sheets import Shown
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.showing import SHEET, recall, shown_tile
from pibe_mcp.sheets.sheet import Sheet

# The number under which the trail keeps a sheet's title, and the images that its groups were drawn from.
WHOLE = 0


def show_groups(call: Call, view: View, sheet: Sheet, groups: Sequence[Ids], around: Ids) -> Shown:
    """The tiles are in the order of `groups`, and are numbered from 1."""
    call.named_files = True
    names = [sheet.title, *(tile.name or "" for tile in sheet.tiles)]
    tiles = [replace(tile, name=None) for tile in sheet.tiles]
    sheet = replace(sheet, title="Groups", tiles=tiles, head=view.event, preview=view.preview)
    kept = list(zip(names, map(_packed, [around, *groups]), strict=True))
    handle = call.collection.trail.add_sheet(SHEET.dump_json(sheet, exclude_defaults=True).decode(), None, kept)
    ref, sheet = f"s{handle}", _labelled(sheet, handle, dict(enumerate(names)))
    jpeg = None if call.caller.canvas else call.collection.painter.paint(sheet, ref)
    shown = list(map(shown_tile, sheet.tiles))
    return Shown(sheet=ref, title=sheet.title, size=(sheet.width, sheet.height), tiles=shown, jpeg=jpeg)


def as_seen(collection: Collection, handle: int) -> Sheet:
    """Any sheet, to be drawn again. While something is hidden and not yet erased, its groups have no names."""
    sheet, _ = recall(collection.trail, f"s{handle}")
    names = {} if collection.guard.sight.has_unerased else collection.trail.group_names(handle)
    return _labelled(sheet, handle, names)


def images_of(trail: Trail, handle: int, numbers: Sequence[int]) -> list[Ids]:
    """The images that each of these groups had, sorted."""
    stored = trail.group_images(handle, numbers)
    return [np.frombuffer(zlib.decompress(images), "<u4").cumsum(dtype=np.int64) for images in stored]


def _packed(images: Ids) -> bytes:
    """The steps between sorted ids take little room. Plain ids of a few large sheets would crowd out the trail."""
    return zlib.compress(np.diff(np.sort(images), prepend=0).astype("<u4").tobytes(), 1)


def _labelled(sheet: Sheet, handle: int, names: dict[int, str]) -> Sheet:
    tiles = [
        replace(tile, ref=f"s{handle}.{tile.group}", name=names.get(tile.group)) if tile.is_group else tile
        for tile in sheet.tiles
    ]
    return replace(sheet, title=names.get(WHOLE, sheet.title), tiles=tiles)
