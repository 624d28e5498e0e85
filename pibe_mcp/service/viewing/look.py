"""`look`: a few images, large, with their details."""

import asyncio

from pibe_mcp import limits
from pibe_mcp.arrays import evenly
from pibe_mcp.catalog.records import Record
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.video import Video
from pibe_mcp.places.gazetteer import Place, place_at
from pibe_mcp.results.looking import ImageDetails, Looked, PlaceDetails, VideoDetails
from pibe_mcp.service.arguments.looking import Look
from pibe_mcp.service.call import Call, View, number_of
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing import legends
from pibe_mcp.sheets.layout import WIDTH, Section, arrange
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.text import counted, printable
from pibe_mcp.tree.texts import caption_of
from pibe_mcp.tree.tree import Tree


async def look(call: Call, args: Look) -> Looked:
    view = await call.view()
    selection = await Refs(call, view.tree).images(args.images)
    if len(selection.singled) > limits.LOOK:
        raise PibeError(
            f"`look` shows at most {limits.LOOK} images.", "Ask for fewer, or see many on a `browse` sheet.", "limit"
        )
    if not len(selection.images):
        raise PibeError("That holds no images.", "Name an image, such as i345.", "bad_argument")
    named = [image for ref in args.images if (image := number_of(ref, "i"))]
    others = selection.images[evenly(len(selection.images), limits.LOOK)].tolist()
    images = list(dict.fromkeys([*named, *others]))[: limits.LOOK]
    return await asyncio.to_thread(_show, call, view, images, len(selection.images), args.coordinates)


def _show(call: Call, view: View, images: list[int], total: int, coordinates: bool) -> Looked:
    records = call.collection.visible.records(images)
    title = counted(total, "image") if total == len(images) else f"{len(images)} of {total:,} images"
    sheet = arrange(title, [Section([Tile(f"i{image}", image) for image in images])], widest=WIDTH)
    meaning = call.collection.meaning
    details = [_details(meaning, view.tree, records[image], coordinates) for image in images if image in records]
    return Looked(**vars(show(call, view, sheet, originals=True)), details=details)


def _details(meaning: Meaning, tree: Tree, record: Record, coordinates: bool) -> ImageDetails:
    metadata, leaf = record.metadata, tree.leaf_of(record.id)
    location = [degrees for degrees in (metadata.latitude, metadata.longitude) if degrees is not None]
    place = place_at(metadata.latitude, metadata.longitude)
    return ImageDetails(
        ref=f"i{record.id}",
        kind=record.kind,
        video=_video(record.video) if record.video else None,
        paths=[printable(path) for path in record.paths],
        guess=meaning.subjects(tree, [record.id]).get(record.id),
        width=record.width,
        height=record.height,
        format=record.format,
        taken=metadata.taken,
        offset=metadata.offset,
        dated_by=metadata.dated_by and metadata.dated_by.value,
        camera=metadata.camera,
        rating=metadata.rating,
        keywords=list(metadata.keywords),
        caption=caption_of(tree, record.id, metadata.caption),
        people=list(metadata.people),
        favourite=metadata.favourite,
        source_albums=list(metadata.albums),
        left_out=metadata.left_out,
        tags=tree.tags_of(record.id),
        missing=record.missing,
        cluster=f"c{leaf}",
        path=legends.path_to(meaning, tree, leaf),
        has_location=bool(location),
        place=_place(place) if place else None,
        location=location if location and coordinates else None,
    )


def _place(place: Place) -> PlaceDetails:
    town, region, country = (area.name if area else None for area in (place.town, place.region, place.country))
    return PlaceDetails(label=place.label, town=town, region=region, country=country)


def _video(video: Video) -> VideoDetails:
    frames = [time / 1_000 for time in video.times]
    return VideoDetails(duration=video.duration / 1_000, codec=video.codec, frames=frames, partial=video.partial)
