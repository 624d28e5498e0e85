"""`history` with `event`: all that one event did, a page at a time."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.results.auditing import AlbumChange, EventOpened, ImageGroup, TextChange
from pibe_mcp.service.auditing import differences
from pibe_mcp.service.auditing.listing import listed_events
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.wording import Tally
from pibe_mcp.service.viewing import tiling
from pibe_mcp.service.viewing.legends import named
from pibe_mcp.tree import filing
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT

ROWS = 40
ROW_IMAGES = 20


class ImageRow(NamedTuple):
    """A group that lacks its refs, which are made only for the page that is shown."""

    group: ImageGroup
    images: Ids


Row: TypeAlias = AlbumChange | TextChange | ImageRow


async def open_event(call: Call, event: int, top: int, page: int) -> EventOpened:
    """Only what lies at or below the cluster `top`."""
    if not event:
        raise PibeError("e0 is the empty collection, and no event.", "`history` lists the events.", "not_found")
    after, before = await call.collection.tree_at(event), await call.collection.tree_at(event - 1)
    moved = as_ids((await call.collection.store.intents([event]))[event].moved)
    (entry,) = (await listed_events(call, [event])).values()

    def opened() -> EventOpened:
        change = Change.between(before, after, moved[before.present(moved) & after.present(moved)].tolist())
        pages, tally = _pages(change, top), Tally()
        tally.add(change)
        (rows,) = pages[tiling.paged(len(pages), 1, page)[0]]
        groups = [row for row in rows if isinstance(row, ImageRow)]
        return EventOpened(
            opened=entry,
            cluster=None if top == ROOT else f"c{top}",
            tally=tally.words(),
            albums=[row for row in rows if isinstance(row, AlbumChange)],
            texts=[row for row in rows if isinstance(row, TextChange)],
            groups=[replace(group, images=[f"i{image}" for image in images.tolist()]) for group, images in groups],
            page=page,
            pages=len(pages),
        )

    return await asyncio.to_thread(opened)


def _pages(change: Change, top: int) -> list[list[Row]]:
    """Unless all fits on one page, the images start on a page of their own, so that the first stays lean."""
    before, after = change.before, change.after
    albums = differences.album_changes(before, after, differences.albums_in(before, after, top), change.refiled.images)
    first: list[Row] = [*albums, *differences.text_changes(before, after, top)]
    within = None if top == ROOT else differences.images_in(before, after, top)
    rest: list[Row] = []
    for group, images in _groups(change):
        shown = np.sort(images) if within is None else np.intersect1d(images, within)
        rest += [ImageRow(group, shown[start : start + ROW_IMAGES]) for start in range(0, len(shown), ROW_IMAGES)]
    if len(first) + len(rest) <= ROWS:
        return [first + rest]
    return [rows[start : start + ROWS] for rows in (first, rest) for start in range(0, len(rows), ROWS)]


def _groups(change: Change) -> Iterator[ImageRow]:
    before, after = change.before, change.after
    moved = np.union1d(change.refiled.images, as_ids(change.moved))
    was, became = before.albums_of(moved), after.albums_of(moved)
    order = np.lexsort((was, became))
    starts = np.flatnonzero(np.diff(was[order], prepend=-1) | np.diff(became[order], prepend=-1))
    for rows in np.split(order, starts)[1:]:
        source, target = int(was[rows[0]]), int(became[rows[0]])
        group = ImageGroup(what="moved")
        group.former_album = None if source == ROOT else named(before, source)
        group.album = None if target == ROOT else named(after, target)
        yield ImageRow(group, moved[rows])
    for tag, images in change.inverse.untagged.items():
        yield ImageRow(ImageGroup(what="tagged", tag=tag), as_ids(images))
    for tag, images in change.inverse.tagged.items():
        yield ImageRow(ImageGroup(what="untagged", tag=tag), as_ids(images))
    noted = [(kind, key) for kind, key in change.annotated() if after.annotations.get(kind, key)]
    yield ImageRow(ImageGroup(what="confirmed"), as_ids(int(k[1:]) for kind, k in noted if kind == filing.CONFIRMED))
    yield ImageRow(ImageGroup(what="held"), as_ids(int(k[1:]) for kind, k in noted if kind == filing.UNSURE))
    if before[ROOT].digest != after[ROOT].digest:
        members = after.members()
        yield ImageRow(ImageGroup(what="added"), members[~before.present(members)])
