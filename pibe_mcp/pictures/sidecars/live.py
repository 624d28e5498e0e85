"""Whether a clip is the moving part of a Live Photo or a motion photo. A shared name only suggests that it is."""

import os
import struct
from contextlib import suppress
from datetime import timedelta

from pibe_mcp.pictures import scenes, thumbnails
from pibe_mcp.pictures.dates import SECOND, zone_between
from pibe_mcp.pictures.decode import Unreadable, decode, is_marked_live, read_metadata
from pibe_mcp.pictures.decode.boxes import boxes_at
from pibe_mcp.pictures.decode.containers import check_whole
from pibe_mcp.pictures.sidecars.beside import Beside

# Such a clip has about three seconds and as many megabytes.
_LONGEST = timedelta(seconds=10)
_LARGEST = 32 * 2**20
# In levels of 255. The clip is framed and exposed a little differently.
_ALIKE = 24


def is_live(clip: str, beside: Beside) -> bool:
    """Whether it is part of one of its pictures, or may be part of a private one.

    A private picture is never opened, so a clip that may be its is taken for its, and does not give it away.
    """
    if _is_long(clip):
        return False
    if beside.has_private_still or any(is_part_of(clip, picture) for picture in beside.stills):
        return True
    with suppress(Unreadable):
        return beside.has_private_namesake and _is_marked(clip)
    return False


def is_part_of(clip: str, picture: str) -> bool:
    if _is_long(clip) or not _is_whole(clip):
        return False
    try:
        marked, filmed = _is_marked(clip), read_metadata(clip).taken
    except Unreadable:
        # It is short and whole, and nothing speaks against its name.
        return True
    if filmed and len(filmed) < SECOND:
        filmed = None
    if marked and not filmed:
        return True
    with suppress(Unreadable):
        if filmed and (shot := read_metadata(picture).shot):
            # One stranger in 45 from the same day passes this, since any zone will do.
            at_one_time = zone_between(shot, filmed, _LONGEST) is not None
            if marked and at_one_time:
                return True
            if not marked and not at_one_time:
                return False
        return _look_alike(clip, picture, stand_in=True) or _look_alike(clip, picture, stand_in=False)
    return False


def _is_marked(clip: str) -> bool:
    return clip.lower().endswith(".mp") or is_marked_live(clip)


def _look_alike(clip: str, picture: str, *, stand_in: bool) -> bool:
    still, video = (decode(path, thumbnails.SIDE, stand_in=stand_in) for path in (picture, clip))
    return any(scenes.difference(still.image, frame) < _ALIKE for frame in video.frames.values())


def _is_whole(clip: str) -> bool:
    """One that is not is read as a video, which reports it."""
    with suppress(OSError, Unreadable), open(clip, "rb") as file:
        check_whole(file, "MOV")
        return True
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
