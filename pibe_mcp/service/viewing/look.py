"""`look`: a few images, large, with their details."""

import asyncio
from typing import Any

from pibe_mcp import limits
from pibe_mcp.arrays import evenly
from pibe_mcp.catalog.records import Record
from pibe_mcp.errors import PibeError
from pibe_mcp.service.arguments import Look
from pibe_mcp.service.call import Call, View, number_of
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.reply import Reply
from pibe_mcp.service.viewing import legends
from pibe_mcp.sheets.layout import WIDTH, Section, arrange
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.text import counted, joined, listed, printable, quoted


async def look(call: Call, args: Look) -> Reply:
    view = await call.view()
    selection = await Refs(call, view.tree).images(args.images)
    if len(selection.singled) > limits.LOOK:
        raise PibeError(f"`look` shows at most {limits.LOOK} images. Ask for fewer, or see many on a `browse` sheet.")
    if not len(selection.images):
        raise PibeError("That holds no images. Name an image, such as i345.")
    named = [image for ref in args.images if (image := number_of(ref, "i"))]
    others = selection.images[evenly(len(selection.images), limits.LOOK)].tolist()
    images = list(dict.fromkeys([*named, *others]))[: limits.LOOK]
    return await asyncio.to_thread(_show, call, view, images, len(selection.images), args.coordinates)


def _show(call: Call, view: View, images: list[int], total: int, coordinates: bool) -> Reply:
    records = call.collection.visible.records(images)
    title = counted(total, "image") if total == len(images) else f"{len(images)} of {total:,} images"
    sheet = arrange(title, [Section([Tile(f"i{image}", image) for image in images])], widest=WIDTH)
    details = [_details(call, view, records[image], coordinates) for image in images if image in records]
    lines = [
        title,
        *map(_line, details),
        "Next: search like=[REF] finds more; history image=REF says why it is where it is.",
    ]
    return call.show(view, sheet, lines, {"details": details}, originals=True)


def _details(call: Call, view: View, record: Record, coordinates: bool) -> dict[str, Any]:
    metadata, leaf = record.metadata, view.tree.leaf_of(record.id)
    located = metadata.latitude is not None
    return {
        "ref": f"i{record.id}",
        "paths": [printable(path) for path in record.paths],
        "guess": call.collection.meaning.subjects(view.tree, [record.id]).get(record.id),
        "width": record.width,
        "height": record.height,
        "format": record.format,
        "taken": metadata.taken,
        "offset": metadata.offset,
        "camera": metadata.camera,
        "rating": metadata.rating,
        "keywords": list(metadata.keywords),
        "tags": view.tree.tags_of(record.id),
        "missing": record.missing,
        "cluster": f"c{leaf}",
        "where": legends.way_to(call, view.tree, leaf),
        "has_location": located,
        **({"location": [metadata.latitude, metadata.longitude]} if located and coordinates else {}),
    }


def _line(details: dict[str, Any]) -> str:
    location = details.get("location")
    parts = [
        f"{details['ref']} {details['width']}×{details['height']} {details['format']}",
        details["guess"],
        f"taken {details['taken']}{details['offset'] or ''}" if details["taken"] else "date unknown",
        details["camera"] and f"camera {quoted(details['camera'])}",
        details["rating"] is not None and f"rating {details['rating']}",
        details["keywords"] and f"keywords {listed(list(map(quoted, details['keywords'])), 20)}",
        details["tags"] and f"tags {listed(list(map(quoted, details['tags'])), 20)}",
        f"at {location[0]:.5f}, {location[1]:.5f}" if location else details["has_location"] and "has a location",
        f"in {details['where']}",
        ("missing, last at " if details["missing"] else "") + listed(list(map(quoted, details["paths"])), 4),
    ]
    return joined(*parts)
