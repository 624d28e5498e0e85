"""A JPEG of an original, made in a worker. Every new worker imports this module, so it imports little."""

import os
from collections.abc import Sequence

from pibe_mcp.pictures import thumbnails

StampedPath = tuple[str, int, int]


def render(side: int, job: tuple[Sequence[StampedPath], int | None]) -> bytes | None:
    """A file that has changed since it was scanned may be another picture, and is not shown.

    A job is an image's files and the time of a video's frame. Without a time, the video's picture is chosen anew.
    """
    from pibe_mcp.pictures.decode import Unreadable, decode, decode_frame

    sources, time = job
    for path, size, mtime in sources:
        try:
            status = os.lstat(path)
            if (status.st_size, status.st_mtime_ns) == (size, mtime):
                image = decode(path, side).image if time is None else decode_frame(path, side, time)
                image = thumbnails.shrink(image, side)
                return thumbnails.encode(image, 88) if side > thumbnails.SIDE else thumbnails.encode_thumbnail(image)
        except (OSError, Unreadable):
            continue
    return None
