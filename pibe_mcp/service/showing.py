"""Sheets and the trail: recording and drawing one, and finding it again by its ref."""

from dataclasses import replace

import numpy as np
from pydantic import TypeAdapter

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.errors import PibeError
from pibe_mcp.log.trail import Trail
from pibe_mcp.results.sheets import Shown, ShownTile
from pibe_mcp.service.call import Call, View, number_of
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.text import quoted

SHEET = TypeAdapter(Sheet)


def show(call: Call, view: View, sheet: Sheet, *, images: Ids | None = None, originals: bool = False) -> Shown:
    """`images` is a search's ranking, or all that a filtered sheet stands for."""
    sheet = replace(sheet, head=view.event, preview=view.preview)
    stored = None if images is None else images.astype("<u4").tobytes()
    ref = f"s{call.collection.trail.add_sheet(SHEET.dump_json(sheet, exclude_defaults=True).decode(), stored)}"
    jpeg = None if call.caller.canvas else call.collection.painter.paint(sheet, ref, originals=originals)
    tiles = list(map(shown_tile, sheet.tiles))
    _add_kinds(call.collection.visible, sheet.tiles, tiles)
    return Shown(sheet=ref, title=sheet.title, size=(sheet.width, sheet.height), tiles=tiles, jpeg=jpeg)


def _add_kinds(visible: Visible, tiles: list[Tile], shown: list[ShownTile]) -> None:
    kinds = visible.kinds(tile.image for tile in tiles if not tile.is_cluster)
    videos = visible.videos(image for image, kind in kinds.items() if kind == "video")
    for tile, facts in zip(tiles, shown, strict=True):
        if not tile.is_cluster:
            facts.kind = kinds.get(tile.image)
            if video := videos.get(tile.image):
                facts.duration, facts.at = video.duration / 1_000, None if tile.at is None else tile.at / 1_000


def shown_tile(tile: Tile) -> ShownTile:
    return ShownTile(
        ref=tile.ref,
        image=f"i{tile.image}" if tile.image else None,
        count=tile.count,
        name=tile.name,
        box=tile.box,
        members=[f"i{member}" for member in tile.members] or None,
        guess=tile.guess,
        note=tile.note or None,
        mark=tile.mark or None,
        section=tile.section or None,
        rank=tile.rank,
        to=f"c{tile.to}" if tile.to else None,
    )


def recall(trail: Trail, ref: str) -> tuple[Sheet, Ids | None]:
    """A sheet, and the images that were stored with it."""
    if (handle := number_of(ref, "s")) is None or not (found := trail.sheet(handle)):
        raise PibeError(
            f"There is no sheet {quoted(ref, 60)}, or it has expired.",
            "Browse or search again, and use the new sheet's ref.",
            "not_found",
        )
    sheet, images = found
    return SHEET.validate_json(sheet), None if images is None else np.frombuffer(images, "<u4").astype(np.int64)
