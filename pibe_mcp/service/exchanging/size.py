"""How much an export would write, without opening a picture."""

import asyncio
import math
import os
from contextlib import suppress
from dataclasses import replace

from pibe_mcp.arrays import in_chunks
from pibe_mcp.collection.collection import Collection
from pibe_mcp.exchange import gallery
from pibe_mcp.exchange.copies import is_linked
from pibe_mcp.exchange.layout import layout_of
from pibe_mcp.exchange.manifest import ExportedImage
from pibe_mcp.results.exchanging import ExportSize
from pibe_mcp.service.arguments.exchanging import Export
from pibe_mcp.service.call import Call
from pibe_mcp.service.exchanging.attached import attach
from pibe_mcp.service.exchanging.export import SUFFIXES, prepared
from pibe_mcp.service.exchanging.facts import CHUNK
from pibe_mcp.service.exchanging.items import Selection, items_of

# With more images than this, an even sample of them stands for the sidecars and companions of all.
SAMPLE = 1_000
# Typical bytes: what PIBE writes into a sidecar, and what a text has for an image.
_SIDECAR = 1_000
_ROW = {"csv": 220, "json": 380}


async def export_size(call: Call, args: Export) -> ExportSize:
    """It refuses what `export` would, apart from the destination."""
    exporting = await prepared(call, args)
    selection, at = exporting.selection, f"e{exporting.view.event}"
    if args.format in SUFFIXES:
        files, size = 1, _ROW[args.format] * len(selection.images) if args.format in _ROW else None
    else:
        files, size = await asyncio.to_thread(_of_folder, call.collection, selection, args.format)
    return ExportSize(at=at, in_order_of=selection.tag, images=len(selection.images), files=files, bytes=size)


def _of_folder(collection: Collection, selection: Selection, format: str) -> tuple[int, int]:
    step = max(1, math.ceil(len(selection.images) / SAMPLE))
    sample = list(items_of(collection, replace(selection, images=selection.images[::step])))
    scale = len(selection.images) / max(1, len(sample))
    if format == "gallery":
        return gallery.estimate(sample, scale)
    attach(collection, sample)
    beside = [size for item in sample if item.files for size in _sizes_beside(item, links=format == "links")]
    # One video can outweigh a thousand photos, so the originals are all counted.
    count, size = 0, 0
    for images in in_chunks(selection.images, CHUNK):
        originals = collection.visible.originals(images)
        sizes = {(image, raw): length for image, raw, _, _, length, _ in originals}
        count, size = count + len(sizes), size + sum(sizes.values())
    return count + round(len(beside) * scale), (0 if format == "links" else size) + round(sum(beside) * scale)


def _sizes_beside(item: ExportedImage, *, links: bool) -> list[int]:
    layout = layout_of(item)
    companions = [0 if links and is_linked(ending) else _size(paths) for ending, paths in layout.companions.items()]
    return companions + [_SIDECAR + _size(paths) for paths in layout.sidecars.values()]


def _size(paths: list[str]) -> int:
    for path in paths:
        with suppress(OSError):
            return os.lstat(path).st_size
    return 0
