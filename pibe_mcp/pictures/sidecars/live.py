"""Whether a clip is the moving part of a Live Photo or a motion photo. A shared name only suggests that it is."""

import os
import struct
from contextlib import suppress
from datetime import timedelta

from pibe_mcp.pictures import scenes, thumbnails
from pibe_mcp.pictures.dates import SECOND, zone_between
from pibe_mcp.pictures.decode import Unreadable, decode, is_marked_live, read_metadata
from pibe_mcp.pictures.decode.boxes import boxes_at

# Such a clip has about three seconds and as many megabytes.
_LONGEST = timedelta(seconds=10)
_LARGEST = 32 * 2**20
# In levels of 255. The clip is framed and exposed a little differently.
_ALIKE = 24


def is_live(clip: str, pictures: tuple[str, ...], *, may_be_private: bool = False) -> bool:
    """Whether it is one of these pictures', or is marked as some picture's. That one may be elsewhere.

    A private picture is never opened, so a clip that `may_be_private` is taken for its, and does not give it away.
    """
    if _is_long(clip):
        return False
    try:
        if may_be_private or clip.lower().endswith(".mp") or is_marked_live(clip):
            return True
    except Unreadable:
        # Nothing speaks against its name.
        return bool(pictures)
    return any(_is_of(clip, picture) for picture in pictures)


def _is_of(clip: str, picture: str) -> bool:
    with suppress(Unreadable):
        shot, filmed = read_metadata(picture).shot, read_metadata(clip).taken
        if shot and filmed and len(filmed) == SECOND:
            return zone_between(shot, filmed, _LONGEST) is not None
        still, frames = decode(picture, thumbnails.SIDE).image, decode(clip, thumbnails.SIDE).frames
        return any(scenes.difference(still, frame) < _ALIKE for frame in frames.values())
    return False


def _is_long(clip: str) -> bool:
    with suppress(OSError, struct.error), open(clip, "rb") as file:
        if os.fstat(file.fileno()).st_size > _LARGEST:
            return True
        for start, _ in boxes_at(file, b"moov", b"mvhd"):
            file.seek(start)
            header = file.read(32)
            per_second, duration = struct.unpack_from(">20xIQ" if header[:1] == b"\1" else ">12xII", header)
            return bool(duration > _LONGEST.seconds * per_second)
    return False
