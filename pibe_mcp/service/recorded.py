"""A session as it was recorded, less what has been excluded since. The storyboard and the page's player show this."""

import asyncio
from dataclasses import dataclass, replace

import numpy as np

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Header
from pibe_mcp.log.trail import Entry
from pibe_mcp.service.call import Call
from pibe_mcp.service.groups import as_seen, images_of
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.text import listed, quoted


@dataclass(frozen=True)
class Recording:
    """The trail forgets old calls, so a session may have only its events left."""

    who: str
    calls: list[Entry]
    events: list[Header]


async def recording(call: Call, session: str) -> Recording:
    collection = call.collection
    calls = await asyncio.to_thread(collection.trail.calls, session)
    if collection.guard.sight.has_unerased:
        calls = [_erased(entry) if entry.names_files else entry for entry in calls]
    events = await call.log.of_session(session)
    names = {identity: name for identity, name, _ in await asyncio.to_thread(collection.trail.sessions)}
    if not calls and not events:
        known = listed([f"{identity} ({quoted(name, 40)})" for identity, name in names.items()], 10)
        raise PibeError(
            f"There is no session {quoted(session, 60)}.", f"The latest are: {known or 'none'}.", "not_found"
        )
    return Recording(names.get(session, events[0].author.name if events else ""), calls, events)


def _erased(entry: Entry) -> Entry:
    """As the next scan will leave it. Until then the trail may name what is now excluded."""
    return entry._replace(arguments="{}", result="", sheet=None if entry.tool == "preview" else entry.sheet)


def sheet_of(collection: Collection, entry: Entry) -> Sheet | None:
    """None if the call showed no sheet, or the trail no longer has it."""
    if not entry.sheet or not collection.trail.sheet(entry.sheet):
        return None
    sheet = as_seen(collection, entry.sheet)
    pictured = [image for tile in sheet.tiles for image in (tile.image, *tile.members)]
    hidden = set(np.intersect1d(pictured, collection.guard.sight.images).tolist())
    tiles = [_recounted(collection, entry.sheet, tile) for tile in sheet.tiles]
    return replace(sheet, tiles=[left for tile in tiles if (left := _without(tile, hidden))])


def _recounted(collection: Collection, sheet: int, tile: Tile) -> Tile:
    hidden = collection.guard.sight.images
    if not tile.is_group or not len(hidden):
        return tile
    gone = sum(int(np.isin(images, hidden).sum()) for images in images_of(collection.trail, sheet, [tile.group]))
    return replace(tile, count=tile.count - gone)


def _without(tile: Tile, hidden: set[int]) -> Tile | None:
    if hidden.isdisjoint((tile.image, *tile.members)):
        return tile
    shown = [image for image in (tile.image, *tile.members) if image not in hidden]
    if not shown or not tile.is_cluster:
        return None
    # The guess may be of what the hidden pictures show.
    return replace(tile, image=shown[0], members=tuple(shown[1:]), arrivals=0, guess=None)
