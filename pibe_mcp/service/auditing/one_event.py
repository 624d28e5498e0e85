"""`history` with `event`: all that one event did, a page at a time."""

import asyncio

from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.results.auditing import EventOpened, ImageGroup
from pibe_mcp.service.auditing.listing import listed_events
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.wording import Tally
from pibe_mcp.service.viewing import differences, tiling
from pibe_mcp.service.viewing.rows import ImageRow, Page, Row, image_groups, in_pages, in_rows
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT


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
        albums, texts, groups = Page.of(rows)
        return EventOpened(
            opened=entry,
            cluster=None if top == ROOT else f"c{top}",
            tally=tally.words(),
            albums=albums,
            texts=texts,
            groups=groups,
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
    groups = list(image_groups(change))
    if before[ROOT].digest != after[ROOT].digest:
        members = after.members()
        groups.append(ImageRow(ImageGroup(what="added"), members[~before.present(members)]))
    rest = in_rows(groups, within)
    together = in_pages(first + rest) or [[]]
    return together if len(together) == 1 else in_pages(first) + in_pages(rest)
