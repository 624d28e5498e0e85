"""A video as a few upright sRGB frames, spread over its length. The best of them is its picture."""

import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO, cast

import av
import numpy as np
from av.video.reformatter import Colorspace
from PIL import Image

from pibe_mcp.pictures.decode import reel, video_tags
from pibe_mcp.pictures.decode.frame import Frame, Request, finish
from pibe_mcp.pictures.decode.result import Decoded, damaged
from pibe_mcp.pictures.decode.spaces import coded_space
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.scenes import poster_among
from pibe_mcp.pictures.video import Video

if TYPE_CHECKING:
    from typing_extensions import Buffer

# How many frames are taken from a video of up to so many milliseconds. Odd numbers put one at the very middle.
_COUNTS, _MOST_FRAMES = ((2_000, 3), (30_000, 9)), 15
# EXIF's orientation, by the signs of the four numbers that turn and mirror in a display matrix.
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
_UNSPECIFIED, _HIGH_DEFINITION = 2, 720
_WIDEST_PIXEL = 4


def read(file: BinaryIO, format: str, request: Request) -> Decoded:
    with reel.opened(file, format) as video:
        duration = video.duration()
        count = 1 if request.stand_in else next((n for most, n in _COUNTS if duration <= most), _MOST_FRAMES)
        times = [duration * (2 * step + 1) // (2 * count) for step in range(count)]
        taken = _take(video, format, request, times, duration // (2 * count))
        taken = taken or _take(video, format, request, [0], 0)
        if not taken:
            raise damaged(format)
        frames = {time: decoded.image for time, decoded in sorted(taken.items())}
        facts = Video(duration, video.codec, tuple(frames), poster_among(frames), video.partial)
        metadata = _metadata(video, format)
    return replace(taken[facts.poster], metadata=metadata, stand_in=request.stand_in, video=facts, frames=frames)


def read_metadata(file: BinaryIO, format: str) -> Metadata:
    with reel.opened(file, format) as video:
        return _metadata(video, format)


def read_frame(file: BinaryIO, format: str, request: Request, time: int) -> Image.Image:
    """One that `read` has taken before."""
    with reel.opened(file, format) as video:
        for decoded in _take(video, format, request, [time], 0).values():
            return decoded.image
    raise damaged(format)


def is_marked_live(file: BinaryIO, format: str) -> bool:
    with reel.opened(file, format) as video:
        return video_tags.LIVE_PHOTO in video.tags


def _metadata(video: reel.Reel, format: str) -> Metadata:
    metadata = video_tags.read(video.tags, video.duration())
    return metadata.dated(video_tags.camcorder_date(video.first_packet())) if format == "MTS" else metadata


def _take(video: reel.Reel, format: str, request: Request, times: Sequence[int], tolerance: int) -> dict[int, Decoded]:
    taken, orientation = {}, None
    for time, frame in video.frames(times, tolerance):
        orientation = orientation or _orientation(frame)
        taken[time] = finish(_reduced(frame, video.pixel_shape, orientation, request), format, request)
    return taken


def _reduced(frame: av.VideoFrame, pixel_shape: float, orientation: int, request: Request) -> Frame:
    stretch = pixel_shape if 1 / _WIDEST_PIXEL <= pixel_shape <= _WIDEST_PIXEL else 1
    size = max(round(frame.width * stretch), 1), frame.height
    width, height = (max(side // request.factor(size), 1) for side in size)
    # Players take a large video that names no matrix for BT.709, where FFmpeg would take it for BT.601.
    is_709 = frame.colorspace == _UNSPECIFIED and min(size) >= _HIGH_DEFINITION
    matrix = Colorspace.ITU709 if is_709 else None
    # FFmpeg's short cut to 8 bits is off by a level or two, and one level of PQ is several of sRGB.
    deep = frame.reformat(width, height, "rgb48le", src_colorspace=matrix, interpolation="AREA", threads=1)
    rgb = Image.fromarray((deep.to_ndarray() // 256).astype(np.uint8))
    space = coded_space(frame.color_primaries, frame.color_trc)
    profile = space and replace(space, bright_scene=True)
    return Frame(rgb, size, Metadata(), orientation, profile)


def _orientation(frame: av.VideoFrame) -> int:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    a, b, _, c, d = struct.unpack_from("5i", cast("Buffer", matrix))
    turn = np.sign([a, 0, 0, d] if abs(a) >= abs(b) else [0, b, c, 0])
    return _ORIENTATIONS.get(tuple(turn.tolist()), 1)
