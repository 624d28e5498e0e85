"""What the page says about single images: where one was at a moment and why, and the files of duplicates."""

import asyncio
import os

from pydantic import Field

from pibe_mcp import limits
from pibe_mcp.results.page import FileFacts, FilesListed, PhotoStory
from pibe_mcp.service.arguments import Arguments
from pibe_mcp.service.asks import ImageRef, InVersion, as_of
from pibe_mcp.service.auditing.listing import listed_events
from pibe_mcp.service.auditing.provenance import ImageStory
from pibe_mcp.service.call import Call
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.viewing.legends import id_of, path_to
from pibe_mcp.text import printable
from pibe_mcp.tree.texts import caption_of

EVENTS = 20


class StoryWanted(InVersion):
    image: ImageRef


class FilesWanted(Arguments):
    images: list[ImageRef] = Field([], max_length=limits.REFS)


async def story(call: Call, args: StoryWanted) -> PhotoStory:
    view, collection = await call.view(args.at, args.preview), call.collection
    tree, image = view.tree, Refs(call, view.tree).image(args.image)
    then = await call.view_of(view.event) if view.preview else view
    told = await ImageStory.of(past := as_of(call, then), image)
    placing = (await told.provenance()).placed_by
    chosen = told.telling()[:EVENTS]
    events = await listed_events(past, sorted({*chosen, *([id_of(placing.event)] if placing else [])}))
    for event, entry in events.items():
        entry.effects = await told.effects(event)
    records = await asyncio.to_thread(collection.visible.records_without_files, [image])
    return PhotoStory(
        path=await asyncio.to_thread(path_to, collection.meaning, tree, tree.leaf_of(image)),
        tags=tree.tags_of(image),
        caption=caption_of(tree, image, records[image].metadata.caption if records else None),
        placed_by=placing.event if placing else None,
        moved_by_preview=tree.album_of(tree.leaf_of(image)) != then.tree.album_of(then.tree.leaf_of(image)),
        events=list(events.values()),
    )


async def files(call: Call, args: FilesWanted) -> FilesListed:
    def listed() -> list[FileFacts]:
        visible, images = call.collection.visible, list(map(id_of, args.images))
        records = visible.records_without_files(images)
        return [
            FileFacts(path=printable(os.fsdecode(path)), size=size, taken=records[image].metadata.taken)
            for image, _, path, _, size, _ in visible.originals(images)
            if image in records and call.head.tree.holds(image)
        ]

    return FilesListed(files=await asyncio.to_thread(listed))
