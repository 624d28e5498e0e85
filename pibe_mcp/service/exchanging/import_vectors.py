"""`pibe import vectors`: an engineer's own vectors as the descriptor."""

import asyncio
from pathlib import Path

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.vectors_in import read_vectors
from pibe_mcp.results.exchanging import VectorsImported
from pibe_mcp.scanning.method import switch_to_imported
from pibe_mcp.service.call import Call
from pibe_mcp.service.exchanging.written_paths import images_at
from pibe_mcp.text import counted, listed, printable, quoted


async def import_vectors(call: Call, matrix: Path, paths: Path) -> VectorsImported:
    """The switch is one rebuild event."""
    collection = call.collection
    collection.check_writable()
    vectors, names = await asyncio.to_thread(read_vectors, matrix, paths)
    async with collection.scanner.turn(call.progress):
        images = await asyncio.to_thread(_images_of_rows, call, paths, names)
        await switch_to_imported(collection, call.author, printable(matrix.name), images, vectors, call.progress)
    return VectorsImported(event=f"e{collection.timeline.head.seq}", count=len(images), dimensions=vectors.shape[1])


def _images_of_rows(call: Call, paths: Path, names: list[str]) -> Ids:
    """Every image needs a row, unless its file is gone."""
    visible = call.collection.visible
    images = as_ids(images_at(call, paths, {f"row {row}": name for row, name in enumerate(names)}))
    if len(lacking := np.setdiff1d(visible.missing(False), images)):
        examples = [quoted(record.paths[0], 120) for record in visible.records(lacking[:3]).values()]
        raise PibeError(
            f"{paths} leaves out {counted(len(lacking), 'image')} of this collection, such as {listed(examples)}. "
            "Nothing was imported.",
            "Give every image a row, or keep those out with --exclude.",
            "bad_file",
        )
    return images
