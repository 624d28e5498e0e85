"""Videos for the page: their frames, and the file that a browser may play."""

import asyncio
import base64
import os
import stat

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.results.film import Film, FilmFrame
from pibe_mcp.service.arguments import Arguments
from pibe_mcp.service.asks import ImageRef
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing.legends import id_of


class FilmWanted(Arguments):
    image: ImageRef


async def film(call: Call, args: FilmWanted) -> Film:
    def read() -> Film:
        pictures, image = call.collection.pictures, id_of(args.image)
        if not (video := pictures.videos([image]).get(image)):
            return Film(is_video=False, frames=[])
        jpegs = pictures.frames(image, video.times)
        frames = [FilmFrame(seconds=time / 1_000, jpeg=base64.b64encode(jpeg).decode()) for time, jpeg in jpegs.items()]
        return Film(is_video=True, frames=frames)

    return await asyncio.to_thread(read)


async def playable(collection: Collection, image: int) -> tuple[str, os.stat_result]:
    """A visible video's file, with its status. This is no ask, since no original may leave through MCP."""
    head = await collection.current(needs_vectors=False)

    def find() -> tuple[str, os.stat_result]:
        if not (head.tree.holds(image) and collection.visible.videos([image])):
            raise PibeError(f"There is no video i{image}.", "Take one from a current view.", "not_found")
        for _, _, path, _, size, mtime in collection.visible.originals([image]):
            try:
                status = os.lstat(path)
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode) and (status.st_size, status.st_mtime_ns) == (size, mtime):
                return os.fsdecode(path), status
        raise PibeError(f"The file of i{image} is away, or has changed.", "Connect its disk, or scan.", "bad_file")

    return await asyncio.to_thread(find)
